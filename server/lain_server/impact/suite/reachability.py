"""The test files from which some definitions can be reached."""

import heapq
import itertools
import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from lain_server.impact.dispatch.effort import check_effort, within
from lain_server.impact.runtime.store import has_traces
from lain_server.impact.suite.files import is_collected, is_in_test
from lain_server.impact.suite.steps import (
    Step,
    dispatch_steps,
    may_be_dispatched,
    steps_from,
    traced_steps,
)
from lain_server.index.graph import Graph
from lain_server.languages.facts import INLINE_TESTS
from lain_server.languages.registry import is_test_file
from lain_server.languages.symbols import NOTE, Symbol
from lain_server.repo.git import GitError

ROOM = 30_000_000
"""Bytes of facts that one search may decode. It holds them all until it ends."""


class _Full(BaseException):
    """Handlers of ordinary faults must let it pass."""


class Reached(NamedTuple):
    tests: list[str]
    """Nearest first."""
    complete: bool
    between: set[str]
    """The files that the search passed through."""

    @property
    def caveats(self) -> list[str]:
        cut = "The search for tests was cut short, so these are only the nearest."
        return [] if self.complete else [cut]


def reaching_tests(
    graph: Graph, starts: Iterable[Step], seconds: float, *, dispatch: bool = True, room: int = ROOM
) -> Reached:
    """Searches for about `seconds` of CPU time at most: near before far, and dispatch last."""
    if not graph.remember("has tests", lambda: _has_tests(graph)):
        return Reached([], True, set())
    search, project = _Search(graph, list(starts), dispatch), graph.project
    memo, most = project.memo, project.decoded_bytes + room
    outer = memo.checkpoint

    def checkpoint() -> None:  # one definition's users can take longer than the whole search may
        outer()
        check_effort()
        if project.decoded_bytes > most:
            raise _Full

    memo.checkpoint = checkpoint
    try:
        complete = within(seconds, search.run) or False
    except _Full:
        complete = False
    finally:
        memo.checkpoint = outer
    distances: dict[str, int] = {}
    in_tests = {each: far for each, far in search.distances.items() if is_in_test(each)}
    for symbol, distance in sorted(in_tests.items(), key=lambda pair: (pair[1], pair[0].path)):
        distances.setdefault(symbol.path, distance)
    bits = {path: 1 << number for number, path in enumerate(distances)}
    reached = _propagated(search.steps, {each: bits[each.path] for each in in_tests}, complete)
    tests = [path for path, bit in bits.items() if bit & reached]
    return Reached(tests, complete, {each.path for each in search.distances})


def _has_tests(graph: Graph) -> bool:
    inline = graph.project.paths_having(NOTE + INLINE_TESTS)
    files = map(graph.file, filter(is_test_file, graph.files()))
    return bool(inline) or any(map(is_collected, filter(None, files)))


class _Search:
    """What it has found so far stays valid when time runs out."""

    def __init__(self, graph: Graph, starts: list[Step], dispatch: bool) -> None:
        self.steps: dict[Symbol | None, list[Step]] = {}
        self.distances: dict[Symbol, int] = {}
        self._graph = graph
        self._dispatch = dispatch
        self._queue: list[tuple[bool, int, int, Symbol]] = []
        self._order = itertools.count()
        self._add(None, starts, 0)

    def run(self) -> bool:
        """Whether nothing was left out."""
        graph, complete, is_traced = self._graph, True, has_traces(self._graph.home)
        while self._queue:
            check_effort()
            by_dispatch, distance, _, symbol = heapq.heappop(self._queue)
            if by_dispatch and not self._dispatch:
                return False
            try:
                if by_dispatch:
                    self._add(symbol, dispatch_steps(graph, symbol), distance)
                elif symbol not in self.steps:
                    traced = traced_steps(graph, symbol) if is_traced else []
                    self._add(symbol, steps_from(graph, symbol) + traced, distance)
                    if may_be_dispatched(graph, symbol):
                        heapq.heappush(self._queue, (True, distance, next(self._order), symbol))
            except GitError:
                complete = False
        return complete

    def _add(self, symbol: Symbol | None, steps: list[Step], distance: int) -> None:
        self.steps.setdefault(symbol, []).extend(steps)
        for step in steps:
            for each in filter(None, (step.to, step.needs)):
                if distance + step.length < self.distances.get(each, math.inf):
                    self.distances[each] = distance + step.length
                    heapq.heappush(
                        self._queue, (False, distance + step.length, next(self._order), each)
                    )


def _propagated(
    steps: dict[Symbol | None, list[Step]], own: dict[Symbol, int], complete: bool
) -> int:
    """The tests that reach the start, as bits: a rapid type analysis for all of them at once.

    Each test has a second bit, `width` places higher, for what it runs only by loading a file.
    """
    width = max(own.values(), default=0).bit_length()
    running = (1 << width) - 1

    def either_way(bits: int) -> int:
        return (bits | bits >> width) & running

    tests: defaultdict[Symbol | None, int] = defaultdict(int, own.items())
    waiting: defaultdict[Symbol | None, list[tuple[Symbol | None, Step]]] = defaultdict(list)
    for symbol, its_steps in steps.items():
        for step in its_steps:
            # A class that nothing is seen to make may be made anywhere, unless it is a test's own.
            is_known = complete and step.needs and (steps.get(step.needs) or step.needs in own)
            step = step if is_known else step._replace(needs=None)
            for each in filter(None, (step.to, step.needs)):
                waiting[each].append((symbol, step))
    pending: dict[Symbol | None, None] = dict.fromkeys(own)
    while pending:
        del pending[changed := next(iter(pending))]
        for symbol, step in waiting[changed]:
            gained = tests[step.to]
            if step.when != "always":
                gained = gained & running if step.when == "later" else either_way(gained) << width
            if step.needs:
                gained &= tests[step.needs] | either_way(tests[step.needs]) << width
            if gained & ~tests[symbol]:
                tests[symbol] |= gained
                pending[symbol] = None
    return either_way(tests[None])
