"""A checkout's files as resolution sees them. Every read is noted, so that answers stay fresh."""

import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from lain_server.languages.decoding import decoded
from lain_server.languages.memo import Memo
from lain_server.languages.reading import Skipped, read_inside
from lain_server.languages.symbols import SourceFile

# Besides a path, for its content, a computation can depend on these. No path starts with "/".
_LISTING, _ANY_KEY, _KEY, _NAMED, _INSIDE = "/all", "/keys", "/key/", "/named/", "/in/"
_KEPT_TEXTS = 256


class Project:
    """Paths are relative, with `/`. The root folder is the empty string."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.memo = Memo()
        self._sources: dict[str, SourceFile] = {}
        self._others: set[str] = set()
        self._by_key: dict[str, list[str]] = {}
        self._by_name: dict[str, set[str]] = {}
        self._by_folder: dict[str, set[str]] = {}
        self._lines: dict[str, list[str]] = {}

    def file(self, path: str) -> SourceFile | None:
        self.memo.reads.add(path)
        return self._sources.get(path)

    def exists(self, path: str) -> bool:
        """Whether this is a listed file, source or not."""
        self.memo.reads.add(_NAMED + path.rpartition("/")[2])
        return path in self._sources or path in self._others

    def is_folder(self, path: str) -> bool:
        self.memo.reads.add(_NAMED + path.rpartition("/")[2])
        return path in self._by_folder

    def files_named(self, name: str) -> list[str]:
        """Files with this base name, such as `go.mod`, at any depth."""
        self.memo.reads.add(_NAMED + name)
        return sorted(path for path in self._by_name.get(name, ()) if self.exists(path))

    def folders_named(self, name: str) -> list[str]:
        self.memo.reads.add(_NAMED + name)
        return sorted(path for path in self._by_name.get(name, ()) if path in self._by_folder)

    def files_in(self, folder: str) -> list[str]:
        """The files directly in a folder."""
        self.memo.reads.add(_INSIDE + folder)
        inside = self._by_folder.get(folder, ())
        return sorted(path for path in inside if path in self._sources or path in self._others)

    def nearest(self, path: str, name: str) -> str | None:
        """The file called `name` beside `path`, or in the closest folder above."""
        while path:
            path = path.rpartition("/")[0]
            if self.exists(candidate := f"{path}/{name}" if path else name):
                return candidate
        return None

    def text(self, path: str) -> str:
        """A listed file's text, or nothing. Keep what you parse from it in the `memo`."""
        return "\n".join(self.lines(path))

    def lines(self, path: str) -> list[str]:
        self.memo.reads.add(path)
        if path not in self._sources and path not in self._others:
            return []
        if path not in self._lines:
            if len(self._lines) >= _KEPT_TEXTS:
                del self._lines[next(iter(self._lines))]
            try:
                self._lines[path] = decoded(read_inside(self.root, path)).split("\n")
            except Skipped:
                return []
        return self._lines[path]

    def having(self, key: str) -> list[SourceFile]:
        """The files found under a key of `symbols`, such as `DEFINES + name`, by path."""
        paths = self._by_key.get(key, ())
        self.memo.reads.add(_KEY + key)
        self.memo.reads.update(paths)
        return [self._sources[path] for path in sorted(paths)]

    def paths_having(self, key: str) -> Collection[str]:
        """`having`, for a caller that does not depend on what else the files say."""
        self.memo.reads.add(_KEY + key)
        return self._by_key.get(key, ())

    def keys(self, mark: str) -> list[str]:
        self.memo.reads.add(_ANY_KEY)
        return [key[1:] for key in self._by_key if key[0] == mark]

    def sources(self) -> Collection[str]:
        self.memo.reads.add(_LISTING)
        return self._sources.keys()

    def others(self) -> Collection[str]:
        self.memo.reads.add(_LISTING)
        return self._others

    def update(self, changes: Mapping[str, SourceFile | bool]) -> None:
        """Each path's new version: True for a file that is not source, False for a removed one."""
        changed = set(changes)
        for path, new in changes.items():
            old = self._sources.pop(path, None)
            if bool(new) != (old is not None or path in self._others):
                (self._list if new else self._unlist)(path, changed)
            self._others.discard(path)
            self._lines.pop(path, None)
            if isinstance(new, SourceFile):
                self._sources[path] = new
            elif new:
                self._others.add(path)
            self._rekey(path, old, self._sources.get(path), changed)
        self.memo.invalidate(changed)

    @contextmanager
    def replaced(self, file: SourceFile) -> Iterator[None]:
        actual = self._sources.get(file.path, file.path in self._others)
        if actual is file:
            yield
            return
        self.update({file.path: file})
        try:
            yield
        finally:
            self.update({file.path: actual})

    def _rekey(
        self, path: str, old: SourceFile | None, new: SourceFile | None, changed: set[str]
    ) -> None:
        before = set(old.packed.keys.split("\n") if old else ())
        after = set(new.packed.keys.split("\n") if new else ())
        for key in before - after - {""}:
            self._by_key[key].remove(path)
            if not self._by_key[key]:
                del self._by_key[key]
        for key in after - before - {""}:
            self._by_key.setdefault(sys.intern(key), []).append(path)
        if before != after and not self.memo.is_empty:
            changed.add(_ANY_KEY)
            changed.update([_KEY + key for key in before ^ after])

    def _list(self, path: str, changed: set[str]) -> None:
        while path:
            folder, _, name = path.rpartition("/")
            changed.update((_LISTING, _NAMED + name, _INSIDE + folder))
            known = folder in self._by_folder
            self._by_name.setdefault(name, set()).add(path)
            self._by_folder.setdefault(folder, set()).add(path)
            path = "" if known else folder

    def _unlist(self, path: str, changed: set[str]) -> None:
        """Also unlists the folders that this leaves empty."""
        while path:
            folder, _, name = path.rpartition("/")
            changed.update((_LISTING, _NAMED + name, _INSIDE + folder))
            if path in self._by_folder:  # a folder has taken this file's name
                return
            for table, key in ((self._by_name, name), (self._by_folder, folder)):
                table[key].discard(path)
                if not table[key]:
                    del table[key]
            path = "" if folder in self._sources or folder in self._others else folder
