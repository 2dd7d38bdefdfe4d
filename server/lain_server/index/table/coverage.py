"""Which of a table's links hold in a tree that is not quite the table's own."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from lain_server.index.table.aspects import TEXT, changed_aspects, read_of
from lain_server.index.table.reader import DamagedTable, LinkTable, name_bit
from lain_server.languages.extraction import digest_of
from lain_server.languages.reading import Skipped
from lain_server.languages.symbols import SourceFile
from lain_server.languages.tree import ANY_KEY, KEY, Tree, listing_reads

_FEW_FILES = 200
_FAR_SHARE, _WORN_SHARE, _STALE_SHARE = 0.1, 0.03, 0.25
_KEPT_VERSIONS = 4096


@dataclass(frozen=True, eq=False)
class Coverage:
    table: LinkTable
    changed: frozenset[str] = frozenset()
    """Source files that were written, added or removed. None of their links hold."""
    causes: dict[str, frozenset[str]] = field(default_factory=dict)
    """For each file that differs, the reads that it spoils and that some link has made."""
    spoiled: frozenset[str] = frozenset()
    stale: dict[str, int] = field(default_factory=dict)
    """The files that made those reads, each with the `name_bit`s of the links that did."""

    @property
    def is_worn(self) -> bool:
        """Whether a new table would be worth its cost."""
        size = len(self.table.paths)
        return len(self.changed) > _WORN_SHARE * size or len(self.stale) > _STALE_SHARE * size

    def stale_among(self, paths: Collection[str], name: str) -> list[str]:
        """The files whose links of this name must be worked out afresh."""
        bit, stale, changed = name_bit(name), self.stale, self.changed
        if not stale:
            return list(changed.intersection(paths)) if changed else []
        return [path for path in paths if path in changed or stale.get(path, 0) & bit]

    def after(self, root: Path, tree: Tree, paths: Iterable[str]) -> Coverage | None:
        """For a tree in which these files have changed. None if the table is of no use to it."""
        table, paths = self.table, set(paths)
        changed = (self.changed - paths).union(p for p in paths if _differs(table, tree, p))
        if table.is_damaged or len(changed) > max(_FEW_FILES, _FAR_SHARE * len(table.paths)):
            return None
        try:
            causes = self.causes | {path: _spoiled_by(table, root, tree, path) for path in paths}
            causes = {path: reads for path, reads in causes.items() if reads}
            spoiled = frozenset[str]().union(*causes.values())
            return Coverage(table, changed, causes, spoiled, self._stale_after(spoiled))
        except DamagedTable:
            return None

    def _stale_after(self, spoiled: frozenset[str]) -> dict[str, int]:
        if spoiled == self.spoiled:
            return self.stale
        has_grown = spoiled > self.spoiled
        stale = dict(self.stale) if has_grown else {}
        for read in spoiled - self.spoiled if has_grown else spoiled:
            for path, names in self.table.readers(read).items():
                stale[path] = stale.get(path, 0) | names
        return stale


def differing(table: LinkTable, tree: Tree) -> set[str]:
    """The paths that `Coverage.after` must look at, to go from the table's own tree to this."""
    sources = (path for path in {*table.paths, *tree.sources} if _differs(table, tree, path))
    return {*sources, *table.others.symmetric_difference(tree.others), *table.summary.texts}


def _differs(table: LinkTable, tree: Tree, path: str) -> bool:
    blob = tree.sources.get(path)
    digest = blob.digest if blob else None
    return digest != table.summary.sources.get(path) or path in table.summary.unlinked


def _spoiled_by(table: LinkTable, root: Path, tree: Tree, path: str) -> frozenset[str]:
    reads = [read for read in _listing_changes(table, tree, path) if table.is_read(read)]
    if path in table.summary.texts and table.summary.texts[path] != _digest(root, tree, path):
        reads.append(read_of(path, TEXT))
    if not _differs(table, tree, path):
        return frozenset(reads)
    version = path, blob.digest if (blob := tree.sources.get(path)) else ""
    if (known := table.consequences.get(version)) is None:
        if len(table.consequences) > _KEPT_VERSIONS:
            table.consequences.clear()
        known = frozenset(filter(table.is_read, _fact_changes(table, tree, path)))
        table.consequences[version] = known
    return known.union(reads)


def _listing_changes(table: LinkTable, tree: Tree, path: str) -> Iterator[str]:
    if tree.has(path) != (path in table.summary.sources or path in table.others):
        yield from listing_reads(path)
    while path := path.rpartition("/")[0]:
        if (path in tree.by_folder) != (path in table.folders):
            yield from listing_reads(path)


def _fact_changes(table: LinkTable, tree: Tree, path: str) -> Iterator[str]:
    blob = tree.sources.get(path)
    old = table.source(path) if path in table.summary.sources else None
    new = SourceFile(path, blob.digest, blob.packed) if blob else None
    before, after = (set(each.packed.keys.split("\n") if each else ()) for each in (old, new))
    if before != after:
        yield from (ANY_KEY, *(KEY + key for key in before ^ after if key))
    if not old or not new:
        yield path
    elif table.is_read(path):
        yield from (read_of(path, TEXT), *changed_aspects(old, new))


def _digest(root: Path, tree: Tree, path: str) -> str:
    try:
        return digest_of(tree.read(root, path))
    except Skipped:
        return ""
