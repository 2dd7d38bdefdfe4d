"""How PHP steers the shared resolver."""

import posixpath

from lain_server.common.text import plain
from lain_server.languages import syntax
from lain_server.languages.builder import FactsBuilder
from lain_server.languages.computed_calls import computed_calls
from lain_server.languages.expressions import Arguments, Special, Text
from lain_server.languages.facts import FileFacts, Import
from lain_server.languages.php import accesses, declarations, statements
from lain_server.languages.php.reader import Reader
from lain_server.languages.protocol import Language
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import SourceFile, Symbol
from lain_server.languages.tokens import Lexicon
from lain_server.languages.type_rules import TypeRules
from lain_server.languages.values import (
    UNKNOWN,
    Entity,
    Foreign,
    Object,
    Package,
    Value,
    Values,
    is_interface,
    union,
)

_HANDLERS = {**accesses.HANDLERS, **declarations.HANDLERS, **statements.HANDLERS}
_SAME_ELEMENTS = frozenset(
    ["array_values", "array_filter", "array_merge", "array_reverse", "array_slice", "array_unique"]
)
_ONE_ELEMENT = frozenset(["reset", "end", "current", "array_pop", "array_shift"])
_CONTAINER_LOOKUPS = frozenset(["app", "resolve", "make", "get", "createMock", "createStub"])


class Php(Language):
    family = "php"
    rules = TypeRules(order="type name", dynamic=True)
    lexicon = Lexicon(r"//.*|\#(?!\[).*|/\*(?s:.*?)(?:\*/|\Z)")
    common_members = frozenset(
        ["count", "current", "format", "get", "getCode", "getMessage", "getName", "key", "next"]
    )

    def extract(self, source: bytes, extension: str) -> FileFacts:
        root = syntax.parse(source, "tree_sitter_php", "language_php")
        reader = Reader(FactsBuilder(source, root), _HANDLERS)
        reader.value(root)
        reader.type_assigned_fields(define=False)
        return reader.builder.facts

    def is_test_file(self, path: str) -> bool:
        is_named = path.endswith(("Test.php", "Spec.php", "Cest.php", ".test.php"))
        return is_named or super().is_test_file(path)

    def caveats(self, resolver: Resolver, symbol: Symbol) -> list[str]:
        holder = resolver.members.holder(symbol)
        if symbol.definition.kind != "method" or holder is None:
            return []
        if symbol.name.startswith("__"):
            return [
                f"PHP calls {plain(symbol.name)} implicitly, so look at the users of its class."
            ]
        return computed_calls(resolver, holder)

    def resolve_module(self, resolver: Resolver, scope: Symbol, imported: Import) -> Values:
        if imported.name:
            return (Package(self.family, imported.module),)
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(scope.path), imported.module))
        if found := resolver.names.file(beside):
            return found
        # The include path, or the constant that the name was appended to, is not known.
        named = resolver.project.files_named(posixpath.basename(imported.module))
        paths = [path for path in named if f"/{path}".endswith(f"/{imported.module}")]
        if len(paths) == 1:
            return resolver.names.file(paths[0])
        return () if named else (Foreign(imported.module),)

    def lookup(self, resolver: Resolver, scope: Symbol, name: str) -> Values:
        names = resolver.names
        found = (
            names.explicit(scope, name)
            or names.in_namespace(self.family, names.namespace(scope), name)
            or names.in_namespace(self.family, "", name)
        )
        return _included_first(resolver, scope, found) or (Foreign(name),)

    def accessed(self, resolver: Resolver, scope: Symbol, base: Value, name: str) -> Values:
        found = resolver.member(self, base, name)
        return _included_first(resolver, scope, found) if isinstance(base, Package) else found

    def member(self, resolver: Resolver, base: Value, name: str) -> Values:
        found = resolver.members.of(base, name)
        return found or ((Foreign(name),) if isinstance(base, Package) else ())

    def is_overridable(self, resolver: Resolver, member: Symbol) -> bool:
        return member.definition.exported

    def is_visible(self, resolver: Resolver, symbol: Symbol, file: SourceFile) -> bool:
        return symbol.definition.exported or file is symbol.file

    def call(
        self, resolver: Resolver, scope: Symbol, callee: Value, arguments: Arguments
    ) -> Values:
        if isinstance(callee, Object):
            return _results(resolver, callee, "__invoke")
        name = callee.name if isinstance(callee, Foreign) else ""
        name = callee.symbol.name if isinstance(callee, Entity) else name.rpartition(".")[2]
        first = next(iter(arguments.positional), None)
        if name in _CONTAINER_LOOKUPS:
            classes = [each for each in resolver.evaluate(scope, first) if isinstance(each, Entity)]
            if classes and all(map(type_of, classes)):
                return resolver.instantiate(tuple(classes))
        if not isinstance(callee, Foreign):
            return tuple(map(_instance, resolver.calls.result(scope, callee, arguments)))
        if name in _SAME_ELEMENTS:
            return resolver.evaluate(scope, first)
        if name in _ONE_ELEMENT and callee.receiver is None:
            return union(self.each(resolver, each) for each in resolver.concrete(scope, first))
        return (callee,) if name[:1].isupper() else UNKNOWN

    def item(self, resolver: Resolver, base: Value, position: int | None) -> Values:
        return _element(resolver, base, "offsetGet")

    def each(self, resolver: Resolver, base: Value) -> Values:
        iterators = resolver.members.defined(base, "getIterator")
        sources = _results(resolver, base, "getIterator") if iterators else ()
        found = union(_element(resolver, each, "current") for each in (base, *sources))
        return tuple(each for each in found if each not in UNKNOWN) or UNKNOWN

    def special(self, resolver: Resolver, scope: Symbol, expr: Special) -> Values:
        """A string that is passed to a function may name a callback."""
        names = [each.value for each in expr.operands if isinstance(each, Text)]
        found = union(resolver.names.in_namespace(self.family, "", name) for name in names)
        return tuple(Entity(each.symbol, UNKNOWN[0]) for each in found if isinstance(each, Entity))

    def linearize(self, own: Object, lineages: list[Values]) -> Values:
        """An inherited method comes before an interface's declaration of it."""
        line = super().linearize(own, lineages)
        return (own, *sorted(line[1:], key=is_interface))


def _instance(value: Value) -> Value:
    """`class-string<T>` binds `T` to the class, where the result is an instance of it."""
    return Object(value.symbol) if isinstance(value, Entity) and type_of(value) else value


def _results(resolver: Resolver, base: Value, method: str) -> Values:
    methods = resolver.members.defined(base, method)
    return union(resolver.calls.declared(m) for m in methods if isinstance(m, Entity)) or UNKNOWN


def _element(resolver: Resolver, base: Value, method: str) -> Values:
    for each in resolver.members.ancestry(base):
        if isinstance(each, Foreign) and each.arguments:
            return each.arguments[-1]
    return _results(resolver, base, method)


def _included_first(resolver: Resolver, scope: Symbol, found: Values) -> Values:
    """Scripts that never run together may define one name. Those that this file loads win."""
    if len(found) < 2:
        return found
    included = (each for each in scope.file.facts.imports if not each.name)
    modules = union(resolver.names.module(scope.file.top, each) for each in included)
    files = {scope.file, *(each.symbol.file for each in modules if isinstance(each, Entity))}
    return tuple(v for v in found if isinstance(v, Entity) and v.symbol.file in files) or found
