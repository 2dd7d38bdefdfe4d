"""Whether a reference uses one definition, and how sure that is."""

from collections.abc import Iterator
from typing import Protocol

from lain_server.common.lazy import lazy
from lain_server.index.edges import STRENGTH, Confidence
from lain_server.index.hierarchy import Hierarchy
from lain_server.index.links import Doubt, Link, Meaning, Site, Subtype
from lain_server.index.table.reader import DOUBTFUL, STRUCTURAL
from lain_server.languages.facts import CALLABLES
from lain_server.languages.resolver import Resolver
from lain_server.languages.symbols import DEFINES, IMPORTS, USES, Address, SourceFile, Symbol

_HINTING_TYPES = 50
_ON_EVERY_OBJECT = frozenset(["toString", "valueOf", "__str__", "__repr__", "__eq__", "__hash__"])


class Surroundings(Protocol):
    def hierarchy(self, type_: Symbol) -> Hierarchy: ...

    def subtype(self, type_: Symbol) -> Subtype: ...

    def naming(self, address: Address) -> set[str]:
        """The files with a reference that is resolved to this."""

    def importing(self, file: SourceFile) -> set[str]: ...


class Matcher:
    def __init__(
        self, resolver: Resolver, symbol: Symbol, around: Surroundings, on: Symbol | None = None
    ) -> None:
        """With `on`, only uses of a member whose receiver may be of that subtype."""
        self._on = on
        self._home = (on or symbol).file
        self._resolver = resolver
        self._project = resolver.project
        self._members = resolver.members
        self._symbol = symbol
        self._address = symbol.address
        self._language = symbol.file.language
        self._around = around
        self._is_constructor = symbol.definition.kind == "constructor"
        self._is_field = symbol.definition.kind == "field"
        self._stands_for: dict[Address, bool] = {}
        self._implements: dict[Address, Confidence | None] = {}

    def subjects(self) -> set[str]:
        """What a link of the symbol's name must be about to match: see `Finder.links`."""
        found = {self._symbol.path}
        if self._holder and not self._is_constructor:
            found.update(path for path, _, _ in self._reached_through)
            found.update([STRUCTURAL] * self._may_implement)
        return found | {DOUBTFUL} if self._may_be_guessed else found

    def matches(self, name: str, link: Link) -> Iterator[tuple[Confidence, list[Site]]]:
        """The sites of a link by this name that use the symbol."""
        meaning, sites = link.meaning, link.sites
        if self._on and meaning.receivers and self._relatives.isdisjoint(meaning.receivers):
            return
        if self._on and meaning.is_super:  # Its object is of the type that it is written in.
            sites = [each for each in sites if each.path in self._relatives_files]
        if self._address in meaning.targets:
            yield "inferred" if self._address in meaning.guesses else "resolved", sites
        elif name != self._symbol.name or self._is_constructor:
            return
        elif meaning.receivers and self._holder and (sure := self._through_subtype(meaning)):
            if meaning.targets and sure == "polymorphic":
                yield sure, sites
            else:
                yield "inferred", [each for each in sites if self.is_in_reach(each.path)]
        elif meaning.doubt and self._may_be_guessed:
            yield "inferred", [each for each in self._likely(link) if self._is_visible(each.path)]

    def implements(self, interface: Symbol) -> Confidence | None:
        """Whether a type with this member satisfies a structural interface, and how surely."""
        is_kin = interface.file.language.family == self._language.family
        if not (interface.definition.structural and is_kin and self._may_implement):
            return None
        members, methods = self._demanded_by(interface)
        if self._hierarchy.has_type_with(members, self._heirs):
            return "polymorphic"
        # A library's base may bring anything, and Python has many ways to give an object a field.
        may_fit = self._has_unknown_base or (
            self._language.family == "python"
            and self._hierarchy.has_type_with(methods, self._classes)
        )
        return "inferred" if may_fit and self._symbol.name in methods else None

    def _demanded_by(self, interface: Symbol) -> tuple[frozenset[str], frozenset[str]]:
        """What it requires, or its methods if all is optional. Then the methods among those."""

        def gather() -> tuple[frozenset[str], frozenset[str]]:
            lineage = map(self._project.symbol_at, self._around.subtype(interface).lineage)
            found = [e[0].definition for it in lineage for e in self._members.own(it).values()]
            methods = frozenset(each.name for each in found if each.kind in CALLABLES)
            members = frozenset(each.name for each in found if each.required) or methods
            return members - _ON_EVERY_OBJECT, (methods & members) - _ON_EVERY_OBJECT

        return self._resolver.memo.get(("demanded by", interface), gather, (frozenset(),) * 2)

    # Through a base or an interface

    def _through_subtype(self, meaning: Meaning) -> Confidence | None:
        """The receiver's declared type has another member, or none, but its real type has ours."""
        if meaning.is_super:
            return None
        sure: Confidence | None = "polymorphic"
        if self._reached_through.isdisjoint(meaning.receivers):
            fits = filter(None, map(self._satisfies, meaning.structural))
            sure = max(fits, key=STRENGTH.__getitem__, default=None)
        is_replaceable = sure and any(map(self._may_stand_for, meaning.targets))
        return sure if is_replaceable or not meaning.targets else None

    def _may_stand_for(self, address: Address) -> bool:
        if address not in self._stands_for:
            target, resolver = self._project.symbol_at(address), self._resolver
            language = target.file.language
            self._stands_for[address] = language.is_overridable(
                resolver, target
            ) and not language.is_overload(resolver, self._symbol, target)
        return self._stands_for[address]

    def _satisfies(self, address: Address) -> Confidence | None:
        if not self._may_implement:
            return None
        if address not in self._implements:
            self._implements[address] = self.implements(self._project.symbol_at(address))
        return self._implements[address]

    @lazy
    def _holder(self) -> Symbol | None:
        return self._members.holder(self._symbol)

    @lazy
    def _hierarchy(self) -> Hierarchy:
        type_ = self._on or self._holder
        assert type_
        return self._around.hierarchy(type_)

    @lazy
    def _may_implement(self) -> bool:
        """Two interfaces of one shape say nothing about each other: neither has code that runs."""
        type_ = self._on or self._holder
        return type_ is not None and type_.definition.kind != "interface" and bool(self._heirs)

    @lazy
    def _heirs(self) -> list[Address]:
        """The types on whose instances the name means this definition."""
        holder, name = self._holder, self._symbol.name
        if self._on:
            return list(self._hierarchy.types)
        if not holder or self._symbol not in self._members.own(holder).get(name, ()):
            return []
        parts = {each.address for each in self._members.parts(holder)}
        return self._hierarchy.heirs(name, parts)

    @lazy
    def _classes(self) -> list[Address]:
        """The heirs that are not object literals, which have only what is written in them."""
        return [each for each in self._heirs if each[1]]

    @lazy
    def _has_unknown_base(self) -> bool:
        return any(self._hierarchy.types[each].is_open for each in self._classes)

    @lazy
    def _reached_through(self) -> set[Address]:
        return self._hierarchy.bases_of(self._heirs) if self._on or self._holder else set()

    @lazy
    def _relatives(self) -> set[Address]:
        return self._reached_through.union(self._heirs)

    @lazy
    def _relatives_files(self) -> set[str]:
        return {path for path, _, _ in self._relatives}

    # By the name alone

    def _likely(self, link: Link) -> list[Site]:
        meaning, sites = link.meaning, link.sites
        if not self._is_member:
            modules = [*self._module_words, *self._symbol.path.split("/")[-2:-1]]
            if meaning.doubt < Doubt.FULL or meaning.base not in (None, *modules):
                return []
            return [each for each in sites if self.is_in_reach(each.path)]
        if meaning.kind == "import":
            return []
        if meaning.doubt == Doubt.FULL and self._is_distinctive:
            return sites
        if self._is_named_after_type(meaning.base or ""):
            return [each for each in sites if self.is_in_reach(each.path)]
        return [each for each in sites if each.path in self._acquainted]

    def _is_visible(self, path: str) -> bool:
        file = self._project.file(path)
        return (
            file is not None
            and file.language.family == self._language.family
            and self._language.is_visible(self._resolver, self._symbol, file)
        )

    def _is_named_after_type(self, receiver: str) -> bool:
        receiver = receiver.replace("_", "").lower()
        return len(receiver) > 2 and f"{receiver}\n" in self._type_names

    def is_in_reach(self, path: str) -> bool:
        """A name that many folders define means this one only nearby, or where it is known."""
        return not self._is_widespread or path.startswith(self._folder) or path in self._acquainted

    @lazy
    def _may_be_guessed(self) -> bool:
        symbol = self._symbol
        is_top_level = symbol.owner and symbol.owner.definition.kind in ("file", "module")
        is_offered = self._is_member or (is_top_level and symbol.definition.exported)
        return bool(is_offered) and not self._is_constructor

    @lazy
    def _is_member(self) -> bool:
        symbol = self._symbol
        owner = symbol.owner.definition.kind if symbol.owner else ""
        return bool(self._holder or symbol.definition.receiver or owner == "extension")

    @lazy
    def _is_distinctive(self) -> bool:
        name, language, holder = self._symbol.name, self._language, self._holder
        if holder and holder.definition.kind == "interface" and self._is_field:
            return False  # Libraries' data has fields of every name, and those are not counted.
        return (
            name not in language.common_members
            and len(self._project.paths_having(DEFINES + name)) <= language.few_namesakes
        )

    @lazy
    def _is_widespread(self) -> bool:
        folders = set()
        for path in self._project.paths_having(DEFINES + self._symbol.name):
            folders.add(path.rpartition("/")[0])
            if len(folders) > self._language.few_namesakes:
                return True
        return False

    @lazy
    def _folder(self) -> str:
        return self._home.path[: self._home.path.rfind("/") + 1]

    @lazy
    def _type_names(self) -> str:
        return "".join(f"{name}\n" for _, name, _ in self._heirs).lower()

    @lazy
    def _module_words(self) -> list[str]:
        return self._home.language.import_words(self._resolver, self._home.path)

    @lazy
    def _acquainted(self) -> set[str]:
        """The files that know of a type with this member, or of its file.

        Having its name is enough, unless others have that name too.
        """
        project, file = self._project, self._home
        found = {file.path}
        for address in self._heirs[:_HINTING_TYPES]:
            is_shared = len(project.paths_having(DEFINES + address[1])) > 1
            mentioning = project.paths_having(USES + address[1])
            found.update(self._around.naming(address) if is_shared else mentioning)
        if self._symbol.name not in self._language.common_members:
            suffix = file.path[file.path.rfind(".") :]
            for word in self._module_words:
                is_shared = project.count_named(word) + project.count_named(word + suffix) > 1
                mentioning = project.paths_having(IMPORTS + word)
                found.update(self._around.importing(file) if is_shared else mentioning)
        return found
