"""A file's blast radius as a tree of files, for drawing."""

from collections.abc import Iterable

import msgspec

from lain_server.impact.dependents import caveats_of, reach_of
from lain_server.impact.rows import Row, reading_order, rows_of
from lain_server.impact.survey import dynamic_callers
from lain_server.impact.targets import Target
from lain_server.index.edges import Use
from lain_server.index.graph import Graph
from lain_server.languages.registry import is_test_file

_DEPTH = 2


class Branch(msgspec.Struct, frozen=True):
    path: str
    via: str
    """The file that it uses: the root, or one of the root's direct users."""
    symbol: str
    line: int
    confidence: str
    is_test: bool


class RadiusTree(msgspec.Struct, frozen=True):
    path: str
    branches: list[Branch]
    """Each file once, nearest first, with its surest use."""
    caveats: list[str]


def radius_tree(graph: Graph, path: str) -> RadiusTree:
    target = Target(path)
    reach = reach_of(graph, target, _DEPTH)
    direct, *further = reach.hops
    branches: dict[str, Branch] = {}

    def add(via: str, rows: Iterable[Row]) -> None:
        for row in sorted(rows, key=reading_order):
            if row.filepath != target.path and row.filepath not in branches:
                facts = row.symbol, row.line, row.confidence, is_test_file(row.filepath)
                branches[row.filepath] = Branch(row.filepath, via, *facts)

    add(target.path, rows_of(direct) + dynamic_callers(graph, target))
    by_file: dict[str, list[Use]] = {}
    for use in (use for hop in further for use in hop):
        by_file.setdefault(use.target.path, []).append(use)
    for via in list(branches):
        add(via, rows_of(by_file.get(via, ())))
    stopped = ["The walk stopped early, so more files may be reached."] * reach.exhausted
    return RadiusTree(target.path, list(branches.values()), caveats_of(graph, target) + stopped)
