"""What the gate wants to know of a file before it is edited."""

import msgspec
from msgspec.structs import asdict

from lain_server.impact.anchors import Anchor, hubs_in
from lain_server.impact.boundaries.lookup import Boundary, boundaries_for, load_boundaries
from lain_server.impact.co_change import Partner, co_change
from lain_server.impact.dependents import caveats_of, direct_users
from lain_server.impact.dispatch.links import (
    BlindSpot,
    HeuristicCaller,
    blind_spots,
    heuristic_callers,
)
from lain_server.impact.reaching_tests import FOR_HOOK, tests_of
from lain_server.impact.rows import Row
from lain_server.impact.runtime.callers import RuntimeCaller, runtime_callers
from lain_server.impact.suite.reachability import Reached
from lain_server.impact.targets import Target
from lain_server.index.graph import Graph


class Checks(msgspec.Struct, frozen=True, kw_only=True):
    """What may be affected though no static edge shows it."""

    partners: list[Partner] = []
    anchors: list[Anchor] = []
    boundaries: list[Boundary] = []
    heuristic_callers: list[HeuristicCaller] = []
    runtime_callers: list[RuntimeCaller] = []
    blind_spots: list[BlindSpot] = []
    caveats: list[str] = []


class FileSurvey(Checks, frozen=True):
    dependents: list[Row]
    """Direct uses in other files: production code first, sure ones first."""
    tests: list[str]
    has_all_tests: bool
    """False if the search for them was cut short."""


def survey_file(graph: Graph, path: str, *, checks: bool, with_tests: bool) -> FileSurvey:
    """With `checks`, also what an empty list of dependents calls for. That may start git."""
    target = Target(path)
    found = asdict(run_checks(graph, target) if checks else Checks())
    found["caveats"] = caveats_of(graph, target) + found["caveats"]
    reached = tests_of(graph, target, FOR_HOOK) if with_tests else Reached([], True, set())
    return FileSurvey(direct_users(graph, target), reached.tests, reached.complete, **found)


def run_checks(graph: Graph, target: Target) -> Checks:
    coupling = co_change(graph.checkout, [target.path])
    traced = runtime_callers(graph, *target.key)
    unread = load_boundaries(graph.root).problem
    return Checks(
        partners=coupling.partners,
        anchors=hubs_in(graph, target.path),
        boundaries=boundaries_for(graph.root, *target.key),
        heuristic_callers=heuristic_callers(graph, *target.key),
        runtime_callers=traced.callers,
        blind_spots=blind_spots(graph, *target.key),
        caveats=coupling.caveats + traced.caveats + ([unread] if unread else []),
    )


def dynamic_callers(graph: Graph, target: Target) -> list[Row]:
    """Callers by dispatch or from a trace, marked `heuristic` or `runtime`."""
    rows = [
        Row(each.filepath, each.symbol, each.line, "heuristic")
        for each in heuristic_callers(graph, *target.key)
    ] + [
        Row(each.filepath, each.symbol, each.line, "runtime")
        for each in runtime_callers(graph, *target.key).callers
    ]
    static = {(row.filepath, row.line) for row in direct_users(graph, target)}
    sites = {(row.filepath, row.line): row for row in rows}
    return [row for site, row in sites.items() if site not in static]
