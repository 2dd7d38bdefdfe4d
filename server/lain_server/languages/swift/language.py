"""How Swift steers the shared resolver."""

import re
from collections.abc import Iterable, Iterator

from lain_server.languages.expressions import Arguments, Lambda, Special, Text, last_name
from lain_server.languages.facts import FileFacts, Import
from lain_server.languages.nominal import marks
from lain_server.languages.nominal.language import Nominal
from lain_server.languages.nominal.library import words
from lain_server.languages.nominal.naming import defined
from lain_server.languages.nominal.rules import SWIFT
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.swift import modules
from lain_server.languages.swift.declarations import extract
from lain_server.languages.swift.expressions import MEMBERWISE
from lain_server.languages.swift.library import COMMON_MEMBERS, LIBRARY
from lain_server.languages.symbols import DEFINES, Symbol
from lain_server.languages.values import Entity, Foreign, Package, Value, Values, entities, union

_UNTOLD = Arguments(spread=True, keyword_spread=True)
_TEST_NAME = re.compile(r"\w*[a-z0-9](?:Tests?|TestCase|Spec)")


class Swift(Nominal):
    rules = SWIFT
    family = "swift"
    library = LIBRARY
    common_members = COMMON_MEMBERS
    indexer = "subscript"
    neighbours = (".m", ".mm", ".storyboard", ".xib")
    implicit_members = words("subscript deinit callAsFunction description hash encode makeIterator")

    def extract(self, source: bytes, extension: str) -> FileFacts:
        return extract(source)

    def is_test_file(self, path: str) -> bool:
        *folders, name = path.split("/")
        return (
            bool(_TEST_NAME.fullmatch(name.partition(".")[0]))
            or any(each.endswith("Tests") for each in folders)
            or super().is_test_file(path)
        )

    def namespace_of(self, resolver: Resolver, symbol: Symbol) -> str:
        return modules.module_of(resolver, symbol.path)

    def unit_of(self, resolver: Resolver, path: str) -> str:
        """An Xcode project usually keeps each target in a folder of its own."""
        return modules.module_of(resolver, path) or path.partition("/")[0]

    def resolve_module(self, resolver: Resolver, scope: Symbol, imported: Import) -> Values:
        is_known = imported.module in modules.known_modules(resolver)
        return (Package(self.family, imported.module) if is_known else Foreign(imported.module),)

    def outer_levels(self, resolver: Resolver, scope: Symbol, name: str) -> Iterator[Values]:
        file, imported = scope.file, modules.imported_modules(resolver, scope.file)

        def within(module: str) -> Values:
            return resolver.names.in_namespace(self.family, module, name)

        own = within(modules.module_of(resolver, file.path))
        yield union([entities(file.top.children.get(name, ())), own])
        yield union(map(within, imported))
        if name in imported:
            yield self.resolve_module(resolver, scope, Import(name, "", "", 0))

    def lookup(self, resolver: Resolver, scope: Symbol, name: str) -> Values:
        """Constructing a library's type may use an initialiser that an extension adds."""
        found = super().lookup(resolver, scope, name)
        if marks.split(name)[1] == marks.CONSTRUCTED and isinstance(found[0], Foreign):
            return found + defined(resolver.member(self, found[0], "init"))
        return found

    def extensions(self, resolver: Resolver, scope: Symbol, name: str) -> Iterable[Symbol]:
        """Members added to a library's types, which its other types may inherit."""
        return resolver.memo.get(
            ("swift extensions", name),
            lambda: [
                symbol
                for file in resolver.project.having(DEFINES + name)
                for symbol in file.symbols_by_name.get(name, ())
                if name != "init"
                and _extends_library(resolver, symbol)
                and symbol.definition.exported
            ],
        )

    def call(
        self, resolver: Resolver, scope: Symbol, callee: Value, arguments: Arguments
    ) -> Values:
        if isinstance(callee, Entity) and callee.symbol.definition.kind == "constructor":
            return resolver.members.this(callee.symbol)
        return super().call(resolver, scope, callee, arguments)

    def targets(
        self, resolver: Resolver, scope: Symbol, candidates: list[Entity], arguments: Arguments
    ) -> list[Entity]:
        """With another first label, a library's type is made by one of its own initialisers."""
        label = "" if arguments.positional else next((name for name, _ in arguments.keywords), "")
        named_alike = [
            each
            for each in candidates
            if not _initialises_library(resolver, each.symbol)
            or _may_start_with(each.symbol, label)
        ]
        return super().targets(resolver, scope, named_alike, arguments)

    def caveats(self, resolver: Resolver, symbol: Symbol) -> list[str]:
        if _initialises_library(resolver, symbol):
            return ["Calls with another first label are taken for the library's own initialisers."]
        return super().caveats(resolver, symbol)

    def special(self, resolver: Resolver, scope: Symbol, expr: Special) -> Values:
        match expr:
            case Special(form, (made, Text(label))) if form == MEMBERWISE:
                structs = filter(None, map(type_of, resolver.evaluate(scope, made)))
                return union(
                    entities(each.children.get(label, ()))
                    for each in structs
                    if label in _labels(each)
                )
        return super().special(resolver, scope, expr)

    def passed_arguments(self, callee: Entity, arguments: Arguments) -> Arguments:
        """A call that names none of a struct's properties is of an extension's initialiser."""
        given = {name for name, _ in arguments.keywords}
        is_other = (given or arguments.positional) and given.isdisjoint(_labels(callee.symbol))
        is_memberwise = type_of(callee) and callee.symbol.definition.parameters
        return _UNTOLD if is_other and is_memberwise else arguments

    def other_names(self, symbol: Symbol) -> list[str]:
        extended = symbol.owner.definition.receiver if symbol.owner else None
        return [last_name(extended)] if extended and symbol.name == "init" else []


def _labels(callee: Symbol) -> list[str]:
    return [each.name for each in callee.definition.parameters or ()]


def _extends_library(resolver: Resolver, symbol: Symbol) -> bool:
    in_extension = symbol.owner is not None and symbol.owner.definition.kind == "extension"
    return in_extension and not any(map(type_of, resolver.members.this(symbol)))


def _initialises_library(resolver: Resolver, symbol: Symbol) -> bool:
    return symbol.definition.kind == "constructor" and _extends_library(resolver, symbol)


def _may_start_with(callee: Symbol, label: str) -> bool:
    for parameter in callee.definition.parameters or ():
        if label == (parameter.name if parameter.kind == "keyword" else ""):
            return True
        if not parameter.optional:
            return not label and isinstance(parameter.type, Lambda)
    return not label
