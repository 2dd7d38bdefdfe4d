"""A cache whose entries lapse when anything that they read has changed."""

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")

_WINDOW = 128
"""An entry that is not used during this many changes is dropped."""
_MAX_ENTRIES = 150_000
_MAX_DEPTH = 48
_NO_CYCLE = sys.maxsize


class Interrupted(BaseException):
    """Ends a computation that gave way. Handlers of ordinary faults must let it pass."""


class _Entry(msgspec.Struct):
    value: Any
    reads: tuple[str, ...]
    generation: int
    cycle_head: int = _NO_CYCLE


class Memo:
    def __init__(self) -> None:
        self.reads: set[str] = set()
        """What the innermost running computation has read."""
        self.give_way: Callable[[], bool] | None = None
        """Asked before each step. The steps that were finished are kept."""
        self._entries: dict[Hashable, _Entry] = {}
        self._outer: list[tuple[dict[Hashable, _Entry], set[str]]] = []
        """The entries of the trees that were left for a while, each with what then changed."""
        self._generation = 0
        self._changes: dict[int, set[str]] = {}
        self._changed_after: dict[int, set[str]] = {}
        self._running: dict[Hashable, int] = {}
        self._cycle_head = _NO_CYCLE
        # A result inside a cycle lacks what the cycle's head adds, so it lasts only as long.
        self._provisional: dict[Hashable, _Entry] = {}

    def get(self, key: Hashable, compute: Callable[[], T], on_cycle: Any = ()) -> T:
        """`on_cycle` is the answer when `key` is needed to compute itself."""
        entry = self._entries.get(key)
        if entry is None and self._outer:
            entry = self._inherited(key)
        if entry is None or (entry.generation != self._generation and not self._renew(entry)):
            depth = self._running.get(key)
            if depth is not None or len(self._running) > _MAX_DEPTH:
                entry = _Entry(on_cycle, (), 0, _NO_CYCLE if depth is None else depth)
            else:
                entry = self._provisional.get(key) or self._compute(key, compute)
            self._cycle_head = min(self._cycle_head, entry.cycle_head)
        self.reads.update(entry.reads)
        value: T = entry.value
        return value

    @property
    def is_empty(self) -> bool:
        return not (self._entries or self._running)

    @property
    def is_apart(self) -> bool:
        return bool(self._outer)

    def invalidate(self, changed: Iterable[str]) -> None:
        self._generation += 1
        self._changes[self._generation] = set(changed)
        self._changed_after.clear()
        if not self._running:
            self.reads = set()
        if len(self._changes) >= 2 * _WINDOW:
            oldest = self._generation - _WINDOW
            self._changes = {when: keys for when, keys in self._changes.items() if when > oldest}
            self._entries = {k: e for k, e in self._entries.items() if e.generation >= oldest}

    @contextmanager
    def apart(self, changed: set[str]) -> Iterator[None]:
        """Work as if these had changed. What read none of them is shared, in both directions."""
        own = self._entries, self._running, self._provisional, self._cycle_head
        self._outer.append((self._entries, changed))
        self._entries, self._running, self._provisional, self._cycle_head = {}, {}, {}, _NO_CYCLE
        try:
            yield
        finally:
            found = self._entries
            self._entries, self._running, self._provisional, self._cycle_head = own
            self._outer.pop()
            self._entries.update(
                (key, entry) for key, entry in found.items() if changed.isdisjoint(entry.reads)
            )

    def _inherited(self, key: Hashable) -> _Entry | None:
        for level, (entries, _) in reversed(list(enumerate(self._outer))):
            entry = entries.get(key)
            if entry and all(changed.isdisjoint(entry.reads) for _, changed in self._outer[level:]):
                self._entries[key] = entry
                return entry
        return None

    def _compute(self, key: Hashable, compute: Callable[[], object]) -> _Entry:
        if self.give_way and self.give_way():
            raise Interrupted
        outer_reads, outer_head, generation = self.reads, self._cycle_head, self._generation
        self.reads, self._cycle_head = set(), _NO_CYCLE
        self._running[key] = depth = len(self._running)
        try:
            entry = _Entry(compute(), tuple(self.reads), generation)
            if self._cycle_head < depth:
                entry.cycle_head = self._cycle_head
                self._provisional[key] = entry
                return entry
            if len(self._entries) > _MAX_ENTRIES:
                self._entries.clear()
            self._entries[key] = entry
            return entry
        finally:
            del self._running[key]
            if self._provisional and (self._cycle_head == depth or not depth):
                self._provisional = {
                    k: e for k, e in self._provisional.items() if e.cycle_head < depth
                }
            self.reads, self._cycle_head = outer_reads, outer_head

    def _renew(self, entry: _Entry) -> bool:
        changed = self._changed_after.get(entry.generation)
        if changed is None:
            later = (keys for when, keys in self._changes.items() if when > entry.generation)
            changed = self._changed_after[entry.generation] = set().union(*later)
        if not changed.isdisjoint(entry.reads):
            return False
        entry.generation = self._generation
        return True
