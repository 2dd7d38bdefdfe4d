"""Keeps a snapshot of each attached checkout, as fresh as its files."""

import logging
import os
import threading
import time
import weakref
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from lain_server.index.graph import Graph
from lain_server.index.lanes import Lanes, Road, Terms
from lain_server.index.loader import Loader
from lain_server.index.snapshot import Snapshot
from lain_server.index.table.linker import Linker
from lain_server.index.table.shelf import MIN_FILES, Shelf
from lain_server.index.tracker import Tracker, best_watcher
from lain_server.index.watching import Watcher
from lain_server.languages.library import Library
from lain_server.languages.memo import Interrupted
from lain_server.languages.registry import extension_of, is_read
from lain_server.languages.symbols import SourceFile
from lain_server.languages.tree import Change, Tree
from lain_server.repo.checkout import Checkout

_GRACE_SECONDS = 0.5
"""Once a checkout is indexed, even the most hurried caller waits this long for its last edit."""
_SHOWN_EVERY_SECS = 0.5
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Progress:
    state: Literal["indexing", "ready"]
    files: int
    done: int
    linked: int | None = None
    """While a large checkout waits for its link table: how many files that has. Answers are
    complete meanwhile, but slow."""


@dataclass(frozen=True)
class _Shared:
    """What all checkouts have in common."""

    home: Path
    watcher: Callable[[Checkout], Watcher]
    loader: Loader
    shelf: Shelf
    road: Road


class CheckoutIndex:
    """Changes are taken up when a question comes, so an idle checkout costs no time."""

    def __init__(self, checkout: Checkout, shared: _Shared, library: Library) -> None:
        self._root = checkout.root
        self._loader, self._road = shared.loader, shared.road
        self._tracker = Tracker(checkout, shared.watcher)
        self._snapshot = Snapshot(Tree(library))
        self._lanes = Lanes(shared.road, lambda: Graph(checkout, shared.home, shared.loader.parse))
        self._linker = Linker(checkout, shared.shelf, self._wake)
        self._waiters: set[int] = set()
        self._arrivals = 0
        self._turns = threading.Condition()
        self._asked, self._served = 1, 0
        self._closed = self._failed = False
        self._progress = Progress("indexing", 0, 0)
        self._symlinks: set[str] = set()
        self.is_under_way = threading.Event()
        """Set once the files are listed, and a worker has the first that need parsing."""
        self._thread = threading.Thread(target=self._serve, name="lain-index", daemon=True)
        self._thread.start()

    def progress(self) -> Progress:
        """Never waits. It does start on any changes, so that asking again tells of them."""
        with self._turns:
            if not self._closed and self._served == self._asked and not self._tracker.is_quiet():
                self._wake()
        linked = self._linker.linked
        return self._progress if linked is None else replace(self._progress, linked=linked)

    @property
    def is_loading(self) -> bool:
        return self._progress.state == "indexing"

    @contextmanager
    def graph(self, wait: float, terms: Terms | None = None) -> Iterator[Graph]:
        """A graph, for this caller alone, with every write that finished before the call.

        After `wait` seconds of indexing it is given as it stands, and is not `complete`.
        """
        terms = terms or Terms()
        hurry = self._road.hurry(terms.hook_seconds) if terms.urgent else nullcontext()
        with self._waiting(), hurry:
            caught_up = self._catch_up(wait)
            with self._lanes.taken(terms) as graph:
                graph.move_to(self._snapshot)
                graph.gaps = self._gaps(caught_up)
                graph.complete = caught_up and not self._failed and not self._closed
                yield graph

    def study(self, question: Callable[[Graph], object]) -> bool:
        """Ask only so that hooks find the answer remembered. False if it gave way to a question."""
        arrivals = self._arrivals
        terms = Terms(urgent=True, is_dropped=lambda: self._arrivals != arrivals or self._closed)
        if self._waiters or not self._catch_up(0):
            return False
        try:
            with self._lanes.taken(terms) as graph:
                graph.move_to(self._snapshot)
                question(graph)
        except Interrupted:
            return False
        return True

    @property
    def version(self) -> int:
        return self._snapshot.journal.version

    def changed_since(self, version: int) -> set[str] | None:
        """Never waits, so it is also None while a write has yet to be taken up."""
        with self._turns:
            is_sure = self._is_current() and not self._failed and not self._closed
            return self._snapshot.journal.since(version) if is_sure else None

    def written_since(self, version: int) -> set[str] | None:
        """`changed_since`, with the writes that are yet to be taken up, if those are known."""
        with self._turns:
            if self._served != self._asked or self._failed or self._closed:
                return None
            taken, waiting = self._snapshot.journal.since(version), self._tracker.peek()
            if taken is None or waiting is None:
                return None
            return taken | waiting | (self._symlinks if waiting else set())

    def close(self) -> None:
        self._linker.close()
        with self._turns:
            self._closed = True
            self._turns.notify_all()

    def join(self) -> None:
        self._thread.join(timeout=5)
        self._linker.join(5)

    @contextmanager
    def _waiting(self) -> Iterator[None]:
        self._waiters.add(threading.get_ident())
        self._arrivals += 1
        try:
            yield
        finally:
            self._waiters.discard(threading.get_ident())

    def _gaps(self, caught_up: bool) -> list[str]:
        gaps = [self._tracker.problem] if self._tracker.problem else []
        if self._failed or self._closed:
            gaps.append("Indexing stopped early, so files may be missing or out of date.")
        elif not caught_up:
            done, files = self._progress.done, self._progress.files
            gaps.append(f"Still indexing ({done} of {files} files), so dependents may be missing.")
        return gaps

    def _is_current(self) -> bool:
        return self._served == self._asked and self._tracker.is_quiet()

    def _wake(self) -> int:
        with self._turns:
            self._asked += 1
            self._turns.notify_all()
            return self._asked

    def _catch_up(self, wait: float) -> bool:
        with self._turns:
            if self._closed or self._is_current():
                return True
            turn = self._wake()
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
                self.is_under_way.set()
                sources = self._snapshot.tree.sources
                with self._turns:
                    self._progress = Progress("ready", len(sources), len(sources))
                    is_first, self._served = not self._served, turn
                    self._turns.notify_all()
                if is_first and sources:
                    commonest = Counter(map(extension_of, sources)).most_common(1)[0][0]
                    threading.Thread(
                        target=self._loader.warm_up, args=(f".{commonest}",), daemon=True
                    ).start()

    def _next_turn(self) -> int:
        with self._turns:
            self._turns.wait_for(lambda: self._asked > self._served or self._closed)
            return 0 if self._closed else self._asked

    def _refresh(self) -> None:
        changes: dict[str, Change] = dict(self._tracker.changes())
        if changes:
            self._load(changes)
        if not self._closed:
            snapshot = self._snapshot.after(self._root, changes) if changes else self._snapshot
            self._snapshot = self._linker.covered(snapshot)

    def _load(self, changes: dict[str, Change]) -> None:
        """Puts each source file's facts in its place, or takes it out if it is as it was."""
        # No event tells of a link when its target changes.
        self._symlinks -= changes.keys()
        paths = [path for path, counts in changes.items() if counts and is_read(self._root, path)]
        for path in paths:
            del changes[path]
        paths += self._symlinks
        self._symlinks = {path for path in paths if os.path.islink(f"{self._root}/{path}")}
        tree, waiting, shown = self._snapshot.tree, len(paths), time.monotonic()
        total = len(tree.sources) + sum(path not in tree.sources for path in paths)
        with closing(self._loader.load(self._root, paths, tree.library)) as batches:
            for files in batches:
                self.is_under_way.set()
                if self._closed:
                    return
                if waiting := waiting - len(files):
                    self._progress = Progress("indexing", total, total - waiting)
                fresh = (file for file in files if _differs(tree, file))
                changes.update({file.path: tree.library.blob_of(file) for file in fresh})
                # The first time, there is no earlier snapshot to show in the meantime.
                if not self._served and time.monotonic() > shown + _SHOWN_EVERY_SECS:
                    self._snapshot = self._snapshot.after(self._root, changes)
                    changes.clear()
                    shown = time.monotonic()


def _differs(tree: Tree, new: SourceFile) -> bool:
    old = tree.sources.get(new.path)
    return old is None or (old.digest, old.packed.skipped) != (new.digest, new.packed.skipped)


class Indexes:
    def __init__(
        self,
        home: Path,
        watcher: Callable[[Checkout], Watcher] = best_watcher,
        table_from: int = MIN_FILES,
    ) -> None:
        """A checkout of `table_from` source files gets a link table."""
        self.road = Road()
        self._shared = _Shared(home, watcher, Loader(home), Shelf(home, table_from), self.road)
        self._lock = threading.Lock()
        self._attached: dict[Path, CheckoutIndex] = {}
        self._libraries = weakref.WeakValueDictionary[Path, Library]()

    def attach(self, checkout: Checkout) -> CheckoutIndex:
        """Returns at once, and indexes in the background."""
        with self._lock:
            if checkout.root not in self._attached:
                library = self._libraries.setdefault(checkout.common_dir, Library())
                self._attached[checkout.root] = CheckoutIndex(checkout, self._shared, library)
            return self._attached[checkout.root]

    def detach(self, root: Path) -> None:
        with self._lock:
            if index := self._attached.pop(root, None):
                index.close()
            if not self._attached:
                self._shared.loader.rest()

    def close(self) -> None:
        with self._lock:
            indexes, self._attached = list(self._attached.values()), {}
        for index in indexes:
            index.close()
        self._shared.loader.close()
        for index in indexes:
            index.join()
