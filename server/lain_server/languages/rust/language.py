"""How Rust steers the shared resolver."""

import re

from msgspec.structs import replace

from lain_server.languages.expressions import Arguments, Special, last_name
from lain_server.languages.facts import FileFacts, Import
from lain_server.languages.protocol import Language
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.rust import cargo, members, modules, names, runtime, standard
from lain_server.languages.rust.imports import module_name
from lain_server.languages.rust.items import extract, is_test
from lain_server.languages.rust.path_reader import FIELD
from lain_server.languages.rust.rules import RULES
from lain_server.languages.rust.standard import OUTSIDE, peeled, tail
from lain_server.languages.symbols import SourceFile, Symbol
from lain_server.languages.tokens import Lexicon
from lain_server.languages.values import (
    Entity,
    Foreign,
    Package,
    String,
    Value,
    Values,
    union,
)

_STRING = r'"(?s:\\.|[^"\\])*"' r"|'(?:\\.[^']*|[^'\\])'"
"""A quote that is not closed at once starts a lifetime."""


class Rust(Language):
    family = "rust"
    lexicon = Lexicon(string=_STRING)
    rules = RULES
    common_members = standard.COMMON_METHODS

    def extract(self, source: bytes, extension: str) -> FileFacts:
        return extract(source)

    def is_test_file(self, path: str) -> bool:
        *folders, name = path.split("/")
        return (
            not {"tests", "benches"}.isdisjoint(folders)
            or name in ("test.rs", "tests.rs")
            or name.endswith(("_test.rs", "_tests.rs"))
        )

    def is_test(self, symbol: Symbol) -> bool:
        return any(is_test(each.definition) for each in symbol.outward())

    def caveats(self, resolver: Resolver, symbol: Symbol) -> list[str]:
        found, file, block = [], symbol.file, symbol.owner
        is_implementation = block and members.implements_trait(symbol)
        if block and is_implementation and not members.trait_method(resolver, block, symbol.name):
            trait = last_name(block.definition.bases[0])
            if symbol.definition.kind == "method":
                found.append(
                    f"{symbol.name} implements {trait}, which operators, macros and other crates "
                    "call implicitly, so look at the users of its type."
                )
        if any(str(each).startswith("proc_macro_") for each in symbol.definition.decorators):
            found.append("Uses of a derive or attribute macro are not followed.")
        if not modules.is_root(resolver, file.path) and not modules.declarers(resolver, file):
            found.append("No `mod` item was found for this file, so paths to it may be missed.")
        return found

    def resolve_module(self, resolver: Resolver, scope: Symbol, imported: Import) -> Values:
        return names.resolve_module(resolver, scope, imported)

    def import_words(self, resolver: Resolver, path: str) -> list[str]:
        manifest = cargo.manifest_of(resolver.project, path)
        if manifest and manifest.library == path:
            return [manifest.library_name]
        return re.findall(r"\w+", module_name(path))[-1:]

    def lookup(self, resolver: Resolver, scope: Symbol, name: str) -> Values:
        return names.lookup(resolver, scope, name)

    def member(self, resolver: Resolver, base: Value, name: str) -> Values:
        if name.startswith(FIELD):
            return members.field(resolver, base, name.removeprefix(FIELD)) or OUTSIDE
        if module := modules.module_in(base):
            return names.member(resolver, module, name)
        if isinstance(base, Package):
            return names.global_member(resolver, base, name)
        if type_ := type_of(base):
            return members.of_own_type(resolver, base, type_, name)
        if isinstance(base, String):
            base = Foreign("str")
        if not isinstance(base, Foreign):
            return resolver.members.of(base, name) if names.is_prefix(base) else OUTSIDE
        if tail(base) == "LockResult" and name not in ("unwrap", "expect", "map_err"):
            inner = base.arguments[0]  # locks from other crates give their guard outright
        elif (inner := peeled((base,))) == (base,) or name in ("clone", "as_ref", "as_mut"):
            return members.of_foreign(resolver, base, name)
        return union(resolver.member(self, each, name) for each in standard.bounded(inner))

    def call(
        self, resolver: Resolver, scope: Symbol, callee: Value, arguments: Arguments
    ) -> Values:
        return runtime.call(resolver, scope, callee, arguments)

    def item(self, resolver: Resolver, base: Value, position: int | None) -> Values:
        if position is not None:
            return resolver.read(members.field(resolver, base, str(position)))
        output = members.associated(resolver, base, "Output")
        return output or union(map(standard.content, peeled((base,))))

    def each(self, resolver: Resolver, base: Value) -> Values:
        return runtime.elements(resolver, base)

    def awaited(self, resolver: Resolver, base: Value) -> Values:
        """An `async fn` is read as giving its result outright."""
        return union(
            standard.content(each) if tail(each).endswith(("Future", "LockResult")) else (each,)
            for each in peeled((base,))
        )

    def special(self, resolver: Resolver, scope: Symbol, expr: Special) -> Values:
        return runtime.special(resolver, scope, expr)

    def overloads(
        self, resolver: Resolver, scope: Symbol, candidates: list[Entity], arguments: Arguments
    ) -> list[Entity]:
        return [v for v in candidates if not names.is_macro(v) and not modules.module_in(v)]

    def passed_arguments(self, callee: Entity, arguments: Arguments) -> Arguments:
        definition = callee.symbol.definition
        takes_self = definition.kind == "method" and not definition.static
        if takes_self and isinstance(callee.receiver, Entity):
            return replace(arguments, positional=arguments.positional[1:])
        return arguments

    def field_name(self, name: str) -> str:
        return FIELD + name

    def is_overridable(self, resolver: Resolver, member: Symbol) -> bool:
        return member.owner is not None and member.owner.definition.kind == "interface"

    def is_visible(self, resolver: Resolver, symbol: Symbol, file: SourceFile) -> bool:
        """A private item is seen only in its own module and those inside it."""
        return (
            symbol.definition.exported
            or symbol.file is file
            or modules.enclosing(symbol) in modules.ancestors(resolver, file.top)
        )
