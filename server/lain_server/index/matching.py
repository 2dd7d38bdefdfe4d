"""Whether a reference uses one definition, and how sure that is."""

from collections.abc import Callable
from functools import cached_property

from lain_server.index.edges import Confidence
from lain_server.index.links import Doubt, Link
from lain_server.languages.expressions import Attr, Super, last_name
from lain_server.languages.facts import CALLABLES
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import DEFINES, IMPORTS, USES, SourceFile, Symbol
from lain_server.languages.values import Entity, Object, Unknown


class Matcher:
    def __init__(
        self, resolver: Resolver, symbol: Symbol, subtypes: Callable[[Symbol], list[Symbol]]
    ) -> None:
        self._resolver = resolver
        self._members = resolver.members
        self._symbol = symbol
        self._subtypes = subtypes
        self._acquainted: dict[SourceFile, bool] = {}

    def confidence(self, link: Link) -> Confidence | None:
        if target := link.targets.get(self._symbol):
            return "inferred" if isinstance(target.receiver, Unknown) else "resolved"
        if link.reference.name != self._symbol.name:
            return None
        if link.receivers and self._holder and (confidence := self._through_subtype(link)):
            return confidence
        return "inferred" if link.doubt and self._is_likely(link) else None

    def _through_subtype(self, link: Link) -> Confidence | None:
        """The receiver's declared type has another member, or none, but its real type has ours."""
        if self._symbol.definition.kind == "constructor":
            return None
        expr = link.reference.expr
        if isinstance(expr, Attr) and isinstance(expr.base, Super):
            return None
        if link.targets and not any(map(self._may_stand_for, link.targets)):
            return None
        related = not self._reached_through.isdisjoint(link.receivers)
        if related or any(map(self.implements, link.receivers)):
            return "polymorphic" if link.targets else "inferred"
        return None

    def _may_stand_for(self, target: Symbol) -> bool:
        language, resolver = target.file.language, self._resolver
        return language.is_overridable(resolver, target) and not language.is_overload(
            resolver, self._symbol, target
        )

    @cached_property
    def _holder(self) -> Symbol | None:
        return self._members.holder(self._symbol)

    @cached_property
    def _heirs(self) -> list[Symbol]:
        """The types on whose instances the name means this definition."""
        return [
            type_
            for type_ in (self._subtypes(self._holder) if self._holder else ())
            if Entity(self._symbol, Object(type_))
            in self._members.defined(Object(type_), self._symbol.name)
        ]

    @cached_property
    def _reached_through(self) -> set[Symbol | None]:
        related = {type_of(each) for type_ in self._heirs for each in self._members.lineage(type_)}
        return related - set(self._heirs)

    def implements(self, interface: Symbol) -> bool:
        """Whether a type with this member satisfies a structural interface."""
        if not interface.definition.structural or interface is self._holder:
            return False
        required = [
            name
            for each in filter(None, map(type_of, self._members.lineage(interface)))
            for name, symbols in self._members.own(each).items()
            if symbols[0].definition.kind in CALLABLES
        ]
        return any(
            all(self._members.of(Object(type_), name) for name in required) for type_ in self._heirs
        )

    def _is_likely(self, link: Link) -> bool:
        symbol, file = self._symbol, link.scope.file
        if file.language.family != symbol.file.language.family:
            return False
        if not symbol.file.language.is_visible(self._resolver, symbol, file):
            return False
        expr = link.reference.expr
        if symbol.definition.kind == "constructor":
            return False
        if not self._is_member:
            is_top_level = symbol.owner and symbol.owner.definition.kind in ("file", "module")
            if not is_top_level or not symbol.definition.exported or link.doubt < Doubt.FULL:
                return False
            modules = [*self._module_words, *symbol.path.split("/")[-2:-1]]
            return not isinstance(expr, Attr) or last_name(expr.base) in modules
        if link.reference.kind == "import":
            return False
        if link.doubt == Doubt.FULL and self._is_distinctive:
            return True
        if file not in self._acquainted:
            self._acquainted[file] = file is symbol.file or any(map(file.has, self._hints))
        return self._acquainted[file] or self._is_named_after_type(link)

    def _is_named_after_type(self, link: Link) -> bool:
        expr = link.reference.expr
        receiver = last_name(expr.base) if isinstance(expr, Attr) else ""
        receiver = receiver.replace("_", "").lower()
        return len(receiver) > 2 and any(t.name.lower().endswith(receiver) for t in self._heirs)

    @cached_property
    def _is_member(self) -> bool:
        symbol = self._symbol
        owner = symbol.owner.definition.kind if symbol.owner else ""
        return bool(self._holder or symbol.definition.receiver or owner == "extension")

    @cached_property
    def _is_distinctive(self) -> bool:
        name, language = self._symbol.name, self._symbol.file.language
        return (
            name not in language.common_members
            and len(self._resolver.project.paths_having(DEFINES + name)) <= language.few_namesakes
        )

    @cached_property
    def _module_words(self) -> list[str]:
        return self._symbol.file.language.import_words(self._resolver, self._symbol.path)

    @cached_property
    def _hints(self) -> list[str]:
        """Keys that show that a file knows of a type with this member."""
        hints = [USES + type_.name for type_ in self._heirs[:50]]
        if self._symbol.name not in self._symbol.file.language.common_members:
            hints += [IMPORTS + word for word in self._module_words]
        return hints
