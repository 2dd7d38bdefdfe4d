"""The files of a checkout, a commit or a trial merge, as a value that never changes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from lain_server.languages.library import Blob, Library
from lain_server.languages.reading import MAX_BYTES, TOO_LARGE, Skipped, read_inside
from lain_server.languages.symbols import SourceFile

T = TypeVar("T")
Change = SourceFile | Blob | bool
"""A path's new version: True for a file that is not source, False for a removed one."""

# Besides a path, for its content, a computation can depend on these. No path starts with "/".
LISTING, ANY_KEY, KEY, EXISTS, NAMED, INSIDE = "/all", "/keys", "/key/", "/is/", "/named/", "/in/"
ANY_FILE = "/any"
HOLDERS = "/holders/"
"""With a key: the content of any file that has it."""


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
    identity: object = field(default_factory=object)
    made_from: tuple[object, tuple[str, ...]] = (None, ())
    """The `identity` of another tree, and the only paths where the two may differ."""

    def has(self, path: str) -> bool:
        return path in self.sources or path in self.others

    def read(self, root: Path, path: str, limit: int = MAX_BYTES) -> bytes:
        """A listed file's bytes. Raises `Skipped` for one that cannot be read."""
        if not self.has(path):
            raise Skipped("it is ignored or missing")
        content = self.contents.get(path)
        if content is not None and len(content) > limit:
            raise Skipped(TOO_LARGE)
        return read_inside(root, path, limit) if content is None else content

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
            identity=object(),
            made_from=(self.identity, tuple(changes)),
        )
        return tree._relisted([path for path in changes if tree.has(path) != self.has(path)])

    def paths_unlike(self, other: Tree) -> set[str]:
        if other.made_from[0] is self.identity:
            return {
                path
                for path in other.made_from[1]
                if self.sources.get(path) is not other.sources.get(path)
                or self.others.get(path) is not other.others.get(path)
            }
        return {*_unlike(self.others, other.others), *_unlike(self.sources, other.sources)}

    def differences(self, other: Tree) -> set[str]:
        """What a computation that was made for one of the two trees must not have read."""
        paths = self.paths_unlike(other)
        changed = {*paths, ANY_FILE} if paths else set()
        for path in paths:
            ours, theirs = keys_of(self.sources.get(path)), keys_of(other.sources.get(path))
            changed.update(holders_of(ours), holders_of(theirs))
            if ours != theirs:
                changed.update([ANY_KEY, *(KEY + key for key in ours ^ theirs)])
        for path in (path for path in paths if self.has(path) != other.has(path)):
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


def keys_of(blob: Blob | None) -> frozenset[str]:
    return _split(blob.packed.keys if blob else "")


@lru_cache(maxsize=2)  # An edit's report goes back and forth between two versions of a file.
def _split(keys: str) -> frozenset[str]:
    return frozenset(keys.split("\n")) - {""}


@lru_cache(maxsize=2)
def holders_of(keys: frozenset[str]) -> frozenset[str]:
    return frozenset([HOLDERS + key for key in keys])


def folders_of(paths: Collection[str]) -> set[str]:
    folders: set[str] = set()
    for path in paths:
        while (path := path.rstrip("/").rpartition("/")[0]) and path not in folders:
            folders.add(path)
    return folders


def existence_of(path: str) -> str:
    """One read for all extensions, because an import may try dozens."""
    dot = path.find(".", path.rfind("/") + 2)
    return EXISTS + (path if dot < 0 else path[:dot])


def listing_reads(path: str) -> list[str]:
    """The reads whose result changes when this file or folder comes or goes."""
    parts = path.split("/")
    endings = (NAMED + parts[-1], NAMED + "/".join(parts[-2:]))
    return [LISTING, existence_of(path), INSIDE + "/".join(parts[:-1]), *endings]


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
