"""Everything that a change to a definition or a file may reach."""

import msgspec

from lain_server.impact.dependents import reach_of
from lain_server.impact.reaching_tests import tests_among
from lain_server.impact.rows import Row, rows_of
from lain_server.impact.survey import tests_of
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


def blast_radius(graph: Graph, target: Target, depth: int) -> BlastRadius:
    return graph.remember(("blast", target.key, depth), lambda: _measure(graph, target, depth))


def without_guesses(radius: BlastRadius) -> tuple[BlastRadius, int]:
    """Also says how many rows that cost."""
    direct = [row for row in radius.direct if row.confidence != "inferred"]
    indirect = [row for row in radius.indirect if row.confidence != "inferred"]
    dropped = len(radius.direct) + len(radius.indirect) - len(direct) - len(indirect)
    return BlastRadius(direct, indirect, radius.tests, radius.exhausted), dropped


def _measure(graph: Graph, target: Target, depth: int) -> BlastRadius:
    reach = reach_of(graph, target, depth)
    direct = sorted(rows_of(reach.hops[0]), key=lambda row: row.filepath == target.path)
    listed = {(row.filepath, row.symbol) for row in direct} | {(target.path, target.name)}
    indirect = []
    for hop in reach.hops[1:]:
        for row in rows_of(hop):
            if (row.filepath, row.symbol) not in listed:
                listed.add((row.filepath, row.symbol))
                indirect.append(row)
    tests = list(dict.fromkeys([*tests_of(graph, target), *tests_among(reach.hops)]))
    return BlastRadius(direct, indirect, tests, reach.exhausted)
