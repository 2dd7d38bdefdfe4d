"""Gets files' facts: from the cache when it has them, else from a worker."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from lain_server.index.cache import FactCache
from lain_server.index.workers import Worker
from lain_server.languages.extraction import digest_of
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
        self._one_bulk_load = threading.Lock()

    def parse(self, path: str, source: bytes) -> SourceFile:
        if len(source) > MAX_BYTES:
            return SourceFile(path, digest_of(source), skipped(TOO_LARGE))
        return self._facts({path: source}, self._prompt)[0]

    def warm_up(self, path: str) -> None:
        """Load this file's grammar ahead of the first edit."""
        self._prompt.extract(path, b"")

    def load(
        self, root: Path, paths: Sequence[str], deliver: Callable[[list[SourceFile]], bool]
    ) -> None:
        """Hands over files in batches, from several threads, until `deliver` returns False."""
        if len(paths) <= _BATCH:
            deliver(self._read(root, paths, self._prompt))
            return
        batches = deque(paths[at : at + _BATCH] for at in range(0, len(paths), _BATCH))

        def work() -> None:
            with closing(Worker(_NICENESS)) as worker:
                for batch in _taking(batches):
                    if not deliver(self._read(root, batch, worker)):
                        return

        count = min(_cores(), _MAX_WORKERS, 1 + len(batches) // 4)
        with self._one_bulk_load, ThreadPoolExecutor(count, "lain-parse") as threads:
            for job in [threads.submit(work) for _ in range(count)]:
                job.result()

    def rest(self) -> None:
        """End the waiting worker. The next file starts another."""
        idle, self._prompt = self._prompt, Worker()
        idle.close()

    def close(self) -> None:
        self._prompt.close()
        self._cache.close()

    def _read(self, root: Path, paths: Sequence[str], worker: Worker) -> list[SourceFile]:
        sources, unread = {}, []
        for path in paths:
            try:
                sources[path] = read_inside(root, path)
            except Skipped as reason:
                unread.append(SourceFile(path, "", skipped(str(reason))))
        return unread + self._facts(sources, worker)

    def _facts(self, sources: dict[str, bytes], worker: Worker) -> list[SourceFile]:
        digests = {path: digest_of(source) for path, source in sources.items()}
        keys = {path: f"{digest}.{extension_of(path)}" for path, digest in digests.items()}
        known = self._cache.get(list(keys.values()))
        missing = {key: path for path, key in keys.items() if key not in known}
        fresh = {key: worker.extract(path, sources[path]) for key, path in missing.items()}
        # A skip may have a passing cause, such as a worker that ran out of memory.
        if lasting := {key: packed for key, packed in fresh.items() if not packed.skipped}:
            self._cache.put(lasting)
        known |= fresh
        return [SourceFile(path, digests[path], known[key]) for path, key in keys.items()]


def _taking(batches: deque[Sequence[str]]) -> Iterator[Sequence[str]]:
    while True:
        try:
            yield batches.popleft()
        except IndexError:
            return


def _cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
