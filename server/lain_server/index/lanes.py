"""Runs questions side by side, each on a graph of its own, with hooks ahead of tools.

A lane is a graph that one question holds at a time. Hooks have lanes apart from tools, so they
never wait for one. All share the interpreter, so a tool's question also pauses for a hook's, and
one that has outlasted its hook pauses for one that may still be in time.
"""

from __future__ import annotations

import gc
import math
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from lain_server.common.errors import LainError
from lain_server.common.heap import give_back_free_memory
from lain_server.index.graph import Graph
from lain_server.languages.memo import Interrupted

ROOM = 85_000_000
"""Bytes for what all graphs together remember."""
CPU_SECONDS = 60.0
HOOK_SECS = 1.5
"""After this an urgent question is late: its hook has been answered without it."""
_KEPT_SHARE = 0.2
_LANES = {True: 4, False: 2}
"""By urgency. Hooks have more, because work that has outlasted its hook may hold some for long."""
_QUEUE_SECS = {True: 0.05, False: 0.25}
"""How long a warm lane is worth waiting for, by urgency."""
_PAUSE_SECS, _TURN_SECS = 0.2, 0.02
"""A question still gets a turn after each pause, so hooks cannot starve it."""
_STEPS_PER_LOOK = 32


class TooSlowError(LainError):
    """The question used up its budget."""


class _OverBudget(Interrupted):
    pass


@dataclass
class Terms:
    """On which a question runs."""

    urgent: bool = False
    cpu_seconds: float = CPU_SECONDS
    is_dropped: Callable[[], bool] = lambda: False
    """Once it is true, the question stops with `Interrupted`."""
    hook_seconds: float = HOOK_SECS
    """How long an urgent question is in time. With 0 it goes ahead of tools alone."""
    is_long: bool = False
    """It keeps off the first lane, which stays free for questions that are soon answered."""


@dataclass(eq=False)
class _Lane:
    graph: Graph
    is_urgent: bool
    lock: threading.RLock = field(default_factory=threading.RLock)
    is_held: bool = False
    used: float = 0.0


class Road:
    """What the lanes of all checkouts share: the interpreter, and the room for memory."""

    def __init__(self, room: int = ROOM, clock: Callable[[], float] = time.monotonic) -> None:
        self._room, self._clock = room, clock
        self._lanes = weakref.WeakSet[_Lane]()
        self._lock = threading.Lock()
        self._turns = threading.Condition()
        self._hurrying: list[float] = []
        """For each hook and urgent question, the time until which late questions pause too."""

    @contextmanager
    def hurry(self, seconds: float = 0) -> Iterator[None]:
        """Questions that are not urgent pause meanwhile, and for these seconds late ones too."""
        with self._turns:
            self._hurrying.append(until := self._clock() + seconds)
        try:
            yield
        finally:
            with self._turns:
                self._hurrying.remove(until)
                self._turns.notify_all()

    def add(self, graph: Graph, *, urgent: bool) -> _Lane:
        with self._lock:
            self._lanes.add(lane := _Lane(graph, urgent))
        return lane

    def pacer(self, lane: _Lane, terms: Terms) -> Callable[[], None]:
        """What a question calls between its steps."""
        deadline = time.thread_time() + terms.cpu_seconds
        steps, floor = 0, 0
        clock, hurrying = self._clock, self._hurrying
        first_until = clock() + terms.hook_seconds if terms.urgent else -math.inf

        def is_clear() -> bool:
            return not hurrying or (terms.urgent and max(hurrying, default=0) <= clock())

        def checkpoint() -> None:
            nonlocal steps, first_until, floor
            if hurrying and clock() > first_until and not is_clear():
                with self._turns:
                    if not self._turns.wait_for(is_clear, _PAUSE_SECS):
                        first_until = clock() + _TURN_SECS
            steps += 1
            if not steps % _STEPS_PER_LOOK:
                if terms.is_dropped():
                    raise Interrupted
                if time.thread_time() > deadline:
                    raise _OverBudget
                # What a question still holds cannot be freed, so it must grow before the next try.
                if lane.graph.weight > floor and self.make_room(lane):
                    floor = lane.graph.weight + self._room // 3

        return checkpoint

    def make_room(self, own: _Lane) -> bool:
        """Empties the lanes that were used longest ago. True if it had to shrink this one.

        Hooks and tools are each sure of half of the room, so a tool cannot leave a hook cold.
        """
        with self._lock:
            lanes = list(self._lanes)
        weights = {True: 0, False: 0}
        for lane in lanes:
            weights[lane.is_urgent] += lane.graph.weight
        if sum(weights.values()) <= self._room:
            return False

        def is_over(urgent: bool) -> bool:
            return weights[urgent] > self._room / 2 and sum(weights.values()) > 0.75 * self._room

        emptied = False
        for lane in sorted(lanes, key=lambda each: each.used):
            if is_over(lane.is_urgent) and lane.graph.weight and lane.lock.acquire(blocking=False):
                if not lane.is_held:
                    weights[lane.is_urgent] -= lane.graph.weight
                    lane.graph.project.forget()
                    emptied = True
                lane.lock.release()
        if must_shrink := is_over(own.is_urgent):
            own.graph.project.shrink(_KEPT_SHARE)
        elif emptied:
            gc.collect()
        if must_shrink or emptied:
            give_back_free_memory()
        return must_shrink


class Lanes:
    """Those of one checkout."""

    def __init__(self, road: Road, new_graph: Callable[[], Graph]) -> None:
        self._road, self._new_graph = road, new_graph
        self._lanes: dict[bool, list[_Lane]] = {True: [], False: []}
        self._lock = threading.Lock()

    @contextmanager
    def taken(self, terms: Terms) -> Iterator[Graph]:
        lane = self._take(terms)
        memo, was_held = lane.graph.project.memo, lane.is_held
        outer, memo.checkpoint = memo.checkpoint, self._road.pacer(lane, terms)
        lane.is_held = True
        try:
            yield lane.graph
        except _OverBudget:
            raise TooSlowError(
                f"The index could not answer within {terms.cpu_seconds:g} s, so the answer is "
                "unknown. Ask about one symbol, or with a smaller depth."
            ) from None
        finally:
            memo.checkpoint, lane.is_held, lane.used = outer, was_held, time.monotonic()
            lane.lock.release()

    def _take(self, terms: Terms) -> _Lane:
        lanes, patience = self._lanes[terms.urgent], _QUEUE_SECS[terms.urgent]
        patience = patience if terms.hook_seconds else HOOK_SECS  # It would pause anyway.
        first = 1 if terms.is_long else 0
        while not terms.is_dropped():
            for number in range(_LANES[terms.urgent]):
                with self._lock:
                    if number == len(lanes):
                        lanes.append(self._road.add(self._new_graph(), urgent=terms.urgent))
                wait = patience if number == first else 0
                if number >= first and lanes[number].lock.acquire(timeout=wait):
                    return lanes[number]
        raise Interrupted
