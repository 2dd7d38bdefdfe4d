"""Trees as their differences from the trunk, and the contents that those name. It all blocks."""

import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from lain_server.common.limits import MIB
from lain_server.common.recent import Recent
from lain_server.languages.reading import MAX_BYTES
from lain_server.repo.trials import Entry, TrialStore

NO_FILE = ""
_NOT_A_FILE = "link "
_KEPT_BYTES = 8 * MIB


@dataclass(frozen=True, eq=False)
class Tree:
    changes: Mapping[str, str]
    """The blob of each path where the trunk has another."""
    originals: Mapping[str, str] = field(repr=False)
    """The trunk's blob of each path that any tree changes."""
    trunk: str
    id: str = ""
    """Git's name for it, if it has one."""

    def blob(self, path: str) -> str:
        if (blob := self.changes.get(path)) is None:
            return self.originals.get(path, f"{self.trunk}:{path}")
        return blob

    def differing(self, other: "Tree") -> list[str]:
        paths = self.changes.keys() | other.changes.keys()
        return sorted(path for path in paths if self.blob(path) != other.blob(path))

    def changed(self, blobs: Mapping[str, str]) -> "Tree":
        return Tree({**self.changes, **blobs}, self.originals, self.trunk)


class Trees:
    """Those of one trunk commit."""

    def __init__(self, store: TrialStore, trunk: str) -> None:
        self._store, self.trunk = store, trunk
        self._originals: dict[str, str] = {}
        self._known: Recent[str, Tree] = Recent(128)
        self._lock = threading.Lock()

    def named(self, name: str) -> Tree:
        """`name` is the id of a tree or a commit."""
        if tree := self._known.get(name):
            return tree
        found = self._store.differences(self.trunk, name) if name != self.trunk else {}
        changes = {path: _blob(each.new) for path, each in found.items()}
        with self._lock:
            self._originals.update({path: _blob(each.old) for path, each in found.items()})
            tree = self._known[name] = Tree(changes, self._originals, self.trunk, name)
        return tree


class Blobs:
    def __init__(self, store: TrialStore) -> None:
        self._store = store
        self._kept: dict[str, bytes] = {}
        self._size = 0
        self._lock = threading.Lock()

    def read(self, blobs: Iterable[str]) -> dict[str, bytes | None]:
        """None for no file, a link or a submodule. An oversized file reads as binary."""
        found = {blob: self._kept.get(blob) for blob in blobs}
        missing = [it for it, content in found.items() if content is None and is_file(it)]
        fresh = self._store.blobs(missing, MAX_BYTES) if missing else {}
        with self._lock:
            self._size += sum(len(fresh[blob]) for blob in fresh.keys() - self._kept.keys())
            self._kept |= fresh
            while self._size > _KEPT_BYTES:
                self._size -= len(self._kept.pop(next(iter(self._kept))))
        return found | fresh

    def one(self, blob: str) -> bytes | None:
        return self.read([blob])[blob]

    def of(self, tree: Tree, paths: Iterable[str]) -> dict[str, bytes | None]:
        blobs = {path: tree.blob(path) for path in paths}
        contents = self.read(blobs.values())
        return {path: contents[blob] for path, blob in blobs.items()}

    def lines(self, tree: Tree, path: str) -> list[bytes]:
        return lines_in(self.one(tree.blob(path)))


def lines_in(content: bytes | None) -> list[bytes]:
    return (content or b"").removesuffix(b"\n").split(b"\n") if content else []


def is_file(blob: str) -> bool:
    return bool(blob) and not blob.startswith(_NOT_A_FILE)


def _blob(entry: Entry | None) -> str:
    if entry is None:
        return NO_FILE
    return entry.id if entry.mode.startswith("100") else _NOT_A_FILE + entry.id
