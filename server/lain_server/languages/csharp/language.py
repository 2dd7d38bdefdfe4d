"""How C# steers the shared resolver."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from lain_server.common.text import listed, plain
from lain_server.languages.csharp import projects
from lain_server.languages.csharp.declarations import INDEXER, extract
from lain_server.languages.csharp.expressions import ATTRIBUTE, UNNAMED_CREATION
from lain_server.languages.csharp.library import COMMON_MEMBERS, LIBRARY
from lain_server.languages.expressions import Special
from lain_server.languages.facts import FileFacts, Import
from lain_server.languages.nominal import marks
from lain_server.languages.nominal.forms import EXTENSION_NOTE
from lain_server.languages.nominal.language import Nominal, modifiers
from lain_server.languages.nominal.library import words
from lain_server.languages.nominal.naming import defined
from lain_server.languages.nominal.rules import CSHARP
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import NOTE, USES, Symbol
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

_TEST_FOLDER = re.compile(r"(?:.*[.a-z0-9])?(?:Tests?|Specs)(?:\..+)?")
_TEST_NAME = re.compile(r"\w*[a-z0-9]Tests?")
_VIRTUAL = words("virtual abstract override")


class CSharp(Nominal):
    rules = CSHARP
    family = "csharp"
    library = LIBRARY
    common_members = COMMON_MEMBERS
    indexer = INDEXER
    neighbours = (".razor", ".cshtml", ".xaml", ".axaml", ".aspx", ".vb", ".fs")
    implicit_members = words(
        """ToString Equals GetHashCode GetEnumerator Dispose DisposeAsync Deconstruct GetAwaiter"""
    )

    def extract(self, source: bytes, extension: str) -> FileFacts:
        return extract(source)

    def is_test_file(self, path: str) -> bool:
        *folders, name = path.split("/")
        return (
            bool(_TEST_NAME.fullmatch(name.partition(".")[0]))
            or any(map(_TEST_FOLDER.fullmatch, folders))
            or super().is_test_file(path)
        )

    def caveats(self, resolver: Resolver, symbol: Symbol) -> list[str]:
        found, having = super().caveats(resolver, symbol), resolver.project.paths_having
        if symbol.definition.kind == "constructor":
            suspects = {*having(NOTE + UNNAMED_CREATION)} & {*having(USES + symbol.name)}
            if paths := sorted(map(plain, suspects)):
                found.append(f"A new() without a type may call it in {listed(paths, 3)}.")
        return found

    def unit_of(self, resolver: Resolver, path: str) -> str:
        return projects.project_of(resolver, path)

    def resolve_module(self, resolver: Resolver, scope: Symbol, imported: Import) -> Values:
        """A using inside a namespace may be relative to it."""
        for namespace in reversed(_enclosing(resolver.names.namespace(scope))):
            absolute = replace(imported, module=f"{namespace}.{imported.module}")
            found = super().resolve_module(resolver, scope, absolute)
            is_whole = imported.name in ("", "*")
            reached = found if is_whole else resolver.attribute(self, found, imported.name)
            if isinstance(reached[0], Entity | Package):
                return found
        return (Foreign(imported.module),)

    def outer_levels(self, resolver: Resolver, scope: Symbol, name: str) -> Iterator[Values]:
        names, file = resolver.names, scope.file
        usings = projects.usings(resolver, file)
        yield entities(s for s in file.top.children.get(name, ()) if not s.definition.exported)
        yield union(
            resolver.attribute(self, names.module(origin.top, each), each.name)
            for origin, each in usings
            if each.alias == name
        )
        for namespace in _enclosing(names.namespace(scope)):
            yield names.in_namespace(self.family, namespace, name)
        yield union(self.star_imported(resolver, each, name) for each in _opened(resolver, scope))

    def extensions(self, resolver: Resolver, scope: Symbol, name: str) -> Iterable[Symbol]:
        for file in resolver.project.having(NOTE + EXTENSION_NOTE + name):
            for symbol in file.symbols_by_name.get(name, ()) if file.language is self else ():
                if symbol.definition.extends is not None and _sees(resolver, scope, symbol):
                    yield symbol

    def member(self, resolver: Resolver, base: Value, name: str) -> Values:
        found = super().member(resolver, base, name)
        is_unwrapped = not defined(found) and name == "Value" + marks.VALUE
        return (base, *found) if is_unwrapped and _is_struct(base) else found

    def special(self, resolver: Resolver, scope: Symbol, expr: Special) -> Values:
        if expr.form == ATTRIBUTE:
            options = (defined(resolver.named(scope, each)) for each in expr.operands)
            return next(filter(None, options), (Foreign(ATTRIBUTE),))
        return super().special(resolver, scope, expr)

    def other_names(self, symbol: Symbol) -> list[str]:
        is_attribute = symbol.definition.kind == "class" and symbol.name.endswith("Attribute")
        return [symbol.name.removesuffix("Attribute")] if is_attribute else []

    def is_overridable(self, resolver: Resolver, member: Symbol) -> bool:
        in_interface = member.owner is not None and member.owner.definition.kind == "interface"
        return in_interface or not _VIRTUAL.isdisjoint(modifiers(member))


def _enclosing(namespace: str) -> list[str]:
    """A namespace and those around it, ending with the global one."""
    names = namespace.split(".") if namespace else []
    return [".".join(names[:count]) for count in range(len(names), -1, -1)]


def _opened(resolver: Resolver, scope: Symbol) -> list[Value]:
    """The repository's namespaces and static classes whose members a file's usings bring in."""
    return resolver.memo.get(
        ("opened", scope.file),
        lambda: [
            module
            for origin, each in projects.usings(resolver, scope.file)
            if each.name == "*"
            for module in resolver.names.module(origin.top, each)
            if not isinstance(module, Foreign)
        ],
    )


def _sees(resolver: Resolver, scope: Symbol, extension: Symbol) -> bool:
    namespace, opened = resolver.names.namespace(extension), _opened(resolver, scope)
    return (
        namespace in _enclosing(resolver.names.namespace(scope))
        or Package(CSharp.family, namespace) in opened
        or extension.owner in map(type_of, opened)
    )


def _is_struct(value: Value) -> bool:
    """Whether it may be a `Nullable<T>`, which is read as a plain `T`."""
    return isinstance(value, Object) and not {"struct", "enum"}.isdisjoint(modifiers(value.type))
