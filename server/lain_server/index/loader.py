"""Gets files' facts: from the cache when it has them, else from a worker."""

import os
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from pathlib import Path

from lain_server.index.cache import FactCache
from lain_server.index.watching import stamp_of
from lain_server.index.workers import TOO_SLOW, Worker
from lain_server.languages.extraction import digest_of
from lain_server.languages.library import Library
from lain_server.languages.reading import MAX_BYTES, TOO_LARGE, Skipped, read_inside
from lain_server.languages.registry import extension_of
from lain_server.languages.symbols import SourceFile, skipped

_BATCH = 16
_MAX_WORKERS = 4
_NICENESS = 5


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
        return self._facts({path: source}, self._prompt)[0]

    def warm_up(self, path: str) -> None:
        """Load this file's grammar ahead of the first edit."""
        self._prompt.extract(path, b"")

    def load(
        self, root: Path, paths: Sequence[str], library: Library
    ) -> Generator[list[SourceFile], None, None]:
        """The files, in batches that come in any order."""
        if len(paths) <= _BATCH:
            yield self._read(root, paths, library, self._prompt)
            return
        paths = _largest_first(root, paths) if library.is_empty else paths
        # Few batches are queued at a time, so that a huge checkout does not hold up a small one.
        queued: set[Future[list[SourceFile]]] = set()
        self._loading.append(root)
        try:
            for start in range(0, len(paths), _BATCH):
                queued.add(
                    self._threads.submit(self._bulk, root, paths[start : start + _BATCH], library)
                )
                if len(queued) > 3 * len(self._workers):
                    done, queued = wait(queued, return_when=FIRST_COMPLETED)
                    yield from (batch.result() for batch in done)
            yield from (batch.result() for batch in as_completed(queued))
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

    def _bulk(self, root: Path, paths: Sequence[str], library: Library) -> list[SourceFile]:
        worker = self._idle.pop()
        try:
            return self._read(root, paths, library, worker)
        finally:
            self._idle.append(worker)

    def _read(
        self, root: Path, paths: Sequence[str], library: Library, worker: Worker
    ) -> list[SourceFile]:
        sources, done = {}, []
        for path in paths:
            try:
                source = read_inside(root, path)
                if blob := library.known(path, digest_of(source)):
                    done.append(SourceFile(path, blob.digest, blob.packed))
                else:
                    sources[path] = source
            except Skipped as reason:
                done.append(SourceFile(path, _version_of_unread(root, path), skipped(str(reason))))
        return done + (self._facts(sources, worker) if sources else [])

    def _facts(self, sources: dict[str, bytes], worker: Worker) -> list[SourceFile]:
        digests = {path: digest_of(source) for path, source in sources.items()}
        keys = {path: f"{digest}.{extension_of(path)}" for path, digest in digests.items()}
        known = self._cache.get(list(keys.values()))
        missing = {key: path for path, key in keys.items() if key not in known}
        parsed = worker.extract_all([(path, sources[path]) for path in missing.values()])
        fresh = dict(zip(missing, parsed, strict=True))
        # Other skips may have a passing cause, such as a worker that ran out of memory.
        if lasting := {
            key: packed for key, packed in fresh.items() if packed.skipped in ("", TOO_SLOW)
        }:
            self._cache.put(lasting)
        known |= fresh
        return [SourceFile(path, digests[path], known[key]) for path, key in keys.items()]


def _largest_first(root: Path, paths: Sequence[str]) -> list[str]:
    """So that no worker is left alone with a large file at the end."""

    def size(path: str) -> int:
        try:
            return os.lstat(f"{root}/{path}").st_size
        except OSError:
            return 0

    ordered = sorted(paths, key=size, reverse=True)
    # Dealt out like cards, because one batch of the very largest would take longer than the rest.
    hands = max(len(ordered) // _BATCH // 2, 1)
    large, small = ordered[: hands * _BATCH], ordered[hands * _BATCH :]
    return [path for hand in range(hands) for path in large[hand::hands]] + small


def _version_of_unread(root: Path, path: str) -> str:
    try:
        return digest_of(repr(stamp_of(os.lstat(f"{root}/{path}"))).encode())
    except OSError:
        return ""


def _cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
