"""The test files that reach some code."""

import posixpath
import re

from lain_server.impact.reach import walk
from lain_server.impact.rows import NAMING_ONLY
from lain_server.index.edges import STRENGTH, Use
from lain_server.index.graph import Graph
from lain_server.languages.registry import is_test_file

_DEPTH = 4
_BUDGET = 60
_TEST_NAME = re.compile(r"(?<![a-z])(test|spec)|Test|Spec")


def tests_reaching(graph: Graph, direct: list[Use]) -> list[str]:
    """Given the code's direct uses. Nearest first, so the first few are the ones to run."""
    reach = walk(graph, direct, _DEPTH, _BUDGET, _is_worth_following)
    return tests_among(reach.hops)


def tests_among(hops: list[list[Use]]) -> list[str]:
    """Leaves out fixtures and helpers, which are test files that other files use."""
    helpers = {use.target.path for hop in hops for use in hop if use.target.path != use.path}
    ranks: dict[str, tuple[int, int, bool]] = {}
    for distance, hop in enumerate(hops):
        for use in hop:
            if is_test_file(use.path) and (use.path not in helpers or _has_test_name(use.path)):
                rank = (-STRENGTH[use.confidence], distance, use.kind in NAMING_ONLY)
                ranks[use.path] = min(rank, ranks.get(use.path, rank))
    return sorted(ranks, key=lambda path: (ranks[path], path))


def _is_worth_following(use: Use) -> bool:
    return not (is_test_file(use.path) and _has_test_name(use.path))


def _has_test_name(path: str) -> bool:
    return bool(_TEST_NAME.search(posixpath.basename(path)))
