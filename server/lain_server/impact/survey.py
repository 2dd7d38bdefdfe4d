"""What the gate wants to know of a file before it is edited."""

import msgspec

from lain_server.impact.anchors import Anchor, hubs_in
from lain_server.impact.boundaries.lookup import Boundary, boundaries_for
from lain_server.impact.co_change import Partner, co_change
from lain_server.impact.dependents import caveats_of, direct_users, direct_uses
from lain_server.impact.reaching_tests import tests_reaching
from lain_server.impact.rows import Row
from lain_server.impact.targets import Target
from lain_server.index.graph import Graph


class FileSurvey(msgspec.Struct, frozen=True):
    dependents: list[Row]
    """Direct uses in other files: production code first, sure ones first."""
    tests: list[str]
    caveats: list[str]
    partners: list[Partner] = []
    anchors: list[Anchor] = []
    boundaries: list[Boundary] = []
    heuristic_callers: list[Row] = []
    runtime_callers: list[Row] = []
    blind_spots: list[Row] = []


def survey_file(graph: Graph, path: str, *, checks: bool) -> FileSurvey:
    """With `checks`, also what an empty list of dependents calls for. That may start git."""
    target = Target(path)
    dependents = direct_users(graph, target)
    tests = tests_of(graph, target)
    caveats = caveats_of(graph, target)
    if not checks:
        return FileSurvey(dependents, tests, caveats)
    coupling = co_change(graph.checkout, [path])
    return FileSurvey(
        dependents,
        tests,
        caveats + coupling.caveats,
        coupling.partners,
        hubs_in(graph, path),
        boundaries_for(graph.root, path),
    )


def tests_of(graph: Graph, target: Target) -> list[str]:
    return graph.remember(
        ("tests_of", target.key), lambda: tests_reaching(graph, direct_uses(graph, target))
    )
