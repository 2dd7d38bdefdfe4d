"""A tree's files as resolution sees them. Every read is noted, so that answers stay fresh."""

import gc
import re
import weakref
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from lain_server.languages.decoding import decoded
from lain_server.languages.library import Blob
from lain_server.languages.memo import Memo
from lain_server.languages.reading import MAX_BYTES, Skipped
from lain_server.languages.symbols import Address, SourceFile, Symbol
from lain_server.languages.tree import (
    ANY_KEY,
    HOLDERS,
    INSIDE,
    KEY,
    LISTING,
    NAMED,
    Tree,
    existence_of,
    holders_of,
    keys_of,
)

_KEPT_TEXTS = 16
_BYTES_PER_FILE, _BYTES_PER_LIST = 500, 200


class Project:
    """Paths are relative, with `/`. The root folder is the empty string."""

    def __init__(self, root: Path, tree: Tree | None = None) -> None:
        self._root = root
        self.tree = tree or Tree()
        self.memo = Memo()
        self.decoded_bytes = 0
        """About how much has been decoded so far, whether or not it is still kept."""
        self._files: dict[Blob, SourceFile] = {}
        self._decoded: set[SourceFile] = set()
        self._lines: dict[str, list[str]] = {}
        self._having: dict[str, list[str]] = {}

    @property
    def root(self) -> Path:
        return self._root

    def file(self, path: str) -> SourceFile | None:
        self.memo.reads.add(path)
        blob = self.tree.sources.get(path)
        return self._open(blob) if blob else None

    def exists(self, path: str) -> bool:
        """Whether this is a listed file, source or not."""
        self.memo.reads.add(existence_of(path))
        return self.tree.has(path)

    def with_endings(self, stem: str, endings: Collection[str]) -> list[str]:
        """The listed files among `stem + ending`. Each ending starts with a dot."""
        if stem.endswith("/") or not stem:
            return [path for each in endings if self.exists(path := stem + each)]
        self.memo.reads.add(existence_of(stem))
        sources, others = self.tree.sources, self.tree.others
        return [path for each in endings if (path := stem + each) in sources or path in others]

    def is_folder(self, path: str) -> bool:
        self.memo.reads.add(existence_of(path))
        return path in self.tree.by_folder

    def files_named(self, ending: str) -> list[str]:
        """Files whose last parts are these, such as `go.mod` or `app/urls.py`, at any depth."""
        return sorted(filter(self.tree.has, self._named(ending)))

    def folders_named(self, ending: str) -> list[str]:
        return sorted(path for path in self._named(ending) if path in self.tree.by_folder)

    def count_named(self, name: str) -> int:
        """How many files and folders have this name."""
        self.memo.reads.add(NAMED + name)
        return len(self.tree.by_name.get(name, ()))

    def files_in(self, folder: str) -> list[str]:
        """The files directly in a folder."""
        self.memo.reads.add(INSIDE + folder)
        return sorted(filter(self.tree.has, self.tree.by_folder.get(folder, ())))

    def files_under(self, folder: str) -> Iterator[str]:
        """The files in a folder, at any depth."""
        self.memo.reads.add(INSIDE + folder)
        for path in sorted(self.tree.by_folder.get(folder, ())):
            yield from [path] if self.tree.has(path) else self.files_under(path)

    def nearest(self, path: str, name: str) -> str | None:
        """The file called `name` beside `path`, or in the closest folder above."""
        while path:
            path = path.rpartition("/")[0]
            if self.exists(candidate := f"{path}/{name}" if path else name):
                return candidate
        return None

    def source(self, path: str, limit: int = MAX_BYTES) -> bytes:
        """A listed file's bytes. Raises `Skipped` for one that cannot be read."""
        self.memo.reads.add(path)
        return self.tree.read(self._root, path, limit)

    def text(self, path: str) -> str:
        """A listed file's text, or nothing. Keep what you parse from it in the `memo`."""
        return "\n".join(self.lines(path))

    def lines(self, path: str) -> list[str]:
        self.memo.reads.add(path)
        if path not in self._lines:
            if len(self._lines) >= _KEPT_TEXTS:
                del self._lines[next(iter(self._lines))]
            try:
                self._lines[path] = decoded(self.source(path)).split("\n")
            except Skipped:
                return []
        return self._lines[path]

    def having(self, key: str) -> list[SourceFile]:
        """The files found under a key of `symbols`, such as `DEFINES + name`, by path."""
        paths, sources = self.paths_having(key), self.tree.sources
        self.memo.reads.add(HOLDERS + key)
        return [self._open(sources[path]) for path in sorted(paths)]

    def paths_having(self, key: str) -> Collection[str]:
        """`having`, for a caller that does not depend on what else the files say."""
        self.memo.reads.add(KEY + key)
        paths = self._having.get(key)
        if paths is None:
            paths = self._having[key] = self.tree.library.paths_having(key, self.tree.sources)
            self.memo.weight += _BYTES_PER_LIST + 8 * len(paths)
        return paths

    def opened(self, path: str) -> SourceFile:
        """`file` without the read, for a caller that has read the `HOLDERS` of one of its keys."""
        return self._open(self.tree.sources[path])

    def symbol_at(self, address: Address) -> Symbol:
        path, name, ordinal = address
        self.memo.reads.add(path)
        return self._open(self.tree.sources[path]).scopes.named[name][ordinal]

    def count_having(self, key: str) -> int:
        """For a caller that goes through very many keys: nothing is kept for each."""
        self.memo.reads.add(ANY_KEY)
        return len(self.tree.library.paths_having(key, self.tree.sources))

    def keys(self, mark: str, paths: Collection[str] | None = None) -> list[str]:
        """Those of all files or of these, without the mark."""
        self.memo.reads.add(ANY_KEY)
        sources, marked = self.tree.sources, re.compile(f"\n{re.escape(mark)}(.+)")
        blobs = sources.values() if paths is None else map(sources.__getitem__, paths)
        return list({key for blob in blobs for key in marked.findall(blob.packed.keys)})

    def sources(self) -> Collection[str]:
        self.memo.reads.add(LISTING)
        return self.tree.sources.keys()

    def others(self) -> Collection[str]:
        self.memo.reads.add(LISTING)
        return self.tree.others.keys()

    def move_to(self, tree: Tree, also_changed: Collection[str] = ()) -> None:
        if tree is self.tree and not also_changed:
            return
        if not self.memo.is_empty:
            self.memo.invalidate(self.tree.differences(tree).union(also_changed))
        for blob in filter(None, map(self.tree.sources.get, self.tree.paths_unlike(tree))):
            self._files.pop(blob, None)
        self.tree, self._lines, self._having = tree, {}, {}

    def forget(self) -> None:
        """Everything. Only between questions, when no symbol is in use."""
        self.memo.shrink(0)
        self._files, self._decoded, self._lines, self._having = {}, set(), {}, {}

    def shrink(self, share: float) -> None:
        """Forget all but this share of what is remembered, even in the middle of a question."""
        self.memo.shrink(share)
        self._lines.clear()
        self._having.clear()
        for file in self._decoded:
            file.release()
        gc.collect()  # Symbols refer to each other.
        self.memo.weight += sum(file.trim() for file in self._decoded)
        self._decoded = {file for file in self._decoded if file.has_symbols_in_use}
        # A file that anything still refers to must stay the one object for its content.
        held = weakref.WeakValueDictionary(self._files)
        self._files.clear()
        self._files.update(held)
        self.memo.weight += _BYTES_PER_FILE * len(self._files)

    @contextmanager
    def visiting(
        self, tree: Tree, files: Collection[SourceFile] = (), also_changed: Collection[str] = ()
    ) -> Iterator[None]:
        """Answer for another tree, and forget nothing of this one. `files` keep their symbols."""
        own = self.tree, self._lines, self._having
        opened = {tree.sources[file.path]: file for file in files}
        changed = self.tree.differences(tree).union(also_changed)
        for blob, file in opened.items():
            if self._files.get(blob) is not file:
                changed.update([blob.path], holders_of(keys_of(blob)))
        visitors = filter(None, map(tree.sources.get, changed))
        before = {blob: self._files.get(blob) for blob in visitors}
        self.tree, self._lines, self._having = tree, {}, {}
        self._files |= opened
        try:
            with self.memo.apart(changed):
                yield
        finally:
            self.tree, self._lines, self._having = own
            for blob, former in before.items():
                self._files.pop(blob, None)
                if former:
                    self._files[blob] = former

    def _open(self, blob: Blob) -> SourceFile:
        file = self._files.get(blob)
        if file is None:
            file = self._files[blob] = self._new_file(blob)
            self.memo.weight += _BYTES_PER_FILE
        return file

    def _new_file(self, blob: Blob) -> SourceFile:
        return SourceFile(blob.path, blob.digest, blob.packed, self._note_growth)

    def _note_growth(self, file: SourceFile, size: int) -> None:
        self._decoded.add(file)
        self.memo.weight += size
        self.decoded_bytes += size

    def _named(self, ending: str) -> list[str]:
        parts, tail = ending.split("/"), f"/{ending}"
        self.memo.reads.add(NAMED + "/".join(parts[-2:]))
        namesakes = self.tree.by_name.get(parts[-1], ())
        return [path for path in namesakes if path.endswith(tail) or path == ending]
