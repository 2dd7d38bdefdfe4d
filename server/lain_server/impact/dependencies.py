"""What a definition uses, and how one definition comes to run another."""

from collections import deque
from dataclasses import dataclass

import msgspec

from lain_server.impact.reach import weakened
from lain_server.impact.rows import NAMING_ONLY, is_type, label
from lain_server.impact.targets import Target
from lain_server.index.edges import STRENGTH, Confidence, Use
from lain_server.index.graph import Graph
from lain_server.languages.symbols import Symbol

_BUDGET = 3000
_NOT_RUNNING = NAMING_ONLY | {"type", "override"}


class Dependency(msgspec.Struct, frozen=True):
    filepath: str
    symbol: str
    line: int
    """Where it is defined."""
    confidence: Confidence
    hops: int


@dataclass(frozen=True, slots=True)
class Chain:
    steps: list[Use]
    """From the start to the goal. Empty when none was found."""
    exhausted: bool = False


def dependencies(graph: Graph, target: Target, depth: int) -> tuple[list[Dependency], bool]:
    """The repository's definitions that `target` uses, nearest first, and if more were left."""
    frontier: dict[Symbol, Confidence] = dict.fromkeys(_symbols(graph, target), "resolved")
    start = set(frontier)
    found: dict[tuple[str, str], Dependency] = {}
    for hops in range(1, depth + 1):
        uses = [weakened(use, sure) for each, sure in frontier.items() for use in graph.uses(each)]
        frontier = {}
        for use in sorted(uses, key=lambda use: -STRENGTH[use.confidence]):
            used = use.target
            key = (used.path, label(used))
            if key not in found and start.isdisjoint(used.outward()):
                found[key] = Dependency(*key, used.definition.line, use.confidence, hops)
                frontier |= dict.fromkeys(_code_run_by(used), use.confidence)
        if len(found) > _BUDGET and hops < depth:
            return list(found.values()), True
    return list(found.values()), False


def _code_run_by(used: Symbol) -> list[Symbol]:
    """Naming a file or a class does not run all that is in it."""
    if is_type(used):
        members = (each for group in used.children.values() for each in group)
        return [each for each in members if each.definition.kind == "constructor"]
    return [used] if used.owner else []


def call_chain(graph: Graph, start: Target, goal: Target) -> Chain:
    """A shortest chain of sure uses, or failing that one that includes guesses."""
    chain = _search(graph, start, goal, STRENGTH["polymorphic"])
    return chain if chain.steps else _search(graph, start, goal, STRENGTH["inferred"])


def _search(graph: Graph, start: Target, goal: Target, least: int) -> Chain:
    # Backwards, because only users are known through a base class or an interface.
    sources = set(_symbols(graph, start))
    ends = _symbols(graph, goal)
    if file := not goal.symbols and graph.file(goal.path):
        ends = file.scopes
    onward: dict[Symbol, Use | None] = dict.fromkeys(ends)
    pending = deque(ends)
    for _ in range(_BUDGET):
        if not pending:
            return Chain([])
        for use in graph.users(symbol := pending.popleft()):
            if use.kind in _NOT_RUNNING or STRENGTH[use.confidence] < least:
                continue
            if not sources.isdisjoint(use.user.outward()):
                return Chain(_steps(use, symbol, onward))
            if (user := use.user.carrier) not in onward and not is_type(user):
                onward[user] = use
                pending.append(user)
    return Chain([], exhausted=True)


def _steps(first: Use, reached: Symbol, onward: dict[Symbol, Use | None]) -> list[Use]:
    steps = [first]
    while (step := onward.get(reached)) and step not in steps:
        steps.append(step)
        reached = step.target
    return steps


def _symbols(graph: Graph, target: Target) -> list[Symbol]:
    file = graph.file(target.path)
    return list(target.symbols) or ([file.top] if file else [])
