"""Walk from definitions to their users, and on to the users of those."""

import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from msgspec.structs import replace

from lain_server.impact.rows import NAMING_ONLY
from lain_server.index.edges import STRENGTH, Confidence, Use
from lain_server.index.graph import Graph
from lain_server.languages.facts import FILE
from lain_server.languages.symbols import Symbol

_DEAD_ENDS = NAMING_ONLY | {"override"}
_DEFINITIONS, _FILES, _USES, _SECONDS = 1000, 200, 20_000, 5.0
"""What one stretch may follow, gather and spend. The direct uses are complete whatever it takes."""


@dataclass(frozen=True, slots=True)
class Reach:
    hops: list[list[Use]]
    """The direct uses come first. A use is only as sure as the weakest step towards it."""
    exhausted: bool
    """The budget ran out before the last hop was complete."""
    steps: int = 0
    """How many definitions or files were followed."""


@dataclass(frozen=True, slots=True)
class Stretch:
    """A part of a long walk, counted in steps. A walk always takes its steps in the same order."""

    start: int | None = None
    """None for the first, which has the direct uses too."""
    end: int | None = None
    """None for as far as the budget goes."""

    @property
    def before(self) -> "Stretch | None":
        return None if self.start is None else Stretch(None, self.start)


WHOLE = Stretch()


def walk(
    graph: Graph,
    direct: list[Use],
    depth: int,
    *,
    stretch: Stretch = WHOLE,
) -> Reach:
    callers = _Callers(graph)
    allowance = _Allowance(stretch, _DEFINITIONS, _SECONDS, len(direct))
    hops, seen = [direct], {(use.target.path, use.target.index) for use in direct}
    while len(hops) < depth and hops[-1]:
        frontier = _carriers(hops[-1], seen)
        hops.append([])
        for use in frontier:
            if not allowance.takes_step():
                return Reach(hops, True, allowance.steps)
            hops[-1] += allowance.gathered(callers.of(use), use)
    return Reach(hops, False, allowance.steps)


def walk_files(graph: Graph, path: str, depth: int, stretch: Stretch = WHOLE) -> Reach:
    """From file to file while uses are `resolved`. A file comes at its least distance only."""
    hops, reached = [graph.file_users(path)], {path}
    callers = _Callers(graph)
    allowance = _Allowance(stretch, _FILES, _SECONDS, len(hops[0]))
    seen: set[tuple[str, int]] = set()
    whole = {use.path: use for use in hops[0] if use.confidence == "resolved"}
    while len(hops) < depth and hops[-1]:
        last, followed, whole = hops[-1], whole, {}
        reached.update(use.path for use in last)
        hops.append([])
        # A base class that calls an override does not bring along all that uses its file.
        parts = _carriers((use for use in last if use.path not in followed), seen)
        for use in chain(followed.values(), parts):
            if not allowance.takes_step():
                return Reach(hops, True, allowance.steps)
            if use.path in followed or use.carrier == FILE:
                users = graph.file_users(use.path)
            else:
                users = callers.of(use)
            found = [each for each in allowance.gathered(users, use) if each.path not in reached]
            whole |= {each.path: each for each in found if each.confidence == "resolved"}
            hops[-1] += found
    return Reach(hops, False, allowance.steps)


def weakened(use: Use, limit: Confidence) -> Use:
    return use if STRENGTH[use.confidence] <= STRENGTH[limit] else replace(use, confidence=limit)


class _Callers:
    """A base's method that calls an override leads on only where its object may be of that type.

    Otherwise each subclass of a framework's base would seem to be used by all the others.
    """

    def __init__(self, graph: Graph) -> None:
        self._graph, self._members = graph, graph.resolver.members
        self._subtypes: dict[Symbol, Symbol] = {}

    def of(self, use: Use) -> list[Use]:
        """The users of the definition that holds this use."""
        user = use.file.scopes[use.carrier]
        if use.confidence != "resolved" and user.definition.kind in ("method", "property"):
            base = self._members.holder(user)
            subtype = self._subtypes.get(use.target) or self._members.holder(use.target)
            if base and subtype and base is not subtype and self._members.descends(subtype, base):
                self._subtypes[user] = subtype
                return self._graph.users_on(user, subtype)
        return self._graph.users(user)


class _Allowance:
    def __init__(self, stretch: Stretch, steps: int, seconds: float, direct: int) -> None:
        self.steps = 0
        self._start, self._end = stretch.start or 0, stretch.end
        self._most, self._seconds = steps, seconds
        self._deadline = math.inf
        self._uses = direct if stretch.start is None else 0

    def takes_step(self) -> bool:
        taken = self.steps - self._start
        if taken == 0:
            self._deadline = time.thread_time() + self._seconds
        if self._end is not None:
            is_allowed = self.steps < self._end
        else:
            in_time = taken <= 0 or time.thread_time() <= self._deadline
            is_allowed = taken < self._most and self._uses < _USES and in_time
        self.steps += is_allowed
        return is_allowed

    def gathered(self, uses: list[Use], through: Use) -> list[Use]:
        self._uses += len(uses) if self.steps > self._start else 0
        if through.confidence == "resolved":
            return uses
        return [weakened(use, through.confidence) for use in uses]


def _carriers(uses: Iterable[Use], seen: set[tuple[str, int]]) -> Iterator[Use]:
    """The surest use in each definition that has not been followed yet."""
    for use in sorted(uses, key=lambda use: -STRENGTH[use.confidence]):
        if use.kind not in _DEAD_ENDS and (place := (use.path, use.carrier)) not in seen:
            seen.add(place)
            yield use
