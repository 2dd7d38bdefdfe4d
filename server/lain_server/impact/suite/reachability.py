"""The test files from which some definitions can be reached."""

import heapq
import itertools
import time
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from lain_server.impact.suite.files import is_in_test
from lain_server.impact.suite.steps import Step, steps_from
from lain_server.index.graph import Graph
from lain_server.languages.symbols import Symbol
from lain_server.repo.git import GitError

_EVERY_TEST = -1


class Reached(NamedTuple):
    tests: list[str]
    """Nearest first."""
    complete: bool
    between: set[str]
    """The files that the search passed through."""


def reaching_tests(graph: Graph, starts: Iterable[Step], seconds: float) -> Reached:
    """Searches for `seconds` of CPU time at most. The nearest definitions come first."""
    deadline = time.thread_time() + seconds
    steps: dict[Symbol | None, list[Step]] = {None: list(starts)}
    distances: dict[str, int] = {}
    order = itertools.count()
    queue: list[tuple[int, int, Symbol | None]] = [(0, next(order), None)]
    done: set[Symbol | None] = set()
    complete = True
    while queue:
        distance, _, symbol = heapq.heappop(queue)
        if symbol in done:
            continue
        done.add(symbol)
        if symbol and is_in_test(symbol):
            distances.setdefault(symbol.path, distance)
        if symbol:
            try:
                if time.thread_time() > deadline:
                    raise TimeoutError
                steps[symbol] = steps_from(graph, symbol)
            except (TimeoutError, GitError):
                complete = False
        for step in steps.get(symbol, ()):
            for each in filter(None, (step.to, step.needs)):
                heapq.heappush(queue, (distance + step.length, next(order), each))
    bits = {path: 1 << number for number, path in enumerate(distances)}
    own = {each: bits[each.path] for each in done if each and is_in_test(each)}
    reached = _propagated(steps, own, complete)
    tests = [path for path, bit in bits.items() if bit & reached]
    return Reached(tests, complete, {each.path for each in done if each})


def _propagated(
    steps: dict[Symbol | None, list[Step]], own: dict[Symbol, int], complete: bool
) -> int:
    """The tests that reach the start, as bits: a rapid type analysis for all of them at once."""
    tests: defaultdict[Symbol | None, int] = defaultdict(int, own.items())
    waiting: defaultdict[Symbol | None, list[tuple[Symbol | None, Step]]] = defaultdict(list)
    for symbol, its_steps in steps.items():
        for step in its_steps:
            # A class that nothing is seen to make may be made anywhere.
            is_known = complete and step.needs and steps.get(step.needs)
            step = step if is_known else step._replace(needs=None)
            for each in filter(None, (step.to, step.needs)):
                waiting[each].append((symbol, step))
    pending: dict[Symbol | None, None] = dict.fromkeys(own)
    while pending:
        del pending[changed := next(iter(pending))]
        for symbol, step in waiting[changed]:
            gained = tests[step.to] & (tests[step.needs] if step.needs else _EVERY_TEST)
            if gained & ~tests[symbol]:
                tests[symbol] |= gained
                pending[symbol] = None
    return tests[None]
