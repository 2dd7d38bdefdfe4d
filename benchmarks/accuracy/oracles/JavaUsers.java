// Print which files use each Java definition, as javac resolves them.
// Usage: java JavaUsers.java ROOT [CLASSPATH]

import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;
import javax.lang.model.element.*;
import javax.tools.*;

public class JavaUsers {
  record Entry(String path, String symbol, String kind, Set<String> users) {
    String json() {
      String listed = users.stream().map(user -> '"' + user + '"').collect(Collectors.joining(","));
      return "{\"path\":\"%s\",\"symbol\":\"%s\",\"kind\":\"%s\",\"users\":[%s]}"
          .formatted(path, symbol, kind, listed);
    }
  }

  final Path root;
  final Trees trees;
  final Map<String, Entry> entries = new LinkedHashMap<>();
  final Map<Element, Entry> byElement = new HashMap<>();

  JavaUsers(Path root, Trees trees) {
    this.root = root;
    this.trees = trees;
  }

  public static void main(String[] arguments) throws Exception {
    Path root = Path.of(arguments[0]).toRealPath();
    List<Path> sources;
    try (Stream<Path> all = Files.walk(root)) {
      sources = all.filter(path -> path.toString().matches(".*/\\w+\\.java")).sorted().toList();
    }
    // Go on after errors, since a missing dependency spoils only the code that uses it.
    var options = new ArrayList<>(List.of("-proc:none", "--should-stop=ifError=FLOW"));
    options.addAll(List.of("-cp", arguments.length > 1 ? arguments[1] : ""));
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    var files = compiler.getStandardFileManager(null, null, null).getJavaFileObjectsFromPaths(sources);
    var task = (JavacTask) compiler.getTask(null, null, problem -> {}, options, null, files);
    var units = task.parse();
    task.analyze();

    var oracle = new JavaUsers(root, Trees.instance(task));
    units.forEach(oracle::define);
    units.forEach(oracle::collect);
    System.out.println(
        oracle.entries.values().stream().map(Entry::json).collect(Collectors.joining(",", "[", "]")));
  }

  String relative(CompilationUnitTree unit) {
    return root.relativize(Path.of(unit.getSourceFile().toUri())).toString();
  }

  void define(CompilationUnitTree unit) {
    for (Tree type : unit.getTypeDecls()) {
      if (trees.getElement(trees.getPath(unit, type)) instanceof TypeElement element) {
        define(relative(unit), element, "");
      }
    }
  }

  /** Overloads share one entry. */
  void define(String path, Element element, String prefix) {
    String symbol = prefix + element.getSimpleName();
    String kind = element instanceof TypeElement ? "top" : "method";
    byElement.put(
        element,
        entries.computeIfAbsent(
            path + ":" + symbol, key -> new Entry(path, symbol, kind, new TreeSet<>())));
    for (Element member : element.getEnclosedElements()) {
      boolean isWritten = member.getKind() == ElementKind.METHOD && trees.getTree(member) != null;
      if (isWritten || member instanceof TypeElement) define(path, member, symbol + ".");
    }
  }

  void collect(CompilationUnitTree unit) {
    String user = relative(unit);
    new TreePathScanner<Void, Void>() {
      @Override
      public Void scan(Tree tree, Void nothing) {
        boolean isName =
            tree instanceof IdentifierTree
                || tree instanceof MemberSelectTree
                || tree instanceof MemberReferenceTree;
        if (isName && !isMadeUp(tree)) {
          Entry entry = byElement.get(trees.getElement(new TreePath(getCurrentPath(), tree)));
          if (entry != null && !entry.path.equals(user)) entry.users.add(user);
        }
        return super.scan(tree, nothing);
      }

      /** javac writes out the types of `var` and of lambda parameters, but not `value =`. */
      boolean isMadeUp(Tree tree) {
        return trees.getSourcePositions().getEndPosition(unit, tree) < 0
            && !tree.toString().equals("value");
      }
    }.scan(new TreePath(unit), null);
  }
}
