"""Finds a definition's users among the links of its name."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain

import msgspec
from msgspec.structs import replace

from lain_server.index.edges import STRENGTH, Confidence, Use
from lain_server.index.finder import Finder
from lain_server.index.hierarchy import Hierarchy, hierarchy_of
from lain_server.index.links import (
    IMPORTED,
    Doubt,
    Link,
    Meaning,
    Site,
    Subtype,
    import_links,
    links_named,
)
from lain_server.index.matching import Matcher
from lain_server.index.table.reader import DOUBTFUL
from lain_server.languages.facts import FILE
from lain_server.languages.registry import language_of
from lain_server.languages.resolver import Resolver
from lain_server.languages.symbols import DEFINES, DERIVES, USES, Address, SourceFile, Symbol

_FEW_NAMESAKES, _MAX_REPEATS = 50, 20_000
_MAX_GUESSES = 3
"""A name that more files define is not followed outwards from an unknown receiver."""
NARROWED = "/narrowed"
"""Read by whatever was found in only some of the files, so that it is not remembered for all."""
_Match = tuple[str, Meaning, list[Site], Confidence]
"""Sites of a link by this name that use a definition."""


class _Crowd(msgspec.Struct, frozen=True):
    uses: list[Use]
    is_cut: bool


class Users:
    def __init__(self, resolver: Resolver, finder: Finder) -> None:
        self._resolver = resolver
        self._finder = finder
        self._project = resolver.project
        self._memo = resolver.memo
        self.only_in: set[str] | None = None
        """See `Graph.narrowed`."""

    def of(self, symbol: Symbol) -> list[Use]:
        return self._memo.get(("users", symbol), lambda: _ordered(self._find(symbol)), [])

    def of_all(self, namesakes: Sequence[Symbol]) -> list[Use]:
        """For a file's definitions of one name, such as overloads."""
        if len(namesakes) <= _FEW_NAMESAKES:
            return [use for each in namesakes for use in self.of(each)]
        file, wanted = namesakes[0].file, set(namesakes)
        others = self._of_crowd(file, namesakes[0].name).uses
        own = (use for each in namesakes for use in self._find(each, {file.path}))
        return _ordered(use for use in chain(others, own) if use.target in wanted)

    def on(self, member: Symbol, type_: Symbol) -> list[Use]:
        def find() -> Iterator[Use]:
            return self._matching(
                member, [member.name], Matcher(self._resolver, member, self, type_)
            )

        return self._memo.get(("users on", member, type_), lambda: _ordered(find()), [])

    def patching(self, symbol: Symbol) -> list[Use]:
        return [
            use
            for name, link in self._links_to(symbol.address, [symbol.name])
            if link.meaning.kind == "patch" and symbol.address in link.meaning.targets
            for use in self._uses(name, link.meaning, link.sites, "resolved", symbol)
        ]

    def of_file(self, path: str) -> list[Use]:
        file = self._project.file(path)
        if file is None:
            return []

        def gather() -> list[Use]:
            by_path: dict[str, list[Use]] = {}
            for use in self._elsewhere(file):
                by_path.setdefault(use.path, []).append(use)
            by_path.pop(path, None)
            uses = []
            for other in sorted(by_path):
                self._memo.checkpoint()
                uses += sorted(by_path[other], key=_place_in_file)
            return uses

        return self._memo.get(("file users", file), gather)

    def is_file_used(self, path: str) -> bool:
        """Whether `of_file` has anything. It stops at the first use, which is mostly an import."""
        file = self._project.file(path)
        return file is not None and any(use.path != path for use in self._elsewhere(file))

    def is_cut(self, namesakes: Sequence[Symbol]) -> bool:
        """Whether `of_file` and `of_all` may have only the `resolved` uses of these."""
        first = namesakes[0]
        return len(namesakes) > _FEW_NAMESAKES and self._of_crowd(first.file, first.name).is_cut

    def possible(self, symbol: Symbol) -> list[str]:
        """Where no other file is known to use a member: those that could, by its name alone."""
        if not self._resolver.members.holder(symbol) or symbol.definition.kind == "constructor":
            return []
        if any(use.path != symbol.path for use in self.of(symbol)):
            return []
        language, links = symbol.file.language, self._finder.links(symbol.name, [DOUBTFUL])
        paths = {
            site.path for each in links if each.meaning.doubt is Doubt.FULL for site in each.sites
        }
        return [
            file.path
            for file in map(self._project.opened, sorted(paths))
            if file is not symbol.file and file.language.family == language.family
            if language.is_visible(self._resolver, symbol, file)
        ]

    def within(self, symbol: Symbol) -> list[Use]:
        return self._memo.get(("uses", symbol), lambda: _ordered(self._outgoing(symbol)))

    # What a `Matcher` asks

    def hierarchy(self, type_: Symbol) -> Hierarchy:
        def below(parent: Address) -> list[Subtype]:
            if not self._project.paths_having(DERIVES + parent[1]):  # As for most of thousands.
                return []
            links = (link.meaning for _, link in self._links_to(parent, [parent[1]], descent=True))
            return [each for link in links if parent in link.targets for each in link.subtypes]

        return self._memo.get(
            ("hierarchy", type_),
            lambda: hierarchy_of(self._resolver, type_, self.subtype(type_), below),
            Hierarchy({}, {}, set(), {}, {}, set()),
        )

    def subtype(self, type_: Symbol) -> Subtype:
        return self._finder.subtype(type_)

    def naming(self, address: Address) -> set[str]:
        def gather() -> set[str]:
            links = self._finder.links(address[1], [address[0]])
            return {s.path for each in links if address in each.meaning.targets for s in each.sites}

        return self._memo.get(("naming", address), gather, set())

    def importing(self, file: SourceFile) -> set[str]:
        return self._memo.get(
            ("importing", file),
            lambda: {site.path for link in self._finder.importers(file) for site in link.sites},
            set(),
        )

    # Inwards

    def _may_be_used_elsewhere(self, symbol: Symbol) -> bool:
        if symbol.definition.kind == "constructor" or symbol.file.language.other_names(symbol):
            return True
        mentions = self._project.paths_having(USES + symbol.name)
        return (
            len(mentions) > symbol.file.has(USES + symbol.name)
            or len(self._project.paths_having(DEFINES + symbol.name)) > 1
            or self._is_aliased(symbol)
        )

    def _elsewhere(self, file: SourceFile) -> Iterator[Use]:
        """At least the uses in other files of all that a file defines."""
        yield from self.of(file.top)
        for name, namesakes in file.symbols_by_name.items():
            if len(namesakes) > _FEW_NAMESAKES:
                yield from self._of_crowd(file, name).uses
            else:
                for symbol in filter(self._may_be_used_elsewhere, namesakes):
                    yield from self.of(symbol)

    def _of_crowd(self, file: SourceFile, name: str) -> _Crowd:
        """Matching each of very many namesakes against each reference takes quadratic time.

        So the file's own references are passed over, and so are guesses once they only repeat.
        """

        def gather() -> _Crowd:
            namesakes, found, places = file.symbols_by_name[name], set[Use](), set[object]()
            paths = set(self._project.paths_having(USES + name))
            paths -= set() if self._is_aliased(namesakes[0]) else {file.path}
            for symbol in filter(self._may_be_used_elsewhere, namesakes):
                if len(found) - len(places) > _MAX_REPEATS:
                    return _Crowd([*found.union(self._resolved_to(file, name))], is_cut=True)
                found.update(uses := list(self._find(symbol, paths)))
                places.update((use.path, use.line) for use in uses)
            return _Crowd([*found], is_cut=False)

        return self._memo.get(("crowd", file, name), gather, _Crowd([], is_cut=False))

    def _resolved_to(self, file: SourceFile, name: str) -> Iterator[Use]:
        for link in self._finder.links(name, [file.path]):
            meaning = link.meaning
            for address in set(meaning.targets).difference(meaning.guesses):
                if address[:2] == (file.path, name) and meaning.kind != "patch":
                    target = self._project.symbol_at(address)
                    yield from self._uses(name, meaning, link.sites, "resolved", target)

    def _is_aliased(self, symbol: Symbol) -> bool:
        file, name = symbol.file, symbol.name
        return file.has(DERIVES + name) and self._memo.get(
            ("aliased", file, name), lambda: any(e.alias for e in file.references_by_name[name])
        )

    def _find(self, symbol: Symbol, among: set[str] | None = None) -> Iterator[Use]:
        language = symbol.file.language
        names = [symbol.name, *language.other_names(symbol)]
        if symbol.index == FILE:
            names = language.import_words(self._resolver, symbol.path)
            for link in self._finder.importers(symbol.file):
                uses = self._uses(IMPORTED, link.meaning, link.sites, "resolved", symbol)
                yield from (use for use in uses if use.file.language.family == language.family)
        yield from self._matching(symbol, names, Matcher(self._resolver, symbol, self), among)
        if symbol.definition.kind == "constructor":
            yield from self._constructions(symbol)
        else:
            yield from self._overrides(symbol, skip_own_file=among is not None)

    def _matching(
        self, symbol: Symbol, names: list[str], matcher: Matcher, among: set[str] | None = None
    ) -> Iterator[Use]:
        for match in self._matches(symbol, names, matcher, among):
            yield from self._uses(*match, symbol)

    def _matches(
        self, symbol: Symbol, names: list[str], matcher: Matcher, among: set[str] | None = None
    ) -> Iterator[_Match]:
        is_mentioned = self._project.paths_having(USES + symbol.name)
        subjects = matcher.subjects() if is_mentioned else [symbol.path]
        for name, link in self._links_to(symbol.address, names, subjects, among):
            is_use = link.meaning.kind != "patch"
            for confidence, sites in matcher.matches(name, link) if is_use else ():
                yield name, link.meaning, sites, confidence

    def _links_to(
        self,
        address: Address,
        names: Iterable[str],
        subjects: Collection[str] = (),
        first_among: set[str] | None = None,
        *,
        descent: bool = False,
    ) -> Iterator[tuple[str, Link]]:
        """Links by these names, and by each alias that the definition is given on the way."""
        path = address[0]
        pending = {name: self._seeing(name, path) for name in names}
        if first_among is not None:
            pending[address[1]] = first_among
        searched: dict[str, set[str] | None] = {}
        while pending:
            name, among = pending.popitem()
            done = searched.get(name, set())
            if done is None or (among is not None and among <= done):
                continue
            searched[name] = None if among is None else among | done
            about = subjects if subjects and name == address[1] else [path]
            if self.only_in is not None and not descent:
                self._memo.reads.add(NARROWED)
                among = self.only_in if among is None else among & self.only_in
            for link in self._finder.links(name, about, among and among - done, descent=descent):
                yield name, link
                if (alias := link.meaning.alias) and address in link.meaning.targets:
                    for site in link.sites:
                        is_private = link.meaning.is_private
                        seeing = {site.path} if is_private else self._seeing(alias, site.path)
                        known = pending.setdefault(alias, set())
                        if seeing is None or known is None:
                            pending[alias] = None
                        else:
                            known |= seeing

    def _seeing(self, name: str, path: str) -> set[str] | None:
        """The files in which `name` may mean what this one offers under it. None for any."""
        file = self._project.file(path) if name in language_of(path).module_slots else None
        return {path, *self._finder.likely_importers(file)} if file else None

    def _overrides(self, symbol: Symbol, *, skip_own_file: bool) -> Iterator[Use]:
        members, name = self._resolver.members, symbol.name
        holder = members.holder(symbol) if self._may_be_overridden(symbol) else None
        if not holder:
            return
        hierarchy = self.hierarchy(holder)
        for address in hierarchy.owners.get(name, set()) - hierarchy.bases:
            if skip_own_file and address[0] == symbol.path:
                continue
            namesakes = members.own(self._project.symbol_at(address)).get(name, [])
            for each in namesakes if symbol not in namesakes else ():
                if not symbol.file.language.is_overload(self._resolver, each, symbol):
                    yield Use.by(each, symbol, each.definition.line, "polymorphic", "override")
        for each, sure in self._satisfying(holder, name) if holder.definition.structural else ():
            yield Use.by(each, symbol, each.definition.line, sure, "override")

    def _satisfying(self, interface: Symbol, name: str) -> Iterator[tuple[Symbol, Confidence]]:
        """The methods by which types satisfy an interface that they do not name."""
        for file in self._project.having(DEFINES + name):
            self._memo.checkpoint()  # Thousands may be decoded, with no other step between them.
            same_language = file.language is interface.file.language
            namesakes = file.scopes.named.get(name, ()) if same_language else ()
            for each in (each for each in namesakes if each.definition.kind == "method"):
                sure = (matcher := Matcher(self._resolver, each, self)).implements(interface)
                if sure == "polymorphic" or (sure and matcher.is_in_reach(interface.path)):
                    yield each, sure

    def _may_be_overridden(self, symbol: Symbol) -> bool:
        return symbol.definition.kind in (
            "method",
            "property",
        ) and symbol.file.language.is_overridable(self._resolver, symbol)

    def _constructions(self, constructor: Symbol) -> Iterator[Use]:
        resolver = self._resolver
        holder = resolver.members.holder(constructor)
        parts = {each.address for each in resolver.members.parts(holder)} if holder else set()
        for address, subtype in self.hierarchy(holder).types.items() if holder else ():
            if subtype.has_constructor and address not in parts:
                continue
            type_ = self._project.symbol_at(address)
            is_offered = constructor in resolver.calls.constructors(type_)
            for name, meaning, sites, sure in self._calls_of(type_) if is_offered else ():
                if meaning.constructors is None or constructor.address in meaning.constructors:
                    with_arguments = [each for each in sites if each.call >= 0]
                    for use in self._uses(name, meaning, with_arguments, sure, type_):
                        yield replace(use, target=constructor)

    def _calls_of(self, type_: Symbol) -> list[_Match]:
        def gather() -> list[_Match]:
            names = [type_.name, *type_.file.language.other_names(type_)]
            matches = self._matches(type_, names, Matcher(self._resolver, type_, self))
            return [each for each in matches if each[1].kind == "call"]

        return self._memo.get(("calls of", type_), gather, [])

    # Outwards

    def _outgoing(self, symbol: Symbol) -> Iterator[Use]:
        file = symbol.file
        inside = {each.index for each in file.scopes if symbol in each.outward()}
        names = dict.fromkeys(r.name for r in file.references if r.scope in inside)
        links = [(name, link) for name in names for link in links_named(self._resolver, file, name)]
        imports = [index for index, each in enumerate(file.facts.imports) if each.scope in inside]
        links += [(IMPORTED, link) for link in import_links(self._resolver, file, imports)]
        for name, link in links:
            meaning, sites = link.meaning, [each for each in link.sites if each.scope in inside]
            for address in meaning.targets if sites else ():
                if name != IMPORTED or address[0] != file.path:
                    sure: Confidence = "inferred" if address in meaning.guesses else "resolved"
                    yield from self._uses(
                        name, meaning, sites, sure, self._project.symbol_at(address)
                    )
            if sites and meaning.doubt and name != IMPORTED:
                yield from self._guesses(name, Link(meaning, sites))

    def _guesses(self, name: str, link: Link) -> Iterator[Use]:
        if len(self._project.paths_having(DEFINES + name)) <= _MAX_GUESSES:
            for file in self._project.having(DEFINES + name):
                for symbol in file.symbols_by_name.get(name, ()):
                    for sure, sites in Matcher(self._resolver, symbol, self).matches(name, link):
                        yield from self._uses(name, link.meaning, sites, sure, symbol)

    def _uses(
        self, name: str, meaning: Meaning, sites: list[Site], sure: Confidence, target: Symbol
    ) -> list[Use]:
        self._memo.checkpoint()
        file_at, kind = self._project.opened, meaning.kind
        passed = dict(meaning.passed).get(target.address) if meaning.passed else None
        return [
            Use(
                file := file_at(site.path),
                file.path,
                site.scope,
                site.label,
                site.carrier,
                target,
                site.line,
                sure,
                kind,
                None if site.call < 0 else passed or (name, site.call),
            )
            for site in sites
        ]


def _place_in_file(use: Use) -> tuple[object, ...]:
    position = use.call[1] if isinstance(use.call, tuple) else -1
    target = use.target.file.path, use.target.index
    return use.line, -STRENGTH[use.confidence], target, use.scope, use.kind, position


def _ordered(uses: Iterable[Use]) -> list[Use]:
    by_path: dict[str, list[Use]] = {}
    for use in uses:
        by_path.setdefault(use.path, []).append(use)
    return [
        use
        for path in sorted(by_path)
        for use in (
            by_path[path]
            if len(by_path[path]) == 1
            else sorted(set(by_path[path]), key=_place_in_file)
        )
    ]
