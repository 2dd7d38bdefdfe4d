"""What the checks behind an empty blast radius found: for the model, and for the gate."""

from lain_server.api.tools.evidence import wording
from lain_server.common.text import listed, plain
from lain_server.gate.learning import Finding
from lain_server.impact.boundaries.lookup import BOUNDARIES_FILE
from lain_server.impact.survey import Checks

_MAX_ROWS = 20


def finding(checks: Checks | None, *, has_dependents: bool) -> Finding:
    if checks is None:
        return Finding(has_dependents)
    unseen_callers = checks.boundaries or checks.heuristic_callers or checks.runtime_callers
    return Finding(
        has_dependents,
        {
            "co_change": bool(checks.partners),
            "anchors": bool(checks.anchors),
            "boundaries": bool(unseen_callers),
        },
    )


def fields(checks: Checks) -> dict[str, object]:
    return {
        "coChangePartners": checks.partners[:_MAX_ROWS],
        "anchors": checks.anchors,
        "boundaries": checks.boundaries[:_MAX_ROWS],
        "heuristicCallers": checks.heuristic_callers[:_MAX_ROWS],
        "runtimeCallers": checks.runtime_callers[:_MAX_ROWS],
    }


def findings(checks: Checks) -> list[str]:
    hubs = [f"{plain(each.symbol)} ({each.fan_in} users)" for each in checks.anchors]
    entries = [f"line {each.line}" for each in checks.boundaries]
    reached = [(each.filepath, each.line) for each in checks.heuristic_callers]
    reached += [(each.filepath, each.line) for each in checks.runtime_callers]
    sites = [f"{plain(path)}:{line}" for path, line in dict.fromkeys(reached)]
    lines = [
        f"Reached dynamically from: {listed(sites)}." if sites else "",
        f"Listed in {BOUNDARIES_FILE}: {listed(entries)}." if entries else "",
        wording.partners_line(checks.partners),
        f"Hubs in the file: {listed(hubs, 3)}." if hubs else "",
    ]
    return [line for line in lines if line]


def next_step(checks: Checks) -> str:
    """For a target with no static dependent."""
    if findings(checks):
        return "Read what the checks found, and run `lain smoke --broad` before you edit."
    return (
        "Co-change, hubs and declared boundaries show nothing either. Callers outside the "
        "repository or through reflection are still possible: run `lain smoke` after editing."
    )
