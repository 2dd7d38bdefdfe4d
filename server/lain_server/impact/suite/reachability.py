"""The test files from which some definitions can be reached."""

import heapq
import itertools
import math
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from lain_server.impact.dispatch.effort import check_effort, within
from lain_server.impact.runtime.store import has_traces
from lain_server.impact.suite.files import is_collected, is_in_test
from lain_server.impact.suite.loading import loaders_of, top_of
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
from lain_server.languages.symbols import NOTE, Address, Symbol
from lain_server.repo.git import GitError


@dataclass(frozen=True, slots=True)
class Budget:
    """Past `decoded_bytes` or `definitions`, only imports are followed: they cost far less."""

    seconds: float
    """Of CPU time."""
    decoded_bytes: float = 30_000_000
    """Decoding more would push what other questions need out of memory."""
    definitions: float = math.inf
    dispatch: bool = True


_Edge = tuple[Address, Address | None, str]
"""A `Step`'s `to`, `needs` and `when`, which keep no file in memory."""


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


def reaching_tests(graph: Graph, starts: Iterable[Step], budget: Budget) -> Reached:
    """Searches near before far, and dispatch last."""
    if not graph.remember("has tests", lambda: _has_tests(graph)):
        return Reached([], True, set())
    search, memo = _Search(graph, list(starts), budget), graph.project.memo
    outer = memo.checkpoint

    def checkpoint() -> None:  # one definition's users can take longer than the whole search may
        outer()
        search.checkpoint()

    memo.checkpoint = checkpoint
    try:
        complete = within(budget.seconds, search.run) or False
    finally:
        memo.checkpoint = outer
    nearest_first = sorted(search.in_tests, key=lambda each: (search.distances[each], each))
    paths = dict.fromkeys(path for path, _, _ in nearest_first)
    bits = {path: 1 << number for number, path in enumerate(paths)}
    own = {each: bits[each[0]] for each in nearest_first}
    reached = _propagated(search.edges, own, complete, graph.checkpoint)
    tests = [path for path, bit in bits.items() if bit & reached]
    return Reached(tests, complete, {path for path, _, _ in search.distances})


def _has_tests(graph: Graph) -> bool:
    inline = graph.project.paths_having(NOTE + INLINE_TESTS)
    files = map(graph.file, filter(is_test_file, graph.files()))
    return bool(inline) or any(map(is_collected, filter(None, files)))


class _Search:
    """What it has found so far stays valid when time runs out."""

    def __init__(self, graph: Graph, starts: list[Step], budget: Budget) -> None:
        self.edges: dict[Address | None, list[_Edge]] = {}
        self.distances: dict[Address, int] = {}
        self.in_tests: list[Address] = []
        self._graph, self._budget = graph, budget
        self._starts = {each.to.address: each.to for each in starts}
        self._queue: list[tuple[bool, int, int, Address]] = []
        self._allowed = budget.definitions + len(starts)
        self._most_decoded = graph.project.decoded_bytes + budget.decoded_bytes
        self._order = itertools.count()
        self._add(None, starts, 0)

    def run(self) -> bool:
        """Whether nothing was left out."""
        graph, is_traced = self._graph, has_traces(self._graph.home)
        is_cut = has_failed = False
        while self._queue:
            check_effort()
            by_dispatch, distance, _, address = heapq.heappop(self._queue)
            if by_dispatch and (is_cut or not self._budget.dispatch):
                return False
            try:
                if by_dispatch:
                    self._add(address, dispatch_steps(graph, self._symbol(address)), distance)
                elif address in self.edges:
                    continue
                elif address == top_of(address[0]):
                    self._follow_file(address, distance)
                elif self._allowed > 0:
                    self._follow(self._symbol(address), distance, is_traced)
                else:
                    is_cut = True
            except GitError:
                has_failed = True
            except _Full:
                is_cut, self._allowed, self._most_decoded = True, 0, math.inf
        return not (is_cut or has_failed)

    def checkpoint(self) -> None:
        check_effort()
        if self._graph.project.decoded_bytes > self._most_decoded:
            raise _Full

    def _symbol(self, address: Address) -> Symbol:
        return self._starts.get(address) or self._graph.project.symbol_at(address)

    def _follow(self, symbol: Symbol, distance: int, is_traced: bool) -> None:
        self._allowed -= 1
        traced = traced_steps(self._graph, symbol) if is_traced else []
        self._add(symbol.address, steps_from(self._graph, symbol) + traced, distance)
        if may_be_dispatched(self._graph, symbol):
            heapq.heappush(self._queue, (True, distance, next(self._order), symbol.address))

    def _follow_file(self, top: Address, distance: int) -> None:
        self._graph.checkpoint()
        loaders = loaders_of(self._graph, top[0])
        self.edges[top] = [(each, None, "always") for each in loaders.lengths]
        for each, length in loaders.lengths.items():
            self._reach(each, distance + length)
        if loaders.may_be_dispatched:
            heapq.heappush(self._queue, (True, distance, next(self._order), top))

    def _add(self, origin: Address | None, steps: list[Step], distance: int) -> None:
        edges = self.edges.setdefault(origin, [])
        for step in steps:
            for each in filter(None, (step.to, step.needs)):
                self._reach(each.address, distance + step.length)
            edges.append((step.to.address, step.needs.address if step.needs else None, step.when))

    def _reach(self, address: Address, distance: int) -> None:
        known = self.distances.get(address)
        if known is None and self._is_in_test(address):
            self.in_tests.append(address)
        if known is None or distance < known:
            self.distances[address] = distance
            heapq.heappush(self._queue, (False, distance, next(self._order), address))

    def _is_in_test(self, address: Address) -> bool:
        if address != top_of(address[0]):
            return is_in_test(self._symbol(address))
        file = self._graph.file(address[0])
        return file is not None and is_collected(file)


def _propagated(
    edges: dict[Address | None, list[_Edge]],
    own: dict[Address, int],
    complete: bool,
    checkpoint: Callable[[], None],
) -> int:
    """The tests that reach the start, as bits: a rapid type analysis for all of them at once.

    Each test has a second bit, `width` places higher, for what it runs only by loading a file.
    """
    width = max(own.values(), default=0).bit_length()
    running = (1 << width) - 1

    def either_way(bits: int) -> int:
        return (bits | bits >> width) & running

    tests: defaultdict[Address | None, int] = defaultdict(int, own.items())
    waiting = defaultdict[Address | None, list[tuple[Address | None, *_Edge]]](list)
    for origin, its_edges in edges.items():
        for to, needs, when in its_edges:
            # A class that nothing is seen to make may be made anywhere, unless it is a test's own.
            if needs and complete and (edges.get(needs) or needs in own):
                waiting[to].append(edge := (origin, to, needs, when))
                waiting[needs].append(edge)
            else:
                waiting[to].append((origin, to, None, when))
    pending: OrderedDict[Address | None, None] = OrderedDict.fromkeys(own)
    while pending:
        checkpoint()
        changed, _ = pending.popitem(last=False)
        for origin, to, needs, when in waiting[changed]:
            gained = tests[to]
            if when != "always":
                gained = gained & running if when == "later" else either_way(gained) << width
            if needs:
                gained &= tests[needs] | either_way(tests[needs]) << width
            if gained & ~tests[origin]:
                tests[origin] |= gained
                pending[origin] = None
    return either_way(tests[None])
