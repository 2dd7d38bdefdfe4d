"""Walk from definitions to their users, and on to the users of those."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from lain_server.impact.rows import NAMING_ONLY
from lain_server.index.edges import STRENGTH, Confidence, Use
from lain_server.index.graph import Graph
from lain_server.languages.facts import CALLABLES
from lain_server.languages.symbols import Symbol

_DEAD_ENDS = NAMING_ONLY | {"override"}


@dataclass(frozen=True, slots=True)
class Reach:
    hops: list[list[Use]]
    """The direct uses come first. A use is only as sure as the weakest step towards it."""
    exhausted: bool
    """The budget ran out before the last hop was complete."""


def walk(
    graph: Graph,
    direct: list[Use],
    depth: int,
    budget: int,
    *,
    seconds: float = math.inf,
    follow: Callable[[Use], bool] = lambda use: True,
    is_enough: Callable[[list[list[Use]]], bool] = lambda hops: False,
) -> Reach:
    """Looks up the users of at most `budget` further definitions, in `seconds` of CPU time."""
    deadline = time.thread_time() + seconds
    hops = [direct]
    seen = {use.target for use in direct}
    while len(hops) < depth and hops[-1] and not is_enough(hops):
        frontier = _frontier(filter(follow, hops[-1]), seen)
        seen.update(frontier)
        hops.append([])
        for symbol, confidence in frontier.items():
            budget -= 1
            if budget < 0 or time.thread_time() > deadline:
                return Reach(hops, exhausted=True)
            hops[-1] += [weakened(use, confidence) for use in graph.users(symbol)]
    return Reach(hops, exhausted=False)


def weakened(use: Use, limit: Confidence) -> Use:
    if STRENGTH[use.confidence] <= STRENGTH[limit]:
        return use
    return Use(use.user, use.target, use.line, limit, use.kind, use.arguments)


def carrier(user: Symbol) -> Symbol:
    """The definition whose own users feel a change to something that `user` uses."""
    found = None
    for each in user.outward():
        if each.definition.kind in CALLABLES:
            found = None  # What is inside a function is local to it.
        found = found or (each if each.name else None)
    return found or user.file.top


def _frontier(uses: Iterable[Use], seen: set[Symbol]) -> dict[Symbol, Confidence]:
    frontier: dict[Symbol, Confidence] = {}
    for use in sorted(uses, key=lambda use: -STRENGTH[use.confidence]):
        if use.kind not in _DEAD_ENDS and (symbol := carrier(use.user)) not in seen:
            frontier.setdefault(symbol, use.confidence)
    return frontier
