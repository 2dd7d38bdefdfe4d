"""Weigh every kind of caller of one target, and say what to do next."""

from typing import Literal

from lain_server.impact.dependents import direct_uses
from lain_server.impact.dispatch.links import registering_lines
from lain_server.impact.rows import Row, rows_of
from lain_server.impact.survey import Checks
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


def static_callers(graph: Graph, target: Target) -> list[Row]:
    """Registering a handler in its own file does not make that file a caller."""
    registering = registering_lines(graph, target.path)
    return rows_of(
        use
        for use in direct_uses(graph, target)
        if use.path != target.path or use.kind == "call" or use.line not in registering
    )


def verdict_for(*, static: bool, heuristic: bool, runtime: bool) -> Verdict:
    if runtime:
        return "runtime_confirmed" if static or heuristic else "runtime_only"
    if static:
        return "static_and_heuristic" if heuristic else "static_only"
    return "heuristic_only" if heuristic else "insufficient_evidence"


def next_step(verdict: Verdict, checks: Checks) -> str:
    steps = [_NEXT_STEPS[verdict]]
    if verdict == "insufficient_evidence":
        is_broad = checks.partners or checks.anchors or checks.boundaries
        steps.append(f"Then run `lain smoke{' --broad' if is_broad else ''}`.")
    if checks.blind_spots:
        steps.append("Read the blind spots too: their keys are known only at run time.")
    return " ".join(steps)
