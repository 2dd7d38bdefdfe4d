"""A tree's files as resolution sees them. Every read is noted, so that answers stay fresh."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from lain_server.languages.decoding import decoded
from lain_server.languages.library import Blob
from lain_server.languages.memo import Memo
from lain_server.languages.reading import MAX_BYTES, TOO_LARGE, Skipped, read_inside
from lain_server.languages.symbols import SourceFile
from lain_server.languages.tree import ANY_KEY, EXISTS, INSIDE, KEY, LISTING, NAMED, Change, Tree

_KEPT_TEXTS = 64


class Project:
    """Paths are relative, with `/`. The root folder is the empty string."""

    def __init__(self, root: Path, tree: Tree | None = None) -> None:
        self.root = root
        self.tree = tree or Tree()
        self.memo = Memo()
        self._files: dict[Blob, SourceFile] = {}
        self._lines: dict[str, list[str]] = {}

    def file(self, path: str) -> SourceFile | None:
        self.memo.reads.add(path)
        blob = self.tree.sources.get(path)
        return self._open(blob) if blob else None

    def exists(self, path: str) -> bool:
        """Whether this is a listed file, source or not."""
        self.memo.reads.add(EXISTS + path)
        return self.tree.has(path)

    def is_folder(self, path: str) -> bool:
        self.memo.reads.add(EXISTS + path)
        return path in self.tree.by_folder

    def files_named(self, ending: str) -> list[str]:
        """Files whose last parts are these, such as `go.mod` or `app/urls.py`, at any depth."""
        return sorted(filter(self.tree.has, self._named(ending)))

    def folders_named(self, ending: str) -> list[str]:
        return sorted(path for path in self._named(ending) if path in self.tree.by_folder)

    def files_in(self, folder: str) -> list[str]:
        """The files directly in a folder."""
        self.memo.reads.add(INSIDE + folder)
        return sorted(filter(self.tree.has, self.tree.by_folder.get(folder, ())))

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
        if not self.tree.has(path):
            raise Skipped("it is ignored or missing")
        content = self.tree.contents.get(path)
        if content is not None and len(content) > limit:
            raise Skipped(TOO_LARGE)
        return read_inside(self.root, path, limit) if content is None else content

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
        self.memo.reads.update(paths)
        return [self._open(sources[path]) for path in sorted(paths)]

    def paths_having(self, key: str) -> Collection[str]:
        """`having`, for a caller that does not depend on what else the files say."""
        self.memo.reads.add(KEY + key)
        return self.tree.library.paths_having(key, self.tree.sources)

    def keys(self, mark: str) -> list[str]:
        self.memo.reads.add(ANY_KEY)
        listed = (blob.packed.keys.split("\n") for blob in self.tree.sources.values())
        return list({key[1:] for keys in listed for key in keys if key[:1] == mark})

    def sources(self) -> Collection[str]:
        self.memo.reads.add(LISTING)
        return self.tree.sources.keys()

    def others(self) -> Collection[str]:
        self.memo.reads.add(LISTING)
        return self.tree.others.keys()

    def update(self, changes: Mapping[str, Change]) -> None:
        self.move_to(self.tree.changed(changes))

    def move_to(self, tree: Tree) -> None:
        if tree is self.tree:
            return
        if not self.memo.is_empty:
            self.memo.invalidate(self.tree.differences(tree))
        self.tree, self._lines = tree, {}
        self._files = {v: f for v, f in self._files.items() if tree.sources.get(v.path) is v}

    @contextmanager
    def visiting(self, tree: Tree, *files: SourceFile) -> Iterator[None]:
        """Answer for another tree, and forget nothing of this one. `files` keep their symbols."""
        own = self.tree, self._lines
        opened = {tree.sources[file.path]: file for file in files}
        changed = self.tree.differences(tree)
        changed.update(b.path for b, file in opened.items() if self._files.get(b) is not file)
        visitors = filter(None, map(tree.sources.get, changed))
        before = {blob: self._files.get(blob) for blob in visitors}
        self.tree, self._lines = tree, {}
        self._files |= opened
        try:
            with self.memo.apart(changed):
                yield
        finally:
            self.tree, self._lines = own
            for blob, file in before.items():
                self._files.pop(blob, None)
                if file:
                    self._files[blob] = file

    def _open(self, blob: Blob) -> SourceFile:
        file = self._files.get(blob)
        if file is None:
            file = self._files[blob] = SourceFile(blob.path, blob.digest, blob.packed)
        return file

    def _named(self, ending: str) -> list[str]:
        parts, tail = ending.split("/"), f"/{ending}"
        self.memo.reads.add(NAMED + "/".join(parts[-2:]))
        namesakes = self.tree.by_name.get(parts[-1], ())
        return [path for path in namesakes if path.endswith(tail) or path == ending]
