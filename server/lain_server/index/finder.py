"""Finds the links of a name: in the link table where that still holds, else by resolving."""

from collections.abc import Callable, Collection, Iterable, Iterator

from lain_server.index.links import (
    DECLARED,
    IMPORTED,
    Importer,
    Link,
    Subtype,
    import_links,
    importers_in,
    links_named,
    subtype_of,
)
from lain_server.index.table.coverage import Coverage
from lain_server.index.table.reader import DESCENT, DOUBTFUL, DamagedTable
from lain_server.languages.resolver import Resolver
from lain_server.languages.symbols import DERIVES, IMPORTS, USES, Address, SourceFile, Symbol
from lain_server.languages.tree import ANY_FILE, HOLDERS

COVERAGE = "/coverage"
"""Read by whatever used the link table. It changes when other parts of the table stop holding."""


class Finder:
    def __init__(self, resolver: Resolver) -> None:
        self.coverage: Coverage | None = None
        self._resolver = resolver
        self._project = resolver.project

    def links(
        self,
        name: str,
        about: Collection[str],
        among: Collection[str] | None = None,
        *,
        descent: bool = False,
    ) -> Iterator[Link]:
        """At least those whose target or receiver is in a file that they are `about`.

        `about` may also hold `DOUBTFUL` or `STRUCTURAL`. A link may come more than once.
        With `descent`, only those that declare a subtype or an alias need come.
        """
        key = (DERIVES if descent else USES) + name
        resolver, mentioning = self._resolver, self._project.paths_having(key)
        resolver.memo.reads.add(HOLDERS + key)
        paths = mentioning if among is None else set(among).intersection(mentioning)
        return self._find(
            name,
            about,
            paths,
            lambda path: links_named(resolver, self._project.opened(path), name),
            is_all=among is None,
            prefix=DESCENT if descent else "",
        )

    def subtype(self, type_: Symbol) -> Subtype:
        file = type_.file

        def stored() -> dict[Address, Subtype]:
            links = self._find(DECLARED, [file.path], [file.path], lambda _: ())
            return {each.meaning.targets[0]: each.meaning.subtypes[0] for each in links}

        is_current = self._project.file(file.path) is file
        is_stored = self.coverage and type_.definition.bases and is_current
        known = self._resolver.memo.get(("declared", file), stored) if is_stored else {}
        return known.get(type_.address) or subtype_of(self._resolver, type_)

    def importers(self, file: SourceFile) -> Iterator[Link]:
        """The imports of a file, in other files."""
        words = file.language.import_words(self._resolver, file.path)
        for link in self._imports(self.likely_importers(file) - {file.path}, words, file.path):
            if file.top.address in link.meaning.targets:
                yield link

    def importers_by_path(self, path: str) -> list[Importer]:
        """For a walk through thousands of files. With a table it decodes none that has not changed,
        but what is remembered of it lapses at any write."""
        memo = self._resolver.memo
        memo.reads.add(COVERAGE)
        if coverage := self.coverage:
            outdated, fresh = memo.get("fresh imports", lambda: self._fresh_imports(coverage))
            stored = [each for each in coverage.table.importers(path) if each[0] not in outdated]
            return sorted([*stored, *fresh[path]]) if path in fresh else stored
        file = self._project.file(path)
        return memo.get(("importers", file), lambda: self._importers_by_name(file)) if file else []

    def _importers_by_name(self, file: SourceFile) -> list[Importer]:
        """Also those that take one of its names from a file that passes it on."""
        words = file.language.import_words(self._resolver, file.path)
        names = [name for name, found in file.top.children.items() if found[0].definition.exported]
        paths = self.likely_importers(file).union(*map(self._importing, names)) - {file.path}
        links = self._imports(paths, words, file.path, also_taking=set(names))
        return sorted(importers_in(links).get(file.path, ()))

    def _fresh_imports(self, coverage: Coverage) -> tuple[set[str], dict[str, set[Importer]]]:
        """The files whose stored imports do not hold, and their real ones by target."""
        self._resolver.memo.reads.update([ANY_FILE, COVERAGE])
        outdated = {*coverage.changed, *coverage.stale_among(coverage.stale, IMPORTED)}
        return outdated, importers_in(
            link
            for file in filter(None, map(self._project.file, sorted(outdated)))
            for link in import_links(self._resolver, file, range(len(file.facts.imports)))
        )

    def unresolved(
        self, file: SourceFile, names: Collection[str], taking: Collection[str] = ()
    ) -> Iterator[Link]:
        """Imports in other files that lead nowhere, and may be meant for this file or its names.

        With `taking`, not those that take some other name from their module.
        """
        suspects = self.likely_importers(file).union(*map(self._importing, names)) - {file.path}
        taking = {*taking, *names, "", "*", "default"} if taking else ()
        return (it for it in self._imports(suspects, names, DOUBTFUL, taking) if it.meaning.doubt)

    def likely_importers(self, file: SourceFile) -> set[str]:
        words = file.language.import_words(self._resolver, file.path)
        # An import with no word in it, such as `..`, can only name a folder above.
        folder = file.path[: file.path.rfind("/") + 1]
        below = {path for path in self._importing(".") if path.startswith(folder)}
        return below.union(*map(self._importing, words))

    def _importing(self, word: str) -> Collection[str]:
        self._resolver.memo.reads.add(HOLDERS + IMPORTS + word)
        return self._project.paths_having(IMPORTS + word)

    def _imports(
        self,
        paths: set[str],
        words: Collection[str],
        about: str,
        taking: Collection[str] = (),
        also_taking: Collection[str] = (),
    ) -> Iterator[Link]:
        """The imports in these files that have one of the words, or have none at all."""

        def mentions(module: str, name: str) -> bool:
            if taking and name not in taking:
                return False
            is_named = name in words or name in also_taking
            return is_named or not module.strip("./") or any(w in module for w in words)

        def resolved(path: str) -> Iterable[Link]:
            file = self._project.file(path)
            assert file
            written = enumerate(file.facts.imports)
            indexes = [index for index, each in written if mentions(each.module, each.name)]
            return import_links(self._resolver, file, indexes)

        for link in self._find(IMPORTED, [about], paths, resolved):
            if mentions(link.meaning.base or "", link.meaning.alias):
                yield link

    def _find(
        self,
        name: str,
        about: Collection[str],
        paths: Collection[str],
        resolved: Callable[[str], Iterable[Link]],
        is_all: bool = False,
        prefix: str = "",
    ) -> Iterator[Link]:
        memo = self._resolver.memo
        memo.reads.add(COVERAGE)
        memo.checkpoint()
        if paths and (coverage := self.coverage):
            try:
                stored = coverage.table.links(prefix + name, about)
            except DamagedTable:
                pass
            else:
                stale = coverage.stale_among(paths, name)
                # A file that no longer has the name is not among the paths, but has changed.
                outdated = coverage.changed.union(stale) if stale else coverage.changed
                for link in stored:
                    sites = link.sites
                    if outdated:
                        sites = [each for each in sites if each.path not in outdated]
                    if not is_all:
                        sites = [each for each in sites if each.path in paths]
                    if sites:
                        yield Link(link.meaning, sites)
                paths = stale
        for path in sorted(paths):
            yield from resolved(path)
