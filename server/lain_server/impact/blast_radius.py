"""Everything that a change to a definition or a file may reach."""

from itertools import chain

import msgspec
from msgspec.structs import replace

from lain_server.impact.dependents import reach_of
from lain_server.impact.reach import WHOLE, Stretch
from lain_server.impact.reaching_tests import FOR_TOOL, tests_among, tests_of
from lain_server.impact.rows import Row, rows_of
from lain_server.impact.runtime.store import last_traced
from lain_server.impact.suite.reachability import Budget
from lain_server.impact.targets import Target
from lain_server.index.graph import Graph


class BlastRadius(msgspec.Struct, frozen=True):
    direct: list[Row]
    """Other files come before the target's own."""
    indirect: list[Row]
    """One row for each definition, nearest first."""
    tests: list[str]
    exhausted: bool
    """There was more to follow than the walk's budget allows."""
    steps: int
    tests_caveats: list[str]


def blast_radius(
    graph: Graph, target: Target, depth: int, stretch: Stretch = WHOLE, for_tests: Budget = FOR_TOOL
) -> BlastRadius:
    """For a later stretch, only the indirect uses and tests that it adds."""

    def up_to(part: Stretch) -> BlastRadius:
        key = ("blast", target.key, depth, part, for_tests, last_traced(graph.home))
        return graph.remember_answer(key, lambda: _measure(graph, target, depth, part, for_tests))

    if stretch.before is None:
        return up_to(stretch)
    earlier, radius = up_to(stretch.before), up_to(stretch)
    listed, tested = {(row.filepath, row.symbol) for row in earlier.indirect}, set(earlier.tests)
    indirect = [row for row in radius.indirect if (row.filepath, row.symbol) not in listed]
    tests = [path for path in radius.tests if path not in tested]
    return replace(radius, indirect=indirect, tests=tests)


def without_guesses(radius: BlastRadius) -> tuple[BlastRadius, int]:
    """Also says how many rows that cost."""
    direct = [row for row in radius.direct if row.confidence != "inferred"]
    indirect = [row for row in radius.indirect if row.confidence != "inferred"]
    dropped = len(radius.direct) + len(radius.indirect) - len(direct) - len(indirect)
    return replace(radius, direct=direct, indirect=indirect), dropped


def _measure(
    graph: Graph, target: Target, depth: int, stretch: Stretch, for_tests: Budget
) -> BlastRadius:
    reach = reach_of(graph, target, depth, stretch)
    direct = sorted(rows_of(reach.hops[0]), key=lambda row: row.filepath == target.path)
    graph.checkpoint()
    listed: set[tuple[str, str | None]] = {(target.path, target.name)}
    listed.update((row.filepath, row.symbol) for row in (direct if any(reach.hops[1:]) else ()))
    indirect = []
    for hop in reach.hops[1:]:
        for row in rows_of(hop):
            if (row.filepath, row.symbol) not in listed:
                listed.add((row.filepath, row.symbol))
                indirect.append(row)
    reached = tests_of(graph, target, for_tests)
    further = [] if reached.complete else tests_among(graph, chain.from_iterable(reach.hops))
    tests = list(dict.fromkeys(reached.tests + further))
    return BlastRadius(direct, indirect, tests, reach.exhausted, reach.steps, reached.caveats)
