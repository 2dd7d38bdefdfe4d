"""How Python steers the shared resolver."""

from collections.abc import Callable, Mapping

from msgspec.structs import replace

from lain_server.languages.expressions import Arguments, Special
from lain_server.languages.facts import FILE, FileFacts, Import, Parameter
from lain_server.languages.protocol import Language
from lain_server.languages.python import modules, records, runtime
from lain_server.languages.python.assignments import PUBLIC_NAMES
from lain_server.languages.python.rereading import Rereader
from lain_server.languages.python.rules import RULES
from lain_server.languages.python.statements import extract
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import Symbol
from lain_server.languages.tokens import IndentedLexicon
from lain_server.languages.values import Entity, Foreign, Object, Package, Value, Values, entities


class Python(Language):
    family = "python"
    lexicon = IndentedLexicon()
    common_members = runtime.COMMON_MEMBERS
    rules = RULES

    def extract(self, source: bytes, extension: str) -> FileFacts:
        return extract(source)

    def rereader(self) -> Callable[[bytes, str], FileFacts]:
        return Rereader().extract

    def is_test_file(self, path: str) -> bool:
        *folders, name = path.split("/")
        stem = name.rpartition(".")[0]
        return (
            stem.startswith("test_")
            or stem.endswith("_test")
            or stem in ("conftest", "tests")
            or "tests" in folders
            or folders[:1] in (["test"], ["testing"])
        )

    def caveats(self, resolver: Resolver, symbol: Symbol) -> list[str]:
        name = symbol.name
        is_special = name.startswith("__") and name.endswith("__") and name != "__init__"
        if is_special and symbol.definition.kind in ("method", "constructor"):
            return [f"Python calls {name} implicitly, so look at the users of its class."]
        return []

    def resolve_module(self, resolver: Resolver, scope: Symbol, imported: Import) -> Values:
        return modules.resolve(resolver, scope.path, imported.module)

    def import_words(self, resolver: Resolver, path: str) -> list[str]:
        parts = path.rpartition(".")[0].removesuffix("/__init__").split("/")
        return parts[-1:]

    def member(self, resolver: Resolver, base: Value, name: str) -> Values:
        if isinstance(base, Package):
            return modules.at(resolver, base.name, name)
        if isinstance(base, Entity) and base.symbol.index == FILE:
            return modules.member(resolver, base.symbol, name)
        if isinstance(base, Object) and name == "__class__":
            return (Entity(base.type),)
        found = resolver.members.of(base, name)
        if found and _is_assigned(found[0]) and (type_ := type_of(base)):
            return _behind_assignments(resolver, type_, base, name)
        return found

    def star_imported(self, resolver: Resolver, module: Value, name: str) -> Values:
        if not isinstance(module, Entity):
            return ()
        public = module.symbol.file.facts.notes.get(PUBLIC_NAMES)
        if public is None:
            return () if name.startswith("_") else resolver.names.exported(module.symbol, name)
        return resolver.member(self, module, name) if name in public else ()

    def call(
        self, resolver: Resolver, scope: Symbol, callee: Value, arguments: Arguments
    ) -> Values:
        if isinstance(callee, Foreign):
            return runtime.call_foreign(resolver, scope, callee, arguments)
        if isinstance(callee, Object):
            return runtime.call_method(resolver, callee, "__call__")
        return resolver.calls.result(scope, callee, arguments)

    def item(self, resolver: Resolver, base: Value, position: int | None) -> Values:
        return runtime.item(resolver, base, position)

    def each(self, resolver: Resolver, base: Value) -> Values:
        return runtime.each(resolver, base)

    def awaited(self, resolver: Resolver, base: Value) -> Values:
        return runtime.awaited(base)

    def special(self, resolver: Resolver, scope: Symbol, expr: Special) -> Values:
        return runtime.special(resolver, scope, expr)

    def passed_arguments(self, callee: Entity, arguments: Arguments) -> Arguments:
        definition = callee.symbol.definition
        takes_self = definition.kind in ("method", "constructor") and not definition.static
        if (takes_self and isinstance(callee.receiver, Entity)) or definition.name == "__new__":
            return replace(arguments, positional=arguments.positional[1:])
        return arguments

    def field_parameters(
        self,
        resolver: Resolver,
        type_: Symbol,
        replaced: Mapping[Symbol, tuple[Parameter, ...] | None],
    ) -> tuple[Parameter, ...] | None:
        return records.field_parameters(resolver, type_, replaced)

    def linearize(self, own: Object, lineages: list[Values]) -> Values:
        """A shared base comes after every class that derives from it."""
        last_seen: dict[object, Value] = {}
        for each in (value for line in lineages for value in line):
            key = each.type if isinstance(each, Object) else each
            last_seen[key] = last_seen.pop(key, each)
        last_seen.pop(own.type, None)
        return (own, *last_seen.values())


def _is_assigned(value: Value) -> bool:
    """A field that only `self.name = ...` brings about."""
    definition = value.symbol.definition if isinstance(value, Entity) else None
    return definition is not None and definition.kind == "field" and not definition.static


def _behind_assignments(resolver: Resolver, type_: Symbol, base: Value, name: str) -> Values:
    """Assigning to `self.name` uses a base's field or property, and does not hide it."""
    found: Values = ()
    for each in filter(None, map(type_of, resolver.members.lineage(type_))):
        own = entities(resolver.members.own(each).get(name, ()), base)
        found += own
        if not all(map(_is_assigned, own)):
            break
    return found
