"""How Go steers the shared resolver."""

import re
from posixpath import dirname

from msgspec.structs import replace

from lain_server.languages.expressions import Arguments, Special
from lain_server.languages.facts import FILE, FileFacts, Import
from lain_server.languages.go import modules, packages, runtime
from lain_server.languages.go.build_tags import build_together
from lain_server.languages.go.declarations import extract
from lain_server.languages.go.rules import RULES
from lain_server.languages.protocol import Language
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import SourceFile, Symbol
from lain_server.languages.values import (
    Entity,
    Foreign,
    Object,
    Package,
    Value,
    Values,
    entities,
    union,
)

_STANDARD_METHODS = frozenset(
    """As Close Error Flush Format GoString Is Len Less MarshalBinary MarshalJSON MarshalText
    MarshalXML MarshalYAML Open Pop Push Read ReadAt ReadFrom RoundTrip Scan Seek ServeHTTP Set
    String Swap UnmarshalBinary UnmarshalJSON UnmarshalText UnmarshalXML UnmarshalYAML Unwrap Value
    Write WriteAt WriteHeader WriteTo""".split()  # noqa: SIM905
)


class Go(Language):
    family = packages.FAMILY
    rules = RULES
    common_members = _STANDARD_METHODS | {"Add", "Done", "Get", "Lock", "Name", "Run", "Unlock"}

    def extract(self, source: bytes, extension: str) -> FileFacts:
        return extract(source)

    def is_test_file(self, path: str) -> bool:
        return path.endswith("_test.go") or "testdata" in path.split("/")

    def caveats(self, resolver: Resolver, symbol: Symbol) -> list[str]:
        name, kind = symbol.name, symbol.definition.kind
        if kind == "method" and name in _STANDARD_METHODS:
            return [
                f"{name} may be called through an interface from outside the repository, "
                "so look at the users of its type."
            ]
        if kind == "function" and name == "init":
            return ["Go runs init in every program that imports its package."]
        if (symbol.index == FILE or name[:1].isupper()) and not resolver.project.nearest(
            symbol.path, "go.mod"
        ):
            return ["There is no go.mod, so imports were matched to folders by their endings."]
        return []

    def resolve_module(self, resolver: Resolver, scope: Symbol, imported: Import) -> Values:
        return packages.resolve(resolver, scope.file, imported.module)

    def import_words(self, resolver: Resolver, path: str) -> list[str]:
        return re.findall(r"\w+", modules.import_path_of(resolver.project, path))[-1:]

    def lookup(self, resolver: Resolver, scope: Symbol, name: str) -> Values:
        return (
            packages.imported(resolver, scope.file, name)
            or resolver.names.explicit(scope, name)
            or packages.sibling(resolver, scope.file, name)
            or (resolver.names.starred(scope, name) if name[:1].isupper() else ())
            or (Foreign(name),)
        )

    def member(self, resolver: Resolver, base: Value, name: str) -> Values:
        if isinstance(base, Package):
            return packages.member(resolver, base, name)
        if isinstance(base, Object):
            return runtime.select(resolver, base, name)
        if isinstance(base, Foreign):
            return runtime.select_foreign(resolver, base, name)
        if type_ := type_of(base):
            found = runtime.select(resolver, Object(type_), name)
            return entities((each.symbol for each in found if isinstance(each, Entity)), base)
        return resolver.members.of(base, name)

    def call(
        self, resolver: Resolver, scope: Symbol, callee: Value, arguments: Arguments
    ) -> Values:
        return union(
            runtime.call_foreign(resolver, scope, each, arguments)
            if isinstance(each, Foreign)
            else resolver.calls.result(scope, each, arguments)
            for each in runtime.underlying(resolver, callee)
        )

    def item(self, resolver: Resolver, base: Value, position: int | None) -> Values:
        return union(runtime.item(each, position) for each in runtime.underlying(resolver, base))

    def each(self, resolver: Resolver, base: Value) -> Values:
        return union(map(runtime.each, runtime.underlying(resolver, base)))

    def special(self, resolver: Resolver, scope: Symbol, expr: Special) -> Values:
        return runtime.special(resolver, scope, expr)

    def overloads(
        self, resolver: Resolver, scope: Symbol, candidates: list[Entity], arguments: Arguments
    ) -> list[Entity]:
        built = packages.built_with(scope.file, [each.symbol for each in candidates])
        return [each for each in candidates if each.symbol in built]

    def passed_arguments(self, callee: Entity, arguments: Arguments) -> Arguments:
        if isinstance(callee.receiver, Entity):
            return replace(arguments, positional=arguments.positional[1:])
        return arguments

    def is_overridable(self, resolver: Resolver, member: Symbol) -> bool:
        return member.owner is not None and member.owner.definition.kind == "interface"

    def is_built_with(self, symbol: Symbol, file: SourceFile) -> bool:
        return build_together(file, symbol.file)

    def is_visible(self, resolver: Resolver, symbol: Symbol, file: SourceFile) -> bool:
        return symbol.name[:1].isupper() or dirname(symbol.path) == dirname(file.path)
