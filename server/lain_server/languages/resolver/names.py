"""The steps from which a language composes its lookup of a bare name."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from lain_server.languages.facts import FILE, TYPES, Import
from lain_server.languages.registry import language_of
from lain_server.languages.symbols import IMPORTS, NAMESPACE, TOP_LEVEL, SourceFile, Symbol
from lain_server.languages.values import (
    UNKNOWN,
    Entity,
    Foreign,
    Package,
    Placeholder,
    Values,
    entities,
    union,
)

if TYPE_CHECKING:
    from lain_server.languages.resolver.core import Resolver


class Names:
    """Each step returns nothing when it does not find the name, so they chain with `or`."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._project = resolver.project

    def lexical(self, scope: Symbol, name: str) -> Values:
        """`explicit`, then `starred`."""
        return self.explicit(scope, name) or self.starred(scope, name)

    def explicit(self, scope: Symbol, name: str, *, members: bool = False) -> Values:
        """Type parameters, definitions and named imports, from the inside out.

        With `members`, also those of the enclosing types and their bases: an implicit `this`.
        """
        for each in scope.outward():
            if found := self._type_parameter(each, name):
                return found
            if each.definition.kind not in TYPES and each.definition.kind != "extension":
                found = self.bound_in(each, name)
            if members and not found:
                found = self._implicit_member(each, name)
            if found:
                return found
        return ()

    def bound_in(self, scope: Symbol, name: str) -> Values:
        """What one scope defines, or imports by name."""
        imported = [self.imported(scope.file, index) for index in scope.imports.get(name, ())]
        return union([entities(scope.children.get(name, ())), *imported])

    def starred(self, scope: Symbol, name: str) -> Values:
        """Through the `*` imports of the enclosing scopes."""
        for each in scope.outward():
            if found := self._through_stars(each, each.imports.get("*", ()), name):
                return found
        return ()

    def exported(self, module: Symbol, name: str) -> Values:
        """What a file, or a module inside one, offers to importers."""
        file = module.file
        if module.index == FILE and name in file.facts.exports:
            return self._resolver.named(module, file.facts.exports[name])

        def public(binds: str) -> list[int]:
            return [i for i in module.imports.get(binds, ()) if file.facts.imports[i].exported]

        own = entities(each for each in module.children.get(name, ()) if each.definition.exported)
        found = union([own, *(self.imported(file, index) for index in public(name))])
        if found or not (stars := public("*")):
            return found
        # Through the memo, because files may pass each other on.
        return self._project.memo.get(
            ("passed on", module, name), lambda: self._through_stars(module, stars, name)
        )

    def may_export(self, module: Symbol, name: str, catch_all: str) -> bool:
        """False only if `exported` would find nothing, nor a `catch_all` that offers any name.

        It spares a search through the hundreds of files that a barrel may pass on with `*`.
        """
        paths, having = self._starred_files(module, catch_all), self._project.paths_having
        return not paths or not all(
            paths.isdisjoint(having(k + name)) for k in (TOP_LEVEL, IMPORTS)
        )

    def namespace(self, scope: Symbol) -> str:
        """The namespace that code in `scope` belongs to."""
        outermost = [scope, *(each for each in scope.outward() if each.owner)][-1]
        return scope.file.language.namespace_of(self._resolver, outermost)

    def in_namespace(self, family: str, namespace: str, name: str) -> Values:
        """An exported top-level definition of any file in a namespace, or a namespace in it."""
        found = self._project.memo.get(
            ("namespaces", family, name), lambda: self._by_namespace(family, name), {}
        ).get(namespace)
        if found:
            return entities(found)
        inner = f"{namespace}.{name}" if namespace else name
        return (Package(family, inner),) if self.has_namespace(family, inner) else ()

    def has_namespace(self, family: str, name: str) -> bool:
        """Whether a file declares this namespace, or one inside it."""
        paths = self._project.paths_having(NAMESPACE + name)
        return any(language_of(path).family == family for path in paths)

    def imported(self, file: SourceFile, index: int) -> Values:
        """What an import brings in; unknown when it cannot be followed."""

        def follow() -> Values:
            each = file.facts.imports[index]
            found = self.module(file.scopes[each.scope], each)
            if each.name not in ("", "*"):
                member = self._resolver.member
                found = union([member(file.language, module, each.name) for module in found])
                found = tuple(Foreign(v.name) if isinstance(v, Foreign) else v for v in found)
            return found or UNKNOWN

        return self._project.memo.get(("import", file, index), follow)

    def module(self, scope: Symbol, imported: Import) -> Values:
        return self._project.memo.get(
            ("module", scope, imported.module, imported.name),
            lambda: scope.file.language.resolve_module(self._resolver, scope, imported),
        )

    def file(self, path: str) -> Values:
        """A source file as a module, for `Language.resolve_module` to return."""
        file = self._project.file(path) if self._project.exists(path) else None
        return (Entity(file.top),) if file else ()

    def _starred_files(self, module: Symbol, catch_all: str) -> frozenset[str]:
        """The file and those that it passes on with `*`. Empty if names may come from elsewhere."""

        def gather() -> frozenset[str]:
            if module.index != FILE or self.exported(module, catch_all):
                return frozenset()
            stars = [module.file.facts.imports[index] for index in module.imports.get("*", ())]
            parts = [
                self._starred_files(each.symbol, catch_all) if isinstance(each, Entity) else ()
                for star in stars
                if star.exported
                for each in self.module(module, star)
            ]
            return frozenset([module.path]).union(*parts) if all(parts) else frozenset()

        return self._project.memo.get(("starred files", module), gather, frozenset())

    def _through_stars(self, scope: Symbol, imports: Iterable[int], name: str) -> Values:
        star_imported = scope.file.language.star_imported
        return union(
            star_imported(self._resolver, module, name)
            for index in imports
            for module in self.module(scope, scope.file.facts.imports[index])
        )

    def _type_parameter(self, scope: Symbol, name: str) -> Values:
        for parameter, bound in scope.definition.type_parameters:
            if parameter == name:
                return (Placeholder(name, self._resolver.evaluate(scope, bound) if bound else ()),)
        return ()

    def _implicit_member(self, scope: Symbol, name: str) -> Values:
        members = self._resolver.members
        return union(members.defined(own, name) for own in members.introduced_by(scope))

    def _by_namespace(self, family: str, name: str) -> dict[str, list[Symbol]]:
        found: dict[str, list[Symbol]] = {}
        for file in self._project.having(TOP_LEVEL + name):
            for symbol in file.top.children.get(name, ()) if file.language.family == family else ():
                if symbol.definition.exported:
                    found.setdefault(self.namespace(symbol), []).append(symbol)
        return found
