"""How C and C++ steer the shared resolver."""

import re

from msgspec.structs import replace

from lain_server.languages.c import includes, names, runtime
from lain_server.languages.c.file_reader import extract
from lain_server.languages.c.linkage import FAMILY, is_macro, is_prototype, namespaces_defining
from lain_server.languages.c.macros import PASTED
from lain_server.languages.expressions import Arguments, Special
from lain_server.languages.facts import CALLABLES, FileFacts, Import
from lain_server.languages.protocol import Language
from lain_server.languages.registry import extension_of
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import NOTE, USES, SourceFile, Symbol
from lain_server.languages.type_rules import TypeRules
from lain_server.languages.values import (
    UNKNOWN,
    Entity,
    Foreign,
    Object,
    Package,
    Value,
    Values,
    entities,
    union,
)

_TEST_FOLDERS = frozenset({"test", "tests", "unittest", "unittests", "unit_tests"})
_TEST_NAME = re.compile(r"^tests?[-_.]|^tst_|[-_.](unit)?tests?\.\w+$|Tests?\.\w+$")
_VIRTUAL = re.compile(r"\b(virtual|override)\b")
_MIN_PASTED = 3


class C(Language):
    family = FAMILY
    overloads_constructors = True
    rules = TypeRules(order="type name")
    common_members = runtime.COMMON_MEMBERS

    def extract(self, source: bytes, extension: str) -> FileFacts:
        return extract(source, extension)

    def is_test_file(self, path: str) -> bool:
        *folders, name = path.split("/")
        return not _TEST_FOLDERS.isdisjoint(map(str.lower, folders)) or bool(
            _TEST_NAME.search(name)
        )

    def caveats(self, resolver: Resolver, symbol: Symbol) -> list[str]:
        name, project, found = symbol.name, resolver.project, []
        if re.match(r"~|operator\b", name):
            found.append(f"C++ calls {name} implicitly, so look at the users of its class.")
        if symbol.definition.kind == "function" and any(
            each.kind == "value"
            for file in project.having(USES + name)
            if file is symbol.file or symbol.definition.exported
            for each in file.references_by_name[name]
            if file.language is self and not is_macro(symbol)
        ):
            found.append(f"The address of {name} is taken; calls through a pointer are not listed.")
        pasted = (e for file in project.having(NOTE + PASTED) for e in file.facts.notes[PASTED])
        if any(len(e) >= _MIN_PASTED and (name.startswith(e) or name.endswith(e)) for e in pasted):
            found.append(f"A macro may build the name {name} with ##, which is not followed.")
        return found

    def resolve_module(self, resolver: Resolver, scope: Symbol, imported: Import) -> Values:
        if includes.is_include(imported.module):
            return includes.resolve(resolver, scope.path, imported.module)
        return names.resolve_path(resolver, scope, imported.module)

    def import_words(self, resolver: Resolver, path: str) -> list[str]:
        return re.findall(r"\w+", path.rpartition(".")[0])[-1:]

    def lookup(self, resolver: Resolver, scope: Symbol, name: str) -> Values:
        return names.lookup(resolver, scope, name)

    def member(self, resolver: Resolver, base: Value, name: str) -> Values:
        if isinstance(base, Package):
            found = namespaces_defining(resolver, name).get(base.name, [])
            shared = entities([each for each in found if each.definition.exported] or found)
            return shared or resolver.members.of(base, name)
        if isinstance(base, Foreign):
            return runtime.foreign_member(base, name)
        return resolver.members.of(base, name)

    def call(
        self, resolver: Resolver, scope: Symbol, callee: Value, arguments: Arguments
    ) -> Values:
        if isinstance(callee, Foreign):
            return runtime.call_foreign(resolver, scope, callee, arguments)
        if isinstance(callee, Object):
            return runtime.operated(resolver, callee, "operator()") or UNKNOWN
        return resolver.calls.result(scope, callee, arguments)

    def item(self, resolver: Resolver, base: Value, position: int | None) -> Values:
        """An array is read as its element, so indexing that gives the same."""
        if isinstance(base, Foreign):
            if position is None:
                return runtime.content(base)
            return union(base.arguments[position:][:1]) or UNKNOWN
        if isinstance(base, Object) and position is None:
            return runtime.operated(resolver, base, "operator[]") or (base,)
        return UNKNOWN if position is not None else (base,)

    def each(self, resolver: Resolver, base: Value) -> Values:
        if isinstance(base, Foreign):
            return runtime.element(base)
        return UNKNOWN if resolver.members.defined(base, "begin") else (base,)

    def special(self, resolver: Resolver, scope: Symbol, expr: Special) -> Values:
        return runtime.special(resolver, scope, expr)

    def overloads(
        self, resolver: Resolver, scope: Symbol, candidates: list[Entity], arguments: Arguments
    ) -> list[Entity]:
        """Default arguments stand only on a prototype, so its definition goes along with it."""
        if not any(each.symbol.definition.kind in CALLABLES for each in candidates):
            return candidates
        usable = [each for each in candidates if not type_of(each)]
        fitting = resolver.calls.fitting(usable, arguments)
        counts = {_arity(each) for each in fitting if is_prototype(each.symbol)}
        # With one definition and its prototype, a difference between them is an edit half made.
        defined = [each for each in usable if not is_prototype(each.symbol)]
        if len(defined) == 1 and len(usable) == 2:
            return usable
        return [e for e in usable if e in fitting or (e in defined and _arity(e) in counts)]

    def passed_arguments(self, callee: Entity, arguments: Arguments) -> Arguments:
        symbol = callee.symbol
        is_declared_elsewhere = symbol.definition.exported and not is_prototype(symbol)
        is_cpp_source = extension_of(symbol.path) in ("cc", "cpp", "cxx")
        if is_declared_elsewhere and is_cpp_source and len(arguments.positional) < _arity(callee):
            return replace(arguments, spread=True)  # its prototype may have defaults
        return arguments

    def is_overridable(self, resolver: Resolver, member: Symbol) -> bool:
        holder = resolver.members.holder(member)
        types = filter(None, map(type_of, resolver.members.lineage(holder) if holder else ()))
        declared = (each for type_ in types for each in type_.children.get(member.name, ()))
        return any(_VIRTUAL.search(each.definition.signature) for each in declared)

    def is_declaration(self, symbol: Symbol) -> bool:
        return is_prototype(symbol)

    def is_visible(self, resolver: Resolver, symbol: Symbol, file: SourceFile) -> bool:
        """A header may be included where the definition is; a source file must include it."""
        holder = resolver.members.holder(symbol)
        if holder is None and symbol.definition.kind in (*CALLABLES, "variable"):
            return True
        home = (holder or symbol).file
        is_header = all(extension_of(each.path).startswith("h") for each in (file, home))
        return is_header or includes.sees(resolver, file, home) or _lacks_includes(resolver, file)


def _arity(callee: Entity) -> int:
    return len(callee.symbol.definition.parameters or ())


def _lacks_includes(resolver: Resolver, file: SourceFile) -> bool:
    return any(not resolver.names.module(file.top, each) for each in file.facts.imports)
