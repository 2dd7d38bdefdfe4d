"""The files of a checkout, a commit or a trial merge, as a value that never changes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from lain_server.languages.library import Blob, Library
from lain_server.languages.symbols import SourceFile

T = TypeVar("T")
Change = SourceFile | Blob | bool
"""A path's new version: True for a file that is not source, False for a removed one."""

# Besides a path, for its content, a computation can depend on these. No path starts with "/".
LISTING, ANY_KEY, KEY, EXISTS, NAMED, INSIDE = "/all", "/keys", "/key/", "/is/", "/named/", "/in/"


@dataclass(frozen=True, eq=False)
class Tree:
    """Paths are relative, with `/`. The root folder is the empty string."""

    library: Library = field(default_factory=Library)
    sources: dict[str, Blob] = field(default_factory=dict)
    others: dict[str, object] = field(default_factory=dict)
    """The files that no language reads, each with a marker that is new at every write."""
    by_name: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Files and folders by their last part."""
    by_folder: dict[str, tuple[str, ...]] = field(default_factory=dict)
    contents: Mapping[str, bytes] = field(default_factory=dict)
    """Of the files that are not on disk as this tree has them."""

    def has(self, path: str) -> bool:
        return path in self.sources or path in self.others

    def changed(
        self, changes: Mapping[str, Change], contents: Mapping[str, bytes] | None = None
    ) -> Tree:
        """Shares with this tree whatever the changes leave alone."""
        sources: dict[str, Blob | None] = {}
        others: dict[str, object] = {}
        marker = object()
        for path, new in changes.items():
            if isinstance(new, SourceFile):
                new = self.library.blob_of(new)
            sources[path] = new if isinstance(new, Blob) else None
            others[path] = marker if new is True else None
        kept = {path: each for path, each in self.contents.items() if path not in changes}
        tree = replace(
            self,
            sources=_updated(self.sources, sources),
            others=_updated(self.others, others),
            contents={**kept, **(contents or {})},
        )
        return tree._relisted([path for path in changes if tree.has(path) != self.has(path)])

    def differences(self, other: Tree) -> set[str]:
        """What a computation that was made for one of the two trees must not have read."""
        changed = {*_unlike(self.others, other.others)}
        for path in _unlike(self.sources, other.sources):
            changed.add(path)
            if keys := keys_of(self.sources.get(path)) ^ keys_of(other.sources.get(path)):
                changed.update([ANY_KEY, *(KEY + key for key in keys)])
        for path in [path for path in changed if self.has(path) != other.has(path)]:
            changed.update(listing_reads(path))
            while path := path.rpartition("/")[0]:
                if (path in self.by_folder) != (path in other.by_folder):
                    changed.update(listing_reads(path))
        return changed

    def _relisted(self, paths: list[str]) -> Tree:
        """With these files, which have come or gone, and their folders in the right lists."""
        if not paths:
            return self
        by_name, by_folder = dict(self.by_name), dict(self.by_folder)
        levels: defaultdict[int, set[str]] = defaultdict(set)
        for path in paths:
            levels[path.count("/")].add(path)
        for depth in range(max(levels), -1, -1):
            names: defaultdict[str, dict[str, bool]] = defaultdict(dict)
            folders: defaultdict[str, dict[str, bool]] = defaultdict(dict)
            for path in levels[depth]:
                folder, _, name = path.rpartition("/")
                names[name][path] = folders[folder][path] = self.has(path) or path in by_folder
            for table, groups in ((by_name, names), (by_folder, folders)):
                for key, listed in groups.items():
                    stay = [each for each in table.pop(key, ()) if each not in listed]
                    if now := stay + [each for each, is_there in listed.items() if is_there]:
                        table[key] = tuple(now)
            levels[depth - 1].update(
                each for each in folders if (each in by_folder) != (each in self.by_folder)
            )
        return replace(self, by_name=by_name, by_folder=by_folder)


def keys_of(blob: Blob | None) -> set[str]:
    return set(blob.packed.keys.split("\n")) - {""} if blob else set()


def listing_reads(path: str) -> list[str]:
    """The reads whose result changes when this file or folder comes or goes."""
    parts = path.split("/")
    endings = (NAMED + parts[-1], NAMED + "/".join(parts[-2:]))
    return [LISTING, EXISTS + path, INSIDE + "/".join(parts[:-1]), *endings]


def _updated(table: dict[str, T], changes: Mapping[str, T | None]) -> dict[str, T]:
    real = {path: new for path, new in changes.items() if table.get(path) is not new}
    if real:
        table = dict(table)
    for path, new in real.items():
        if new is None:
            del table[path]
        else:
            table[path] = new
    return table


def _unlike(one: Mapping[str, object], other: Mapping[str, object]) -> Iterator[str]:
    if one is not other:
        differing = [path for path, value in one.items() if other.get(path) is not value]
        yield from differing
        if len(other) != len(one) - sum(path not in other for path in differing):
            yield from other.keys() - one.keys()
