// Print which files use each C# definition, as Roslyn resolves them.
// Usage: sh csharp_users.sh ROOT

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

var root = Path.GetFullPath(args[0]);
var trees = Directory.GetFiles(root, "*.cs", SearchOption.AllDirectories).Order()
    .Select(file => CSharpSyntaxTree.ParseText(File.ReadAllText(file), path: Path.GetRelativePath(root, file)))
    .ToList();
var runtime = Directory.GetFiles(Path.GetDirectoryName(typeof(object).Assembly.Location), "*.dll")
    .Select(file => MetadataReference.CreateFromFile(file));
var options = new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true);
var compilation = CSharpCompilation.Create("corpus", trees, runtime, options);

// Overloads share one entry. A partial type has one in each of its files.
var entries = new Dictionary<(string, string), Entry>();
var bySymbol = new Dictionary<ISymbol, List<Entry>>(SymbolEqualityComparer.Default);
foreach (var tree in trees)
{
    var model = compilation.GetSemanticModel(tree);
    foreach (var node in tree.GetRoot().DescendantNodes())
    {
        var isType = node is BaseTypeDeclarationSyntax or DelegateDeclarationSyntax;
        if (!isType && node is not (MethodDeclarationSyntax or PropertyDeclarationSyntax)) continue;
        var symbol = model.GetDeclaredSymbol(node);
        if (symbol.Name.Contains('.')) continue;  // an explicit implementation has no users
        var key = (tree.FilePath, Qualified(symbol));
        entries.TryAdd(key, new Entry(key.Item1, key.Item2, isType ? "top" : "method", new()));
        bySymbol.TryAdd(symbol, new());
        bySymbol[symbol].Add(entries[key]);
    }
}

foreach (var tree in trees)
{
    var model = compilation.GetSemanticModel(tree);
    foreach (var name in tree.GetRoot().DescendantNodes().OfType<SimpleNameSyntax>().Where(each => !each.IsVar))
    {
        var found = model.GetSymbolInfo(name);
        if (found.CandidateReason == CandidateReason.NotAnAttributeType) continue;  // its library is missing
        foreach (var symbol in found.Symbol is null ? found.CandidateSymbols : [found.Symbol])
            foreach (var entry in bySymbol.GetValueOrDefault(Declared(symbol), []))
                if (entry.path != tree.FilePath) entry.users.Add(tree.FilePath);
    }
}

Console.WriteLine(JsonSerializer.Serialize(entries.Values));

static string Qualified(ISymbol symbol) =>
    symbol.ContainingType is null ? symbol.Name : $"{Qualified(symbol.ContainingType)}.{symbol.Name}";

static ISymbol Declared(ISymbol symbol) => (symbol switch
{
    IMethodSymbol { MethodKind: MethodKind.Constructor } => symbol.ContainingType,
    IMethodSymbol { ReducedFrom: { } extension } => extension,
    _ => symbol,
}).OriginalDefinition;

record Entry(string path, string symbol, string kind, SortedSet<string> users);
