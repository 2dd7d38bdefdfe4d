"""Weigh every kind of caller of one target, and say what to do next."""

from typing import Literal

import msgspec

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
from lain_server.impact.rows import Row
from lain_server.impact.runtime.callers import RuntimeCaller, runtime_callers
from lain_server.impact.targets import Target
from lain_server.index.graph import Graph

Verdict = Literal[
    "static_only",
    "heuristic_only",
    "static_and_heuristic",
    "runtime_only",
    "runtime_confirmed",
    "insufficient_evidence",
]

_NEXT_STEPS: dict[Verdict, str] = {
    "static_only": "Check the static callers against your change, then run their tests.",
    "heuristic_only": (
        "No import leads here, but the heuristic callers dispatch to it by key. Read them, keep"
        " the key and the payload compatible, then run `lain smoke --broad`."
    ),
    "static_and_heuristic": (
        "Check the static callers, and read the heuristic ones, which no type checker will flag."
        " Then run `lain smoke --broad`."
    ),
    "runtime_only": (
        "Only a trace found these callers, so there may be more. Read them, run `lain smoke"
        " --broad`, and list this boundary in docs/dynamic-boundaries.md."
    ),
    "runtime_confirmed": (
        "Check every caller listed, then run the tests that were traced. A trace covers only what"
        " those tests ran."
    ),
    "insufficient_evidence": (
        "No caller was found, which does not show that there is none. Search for the name in"
        " strings, templates and configuration, or record real calls with `lain trace -- pytest`."
    ),
}


class Explanation(msgspec.Struct, frozen=True):
    verdict: Verdict
    static_callers: list[Row]
    heuristic_callers: list[HeuristicCaller]
    runtime_callers: list[RuntimeCaller]
    co_change_partners: list[Partner]
    anchors: list[Anchor]
    boundaries: list[Boundary]
    blind_spots: list[BlindSpot]
    next_step: str
    caveats: list[str]


def verdict_for(*, static: bool, heuristic: bool, runtime: bool) -> Verdict:
    if runtime:
        return "runtime_confirmed" if static or heuristic else "runtime_only"
    if static:
        return "static_and_heuristic" if heuristic else "static_only"
    return "heuristic_only" if heuristic else "insufficient_evidence"


def explain(graph: Graph, target: Target) -> Explanation:
    path, name = target.path, target.name
    static = direct_users(graph, target)
    heuristic = heuristic_callers(graph, path, name)
    traced = runtime_callers(graph, path, name)
    coupling = co_change(graph.checkout, [path])
    hubs = hubs_in(graph, path)
    boundaries = boundaries_for(graph.root, path, name)
    blind = blind_spots(graph, path, name)
    verdict = verdict_for(
        static=bool(static), heuristic=bool(heuristic), runtime=bool(traced.callers)
    )
    steps = [_NEXT_STEPS[verdict]]
    if verdict == "insufficient_evidence":
        is_broad = coupling.partners or hubs or boundaries
        steps.append(f"Then run `lain smoke{' --broad' if is_broad else ''}`.")
    if blind:
        steps.append("Read the blind spots too: their keys are known only at run time.")
    caveats = [*caveats_of(graph, target), *traced.caveats, *coupling.caveats]
    caveats += filter(None, [load_boundaries(graph.root).problem])
    return Explanation(
        verdict,
        static,
        heuristic,
        traced.callers,
        coupling.partners,
        hubs,
        boundaries,
        blind,
        " ".join(steps),
        caveats,
    )
