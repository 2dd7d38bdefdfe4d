"""A cache whose entries lapse when anything that they read has changed."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")

_WINDOW = 128
"""An entry that is not used during this many changes is dropped."""
_MAX_DEPTH = 48
_MAX_PREFERRED = 64
_MAX_LOOSE_READS = 24
_BYTES_PER_BUNDLE, _BYTES_PER_TEXT = 200, 110
_NO_CYCLE = sys.maxsize
_BYTES_PER_ENTRY, _BYTES_PER_READ, _BYTES_PER_ITEM, _BYTES_PER_CHANGE = 550, 16, 170, 120


class Interrupted(BaseException):
    """Ends a computation that gave way. Handlers of ordinary faults must let it pass."""


class Bundle:
    """Many reads, which the entries that share them hold as one."""

    __slots__ = ("bundles", "reads", "stand_ins")

    def __init__(self, reads: tuple[str, ...], bundles: tuple[Bundle, ...]) -> None:
        self.reads, self.bundles = reads, bundles
        self.stand_ins: Collection[str] | None = None
        """For the builder of link tables."""


class _Entry(msgspec.Struct, gc=False):
    value: Any
    reads: tuple[str, ...]
    bundles: tuple[Bundle, ...]
    generation: int
    cycle_head: int = _NO_CYCLE
    used: int = 0
    weight: int = 0


class _Changed:
    def __init__(self, keys: set[str]) -> None:
        self._keys = keys
        self._verdicts: dict[Bundle, bool] = {}

    def spoils(self, reader: _Entry | Bundle) -> bool:
        return not self._keys.isdisjoint(reader.reads) or any(map(self._spoils, reader.bundles))

    def _spoils(self, top: Bundle) -> bool:
        # Bundles nest deeper than Python's stack goes.
        verdicts, pending = self._verdicts, [top]
        while top not in verdicts:
            bundle = pending[-1]
            if unknown := [each for each in bundle.bundles if each not in verdicts]:
                pending += unknown
            elif pending.pop() not in verdicts:
                is_read = not self._keys.isdisjoint(bundle.reads)
                verdicts[bundle] = is_read or any(map(verdicts.__getitem__, bundle.bundles))
        return verdicts[top]


class Memo:
    def __init__(self) -> None:
        self.reads: set[str] = set()
        """What the innermost running computation has read."""
        self.bundles: set[Bundle] = set()
        self.checkpoint: Callable[[], None] = lambda: None
        """Called before each step. It may wait, `shrink`, or raise: finished steps are kept."""
        self.weight = 0
        """About how many bytes the entries, and whatever the owner adds, take."""
        self._entries: dict[Hashable, _Entry] = {}
        self._outer: list[tuple[dict[Hashable, _Entry], _Changed]] = []
        """The entries of the trees that were left for a while, each with what then changed."""
        self._preferred: dict[Hashable, None] = {}
        self._texts: dict[str, str] = {}
        """The one copy of each read that bundles hold."""
        self._steps = self._generation = 0
        self._changes: dict[int, set[str]] = {}
        self._changed_after: dict[int, _Changed] = {}
        self._running: dict[Hashable, int] = {}
        self._waiting: list[set[Bundle]] = []
        """The `bundles` of the computations around the innermost."""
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
                entry = _Entry(on_cycle, (), (), 0, _NO_CYCLE if depth is None else depth)
            else:
                entry = self._provisional.get(key) or self._compute(key, compute)
            if entry.cycle_head < self._cycle_head:
                self._cycle_head = entry.cycle_head
        entry.used = self._steps
        self.reads.update(entry.reads)
        if entry.bundles:
            self.bundles.update(entry.bundles)
        value: T = entry.value
        return value

    def prefer(self, key: Hashable) -> None:
        """Have `shrink` keep this entry before others. It must keep few files alive, if any."""
        self._preferred.pop(key, None)
        self._preferred[key] = None
        if len(self._preferred) > _MAX_PREFERRED:
            del self._preferred[next(iter(self._preferred))]

    def has(self, key: Hashable) -> bool:
        """A hint: `get` may still have to compute it."""
        entry = self._entries.get(key)
        return entry is not None and entry.generation == self._generation

    @property
    def depth(self) -> int:
        return len(self._running)

    @property
    def is_empty(self) -> bool:
        return not (self._entries or self._running)

    @property
    def is_apart(self) -> bool:
        return bool(self._outer)

    def invalidate(self, changed: Iterable[str]) -> None:
        self._generation += 1
        self._changes[self._generation] = keys = set(changed)
        self.weight += _BYTES_PER_CHANGE * len(keys)
        self._changed_after.clear()
        if not self._running:
            self.reads, self.bundles = set(), set()
        if len(self._changes) >= 2 * _WINDOW:
            oldest = self._generation - _WINDOW
            self._changes = {when: keys for when, keys in self._changes.items() if when > oldest}
            self._entries = {k: e for k, e in self._entries.items() if e.generation >= oldest}

    @contextmanager
    def apart(self, changed: set[str]) -> Iterator[None]:
        """Work as if these had changed. What read none of them is shared, in both directions."""
        own = self._entries, self._running, self._provisional, self._cycle_head
        self._outer.append((self._entries, difference := _Changed(changed)))
        self._entries, self._running, self._provisional, self._cycle_head = {}, {}, {}, _NO_CYCLE
        try:
            yield
        finally:
            found = self._entries
            self._entries, self._running, self._provisional, self._cycle_head = own
            self._outer.pop()
            self._entries.update(
                (key, entry) for key, entry in found.items() if not difference.spoils(entry)
            )

    def shrink(self, share: float) -> None:
        """Keep this share of the entries, those that were used last, and weigh anew."""
        levels = [self._entries, *(entries for entries, _ in reversed(self._outer))]
        # Not of `weight`, most of which is decoded files that the entries keep alive.
        room = share * sum(entry.weight for entries in levels for entry in entries.values())
        # An entry's bundles outlast the entries that they were made for, so they need a bound too.
        room_for_reads, kept, weighed = share * self.weight, 0, set[Bundle]()
        self.weight, self._texts, preferred = 0, {}, self._preferred
        for bundles in (*self._waiting, self.bundles):
            flat = _flattened(bundles)
            bundles.clear()
            bundles.update(flat)
        for entries in levels:
            newest_first = sorted(entries.items(), key=lambda item: -item[1].used) if share else []
            newest_first.sort(key=lambda item: item[0] not in preferred)
            entries.clear()
            for key, entry in newest_first:
                if kept >= room or self.weight > room_for_reads:
                    break
                if entry.generation == self._generation or self._renew(entry):
                    if key in preferred:
                        entry.bundles = _flattened(entry.bundles)
                    entries[key] = entry
                    kept += entry.weight
                    for bundle in _reached(entry.bundles, weighed):
                        bundle.reads = self._shared(bundle.reads)
                        self.weight += _BYTES_PER_BUNDLE + 8 * len(bundle.reads)
        self.weight += kept
        self._changes.clear()
        self._changed_after.clear()
        self._preferred = {key: None for key in preferred if any(key in each for each in levels)}
        if not self._waiting:
            self.reads, self.bundles = set(), set()

    def _shared(self, reads: tuple[str, ...]) -> tuple[str, ...]:
        texts, known = self._texts, len(self._texts)
        reads = tuple(map(texts.setdefault, reads, reads))
        self.weight += _BYTES_PER_TEXT * (len(texts) - known)
        return reads

    def _inherited(self, key: Hashable) -> _Entry | None:
        for level, (entries, _) in reversed(list(enumerate(self._outer))):
            entry = entries.get(key)
            if entry and not any(changed.spoils(entry) for _, changed in self._outer[level:]):
                self._entries[key] = entry
                return entry
        return None

    def _compute(self, key: Hashable, compute: Callable[[], object]) -> _Entry:
        self._steps += 1
        self.checkpoint()
        outer = self.reads, self.bundles, self._cycle_head
        self._waiting.append(self.bundles)
        self.reads, self.bundles, self._cycle_head = set(), set(), _NO_CYCLE
        self._running[key] = depth = len(self._running)
        try:
            entry = _Entry(compute(), tuple(self.reads), tuple(self.bundles), self._generation)
            count = len(entry.reads) + len(entry.bundles)
            if count > _MAX_LOOSE_READS:
                entry.reads, entry.bundles = (), (Bundle(self._shared(entry.reads), entry.bundles),)
            if self._cycle_head < depth:
                entry.cycle_head = self._cycle_head
                self._provisional[key] = entry
            else:
                self._entries[key] = entry
                entry.weight = _weight(entry.value, count)
                self.weight += entry.weight
            return entry
        finally:
            del self._running[key], self._waiting[-1]
            if self._provisional and (self._cycle_head == depth or not depth):
                self._provisional = {
                    k: e for k, e in self._provisional.items() if e.cycle_head < depth
                }
            self.reads, self.bundles, self._cycle_head = outer

    def _renew(self, entry: _Entry) -> bool:
        changed = self._changed_after.get(entry.generation)
        if changed is None:
            later = (keys for when, keys in self._changes.items() if when > entry.generation)
            changed = self._changed_after[entry.generation] = _Changed(set().union(*later))
        if changed.spoils(entry):
            return False
        entry.generation = self._generation
        return True


def _reached(tops: Iterable[Bundle], seen: set[Bundle]) -> Iterator[Bundle]:
    """These bundles and all inside them that have not been `seen`."""
    pending = list(tops)
    while pending:
        if (bundle := pending.pop()) not in seen:
            seen.add(bundle)
            pending += bundle.bundles
            yield bundle


def _flattened(tops: Collection[Bundle]) -> tuple[Bundle, ...]:
    """The same reads in one bundle. A large answer has thousands, which repeat each other."""
    if len(bundles := list(_reached(tops, set()))) < 2:
        return tuple(tops)
    return (Bundle(tuple(set[str]().union(*(each.reads for each in bundles))), ()),)


def _weight(value: object, reads: int) -> int:
    items = 0
    if isinstance(value, (tuple, list, dict, set, frozenset)):
        items = len(value)
    elif isinstance(value, (str, bytes)):
        items = len(value) // _BYTES_PER_ITEM
    elif isinstance(value, msgspec.Struct):
        parts = msgspec.structs.astuple(value)
        items = sum(len(part) for part in parts if isinstance(part, (list, dict)))
    return _BYTES_PER_ENTRY + _BYTES_PER_READ * reads + _BYTES_PER_ITEM * items
