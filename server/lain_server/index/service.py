"""Keeps one graph for each attached checkout, as fresh as its files."""

import logging
import os
import threading
import weakref
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from lain_server.index.graph import Graph
from lain_server.index.loader import Loader
from lain_server.index.tracker import Tracker, best_watcher
from lain_server.index.watching import Watcher
from lain_server.languages.library import Blob, Library
from lain_server.languages.memo import Interrupted
from lain_server.languages.registry import extension_of, is_read
from lain_server.languages.symbols import SourceFile
from lain_server.languages.tree import Tree
from lain_server.repo.checkout import Checkout

_GRACE_SECONDS = 0.5
"""Once a checkout is indexed, even the most hurried caller waits this long for its last edit."""
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Progress:
    state: Literal["indexing", "ready"]
    files: int
    done: int


class CheckoutIndex:
    """Changes are taken up when a question comes, so an idle checkout costs no time."""

    def __init__(
        self,
        checkout: Checkout,
        home: Path,
        loader: Loader,
        watcher: Callable[[Path], Watcher],
        library: Library,
    ) -> None:
        self._root = checkout.root
        self._loader = loader
        self._tracker = Tracker(checkout, watcher)
        self._graph = Graph(checkout, home, loader.parse, Tree(library))
        self._graph_lock = threading.RLock()
        self._waiters: set[int] = set()
        self._turns = threading.Condition()
        self._asked, self._served = 1, 0
        self._closed = self._failed = False
        self._progress = Progress("indexing", 0, 0)
        self._links: set[str] = set()
        self._thread = threading.Thread(target=self._serve, name="lain-index", daemon=True)
        self._thread.start()

    def progress(self) -> Progress:
        """Never waits. It does start on any changes, so that asking again tells of them."""
        with self._turns:
            if not self._closed and self._served == self._asked and not self._tracker.is_quiet():
                self._asked += 1
                self._turns.notify_all()
        return self._progress

    @contextmanager
    def graph(self, wait: float) -> Iterator[Graph]:
        """The graph, for this caller alone, with every write that finished before the call.

        After `wait` seconds of indexing it is given as it stands, and is not `complete`.
        """
        with self._waiting():
            caught_up = self._catch_up(wait)
            self._graph_lock.acquire()
        try:
            gaps = [self._tracker.problem] if self._tracker.problem else []
            if self._failed or self._closed:
                gaps.append("Indexing stopped early, so files may be missing or out of date.")
            elif not caught_up:
                progress = self._progress
                gaps.append(
                    f"Still indexing ({progress.done} of {progress.files} files), "
                    "so dependents may be missing."
                )
            self._graph.gaps = gaps
            self._graph.complete = caught_up and not self._failed and not self._closed
            yield self._graph
        finally:
            self._graph_lock.release()

    def study(self, question: Callable[[Graph], object]) -> bool:
        """Ask only so that the graph remembers. False if it had to stop for another caller."""
        if not self._catch_up(0) or not self._graph_lock.acquire(blocking=False):
            return False
        memo = self._graph.project.memo
        memo.give_way = lambda: bool(self._waiters) or self._asked > self._served or self._closed
        try:
            question(self._graph)
        except Interrupted:
            return False
        finally:
            memo.give_way = None
            self._graph_lock.release()
        return True

    @property
    def _sources(self) -> Mapping[str, Blob]:
        return self._graph.project.tree.sources

    @property
    def version(self) -> int:
        return self._graph.version

    def changed_since(self, version: int) -> set[str] | None:
        """Never waits, so it is also None while a write has yet to be taken up."""
        with self._turns:
            is_sure = self._is_current() and not self._failed and not self._closed
            return self._graph.changed_since(version) if is_sure else None

    def close(self) -> None:
        with self._turns:
            self._closed = True
            self._turns.notify_all()

    def join(self) -> None:
        self._thread.join(timeout=5)

    @contextmanager
    def _waiting(self) -> Iterator[None]:
        self._waiters.add(threading.get_ident())
        try:
            yield
        finally:
            self._waiters.discard(threading.get_ident())

    def _is_current(self) -> bool:
        return self._served == self._asked and self._tracker.is_quiet()

    def _catch_up(self, wait: float) -> bool:
        with self._turns:
            if self._closed or self._is_current():
                return True
            turn = self._asked = self._asked + 1
            self._turns.notify_all()
            patience = max(wait, _GRACE_SECONDS) if self._served else wait
            return self._turns.wait_for(lambda: self._served >= turn or self._closed, patience)

    def _serve(self) -> None:
        with closing(self._tracker):
            while turn := self._next_turn():
                try:
                    self._refresh()
                    self._failed = False
                except Exception:
                    if not self._closed:
                        _log.exception("Indexing %s failed", self._root)
                    self._tracker.forget()
                    self._failed = True
                with self._turns:
                    self._progress = Progress("ready", len(self._sources), len(self._sources))
                    is_first, self._served = not self._served, turn
                    self._turns.notify_all()
                if is_first and self._sources:
                    commonest = Counter(map(extension_of, self._sources)).most_common(1)[0][0]
                    threading.Thread(
                        target=self._loader.warm_up, args=(f".{commonest}",), daemon=True
                    ).start()

    def _next_turn(self) -> int:
        with self._turns:
            self._turns.wait_for(lambda: self._asked > self._served or self._closed)
            return 0 if self._closed else self._asked

    def _refresh(self) -> None:
        changes: dict[str, SourceFile | bool] = dict(self._tracker.changes())
        if not changes:
            return
        # No event tells of a link when its target changes.
        self._links -= changes.keys()
        paths = [path for path, counts in changes.items() if counts and is_read(self._root, path)]
        for path in paths:
            del changes[path]
        paths += self._links
        self._links = {path for path in paths if os.path.islink(f"{self._root}/{path}")}
        total = len(self._sources) + sum(path not in self._sources for path in paths)
        waiting = len(paths)
        with closing(self._loader.load(self._root, paths)) as batches:
            for files in batches:
                if self._closed:
                    return
                if waiting := waiting - len(files):
                    self._progress = Progress("indexing", total, total - waiting)
                fresh = {file.path: file for file in files if self._differs(file)}
                if self._served:
                    changes.update(fresh)
                else:  # there is no earlier snapshot to show in the meantime
                    self._apply(fresh)
        self._apply(changes)

    def _differs(self, new: SourceFile) -> bool:
        old = self._sources.get(new.path)
        return old is None or (old.digest, old.packed.skipped) != (new.digest, new.packed.skipped)

    def _apply(self, changes: Mapping[str, SourceFile | bool]) -> None:
        if not changes:
            return
        with self._graph_lock:
            self._graph.project.update(changes)
            self._graph.journal.record(changes)


class Indexes:
    def __init__(self, home: Path, watcher: Callable[[Path], Watcher] = best_watcher) -> None:
        self._home = home
        self._watcher = watcher
        self._loader = Loader(home)
        self._lock = threading.Lock()
        self._attached: dict[Path, CheckoutIndex] = {}
        self._libraries = weakref.WeakValueDictionary[Path, Library]()

    def attach(self, checkout: Checkout) -> CheckoutIndex:
        """Returns at once, and indexes in the background."""
        with self._lock:
            if checkout.root not in self._attached:
                library = self._libraries.setdefault(checkout.common_dir, Library())
                index = CheckoutIndex(checkout, self._home, self._loader, self._watcher, library)
                self._attached[checkout.root] = index
            return self._attached[checkout.root]

    def detach(self, root: Path) -> None:
        with self._lock:
            if index := self._attached.pop(root, None):
                index.close()
            if not self._attached:
                self._loader.rest()

    def close(self) -> None:
        with self._lock:
            indexes, self._attached = list(self._attached.values()), {}
        for index in indexes:
            index.close()
        self._loader.close()
        for index in indexes:
            index.join()
