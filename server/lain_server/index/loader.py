"""Gets files' facts: from another worktree or the cache when they have them, else from a worker."""

import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from pathlib import Path
from typing import NamedTuple

from lain_server.index.cache import FactCache
from lain_server.index.watching import stamp_of
from lain_server.index.workers import TOO_SLOW, Worker
from lain_server.languages.extraction import digest_of
from lain_server.languages.library import Library
from lain_server.languages.reading import MAX_BYTES, TOO_LARGE, BatchReader, Skipped
from lain_server.languages.registry import extension_of
from lain_server.languages.symbols import Packed, SourceFile, skipped

_FEW_FILES = 16
_BATCH_FILES, _BATCH_BYTES = 64, 64 * 1024
_LARGE_BYTES = 32 * 1024
_MAX_WORKERS = 4
_NICENESS = 5


class _Unparsed(NamedTuple):
    path: str
    digest: str
    source: bytes

    @property
    def key(self) -> str:
        return f"{self.digest}.{extension_of(self.path)}"


_Parsed = tuple[list[_Unparsed], dict[str, Packed]]
"""Files, and their facts by key."""


class Loader:
    def __init__(self, home: Path) -> None:
        self._cache = FactCache(home)
        self._prompt = Worker()
        """Kept running, so that an edit is parsed without waiting for a process to start."""
        self._workers = [Worker(_NICENESS) for _ in range(min(_cores(), _MAX_WORKERS))]
        self._idle = list(self._workers)
        self._threads = ThreadPoolExecutor(len(self._workers), "lain-parse")
        self._loading: list[Path] = []

    def parse(self, path: str, source: bytes) -> SourceFile:
        if len(source) > MAX_BYTES:
            return SourceFile(path, digest_of(source), skipped(TOO_LARGE))
        done, missing = self._cached([_Unparsed(path, digest_of(source), source)])
        return (done or self._kept(_parsed(missing, self._prompt)))[0]

    def warm_up(self, path: str) -> None:
        """Load this file's grammar ahead of the first edit."""
        self._prompt.extract(path, b"")

    def load(
        self, root: Path, paths: Sequence[str], library: Library
    ) -> Generator[list[SourceFile], None, None]:
        """The files, in batches that come in any order."""
        if len(paths) <= _FEW_FILES:
            for done, missing in self._batches(root, paths, library):
                yield done + (self._kept(_parsed(missing, self._prompt)) if missing else [])
            return
        paths = _large_first(root, paths) if library.is_empty else sorted(paths)
        # This thread does all but the parsing, so that a worker never waits for its next batch.
        # Few are queued at a time, so that a huge checkout does not hold up a small one.
        queued: set[Future[_Parsed]] = set()
        self._loading.append(root)
        try:
            for done, missing in self._batches(root, paths, library):
                if missing:
                    queued.add(self._threads.submit(self._bulk, missing))
                if len(queued) > 4 * len(self._workers):
                    ended, queued = wait(queued, return_when=FIRST_COMPLETED)
                    done += [file for batch in ended for file in self._kept(batch.result())]
                yield done
            yield from (self._kept(batch.result()) for batch in as_completed(queued))
        finally:
            wait([batch for batch in queued if not batch.cancel()])
            self._loading.remove(root)
            for worker in () if self._loading else self._workers:
                worker.rest()

    def rest(self) -> None:
        """End the waiting worker. The next file starts another."""
        self._prompt.rest()

    def close(self) -> None:
        for worker in (self._prompt, *self._workers):
            worker.close()
        self._threads.shutdown()
        self._cache.close()

    def _bulk(self, files: list[_Unparsed]) -> _Parsed:
        worker = self._idle.pop()
        try:
            return _parsed(files, worker)
        finally:
            self._idle.append(worker)

    def _batches(
        self, root: Path, paths: Sequence[str], library: Library
    ) -> Iterator[tuple[list[SourceFile], list[_Unparsed]]]:
        """The files whose facts are at hand, and the others."""
        pending, left = iter(paths), len(paths)
        while left:
            done, unknown = _read_batch(root, pending, library)
            left -= len(done) + len(unknown)
            cached, missing = self._cached(unknown) if unknown else ([], [])
            yield done + cached, missing

    def _cached(self, files: list[_Unparsed]) -> tuple[list[SourceFile], list[_Unparsed]]:
        known = self._cache.get([each.key for each in files])
        done = [SourceFile(e.path, e.digest, known[e.key]) for e in files if e.key in known]
        return done, [each for each in files if each.key not in known]

    def _kept(self, parsed: _Parsed) -> list[SourceFile]:
        files, facts = parsed
        # Other skips may have a passing cause, such as a worker that ran out of memory.
        if lasting := {key: each for key, each in facts.items() if each.skipped in ("", TOO_SLOW)}:
            self._cache.put(lasting)
        return [SourceFile(each.path, each.digest, facts[each.key]) for each in files]


def _read_batch(
    root: Path, paths: Iterable[str], library: Library
) -> tuple[list[SourceFile], list[_Unparsed]]:
    """Takes paths until a batch is full. First come the files that need no facts found."""
    done, unknown, size, reader = [], [], 0, BatchReader(root)
    for path in paths:
        try:
            source = reader.read(path)
            if blob := library.known(path, digest := digest_of(source)):
                done.append(SourceFile(path, digest, blob.packed))
            else:
                unknown.append(_Unparsed(path, digest, source))
                size += len(source)
        except Skipped as reason:
            done.append(SourceFile(path, _version_of_unread(root, path), skipped(str(reason))))
        if size >= _BATCH_BYTES or len(done) + len(unknown) >= _BATCH_FILES:
            break
    return done, unknown


def _parsed(files: list[_Unparsed], worker: Worker) -> _Parsed:
    distinct = {each.key: (each.path, each.source) for each in files}
    return files, dict(zip(distinct, worker.extract_all([*distinct.values()]), strict=True))


def _large_first(root: Path, paths: Sequence[str]) -> list[str]:
    """So that no worker is left alone with a large file at the end. The rest go by folder."""

    def rank(path: str) -> tuple[int, str]:
        try:
            return -(os.lstat(f"{root}/{path}").st_size // _LARGE_BYTES), path
        except OSError:
            return 0, path

    return sorted(paths, key=rank)


def _version_of_unread(root: Path, path: str) -> str:
    try:
        return digest_of(repr(stamp_of(os.lstat(f"{root}/{path}"))).encode())
    except OSError:
        return ""


def _cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
