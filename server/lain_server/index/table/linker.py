"""Decides when one checkout needs a new table."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import replace

from lain_server.index.snapshot import Snapshot
from lain_server.index.table.shelf import Shelf
from lain_server.languages.tree import Tree
from lain_server.repo.checkout import Checkout

_PATIENCE_SECS = 600
"""How long a worn table is put up with, and how long after a failed build the next one waits."""


class Linker:
    def __init__(
        self,
        checkout: Checkout,
        shelf: Shelf,
        on_built: Callable[[], object],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._checkout, self._shelf, self._clock = checkout, shelf, clock
        self._on_built = on_built
        self._thread: threading.Thread | None = None
        self._seen: Tree | None = None
        self._is_large = self._is_built = self._is_closed = False
        self._worn_since, self._failed_at = math.inf, -math.inf
        self._done = 0
        self._is_awaited = False

    @property
    def linked(self) -> int | None:
        """How far the table is, while the checkout has none that it can use."""
        return self._done if self._is_awaited else None

    def covered(self, snapshot: Snapshot) -> Snapshot:
        """With the best table at hand. Starts on a better one when that is due."""
        coverage, now, is_built = snapshot.coverage, self._clock(), self._is_built
        if coverage and coverage.table.is_damaged:
            coverage = self._seen = None
        is_new, self._seen = snapshot.tree is not self._seen, snapshot.tree
        if is_new and not coverage:
            self._is_large = self._shelf.is_worth_a_table(snapshot.tree)
        if is_built or (is_new and self._is_large and not coverage and not self._thread):
            coverage = self._shelf.coverage(self._checkout, snapshot.tree) or coverage
        is_lacking = coverage.is_worn if coverage else self._is_large
        if is_built:
            self._thread, self._is_built = None, False
            self._worn_since, self._failed_at = math.inf, now if is_lacking else -math.inf
        self._worn_since = min(self._worn_since, now) if is_lacking else math.inf
        due = self._worn_since + _PATIENCE_SECS if coverage else self._worn_since
        if not self._thread and now >= max(due, self._failed_at + _PATIENCE_SECS):
            self._done = 0
            self._thread = threading.Thread(
                target=self._build, args=(snapshot.tree,), name="lain-links", daemon=True
            )
            self._thread.start()
        self._is_awaited = bool(self._thread) and not coverage
        return snapshot if coverage is snapshot.coverage else replace(snapshot, coverage=coverage)

    def close(self) -> None:
        self._is_closed = True

    def join(self, seconds: float) -> None:
        if thread := self._thread:
            thread.join(seconds)

    def _build(self, tree: Tree) -> None:
        def goes_on(done: int) -> bool:
            self._done = done
            return not self._is_closed

        try:
            self._shelf.build(self._checkout, lambda: self._seen or tree, goes_on)
        finally:
            self._is_built = True
            self._on_built()
