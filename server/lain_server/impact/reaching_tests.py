"""The test files that reach some code."""

import math
import posixpath
import re

from lain_server.impact.reach import walk
from lain_server.impact.rows import NAMING_ONLY
from lain_server.index.edges import STRENGTH, Use
from lain_server.index.graph import Graph
from lain_server.languages.facts import INLINE_TESTS
from lain_server.languages.registry import is_test_file
from lain_server.languages.symbols import NOTE

_DEPTH = 4
_BUDGET = 60
_ENOUGH = 5
"""With this many tests in hand, more distant ones are not worth a hook's time."""
_TEST_NAME = re.compile(r"(?<![a-z])(test|spec)|Test|Spec")


def tests_reaching(graph: Graph, direct: list[Use], seconds: float = math.inf) -> list[str]:
    """Given the code's direct uses. Nearest first, so the first few are the ones to run."""
    if not direct or not graph.remember("has tests", lambda: _has_tests(graph)):
        return []
    reach = walk(
        graph,
        direct,
        _DEPTH,
        _BUDGET,
        seconds=seconds,
        follow=_is_worth_following,
        is_enough=_has_enough,
    )
    return tests_among(reach.hops)


def tests_among(hops: list[list[Use]]) -> list[str]:
    """Leaves out fixtures and helpers, which are test files that other files use."""
    helpers = {u.target.path for hop in hops for u in hop if u.target.file is not u.file}
    ranks: dict[str, tuple[int, int, bool]] = {}
    for distance, hop in enumerate(hops):
        files = {use.file for use in hop}
        mixed = {file for file in files if file.has(NOTE + INLINE_TESTS)}
        paths = [file.path for file in files if is_test_file(file.path)]
        tests = {path for path in paths if path not in helpers or _has_test_name(path)}
        for use in hop if tests or mixed else ():
            if use.path in tests or (use.file in mixed and use.file.language.is_test(use.user)):
                rank = (-STRENGTH[use.confidence], distance, use.kind in NAMING_ONLY)
                ranks[use.path] = min(rank, ranks.get(use.path, rank))
    return sorted(ranks, key=lambda path: (not _has_test_name(path), ranks[path], path))


def _has_tests(graph: Graph) -> bool:
    inline = graph.project.paths_having(NOTE + INLINE_TESTS)
    return bool(inline) or any(map(is_test_file, graph.files()))


def _has_enough(hops: list[list[Use]]) -> bool:
    return len(tests_among(hops)) >= _ENOUGH


def _is_worth_following(use: Use) -> bool:
    return not (is_test_file(use.path) and _has_test_name(use.path))


def _has_test_name(path: str) -> bool:
    return bool(_TEST_NAME.search(posixpath.basename(path)))
