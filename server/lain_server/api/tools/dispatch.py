"""Tools for what static edges miss: dynamic dispatch, the boundaries file and traces."""

from collections.abc import Sequence

from lain_server.api.tools import recording
from lain_server.api.tools.call import Arguments, Call, Summarised
from lain_server.api.tools.evidence import follow_up, wording
from lain_server.api.tools.evidence.arguments import SymbolName, spelled
from lain_server.api.tools.registry import Answer, tool
from lain_server.common.errors import LainError
from lain_server.common.text import listed, plain
from lain_server.impact.boundaries.audit import Audit, audit_boundaries
from lain_server.impact.boundaries.lookup import BOUNDARIES_FILE
from lain_server.impact.dependents import caveats_of
from lain_server.impact.dispatch.verdict import next_step, static_callers, verdict_for
from lain_server.impact.rows import Row
from lain_server.impact.runtime.recording import Recorded, SeenCall, record_calls
from lain_server.impact.survey import Checks, run_checks
from lain_server.impact.targets import Target, find_target
from lain_server.index.graph import Graph

_MAX_ROWS = 100


class Explained(Summarised):
    symbol: SymbolName


class Trace(Arguments):
    calls: list[SeenCall]
    started: float


@tool(read_only=True)
async def explain_dispatch(call: Call, given: Explained) -> Answer:
    """Find the callers that imports do not show: buses, queues, containers, routes, registries
    and traces. Also checks co-change, hubs and the boundaries file. Call it when a blast radius
    is empty, and follow its next_step."""

    symbol = spelled(call, given.symbol)

    def question(graph: Graph) -> tuple[Target, list[Row], Checks, list[str]]:
        target = find_target(graph, symbol)
        checks = run_checks(graph, target)
        caveats = caveats_of(graph, target) + checks.caveats
        return target, static_callers(graph, target), checks, caveats

    target, static, checks, caveats = await call.ask(question, symbol)
    has_dependents = any(row.filepath != target.path for row in static)
    finding = follow_up.finding(checks, has_dependents=has_dependents)
    await recording.record_target(call, "explain_dispatch", target, finding)
    verdict = verdict_for(
        static=bool(static),
        heuristic=bool(checks.heuristic_callers),
        runtime=bool(checks.runtime_callers),
    )
    step = next_step(verdict, checks)
    prose = [f"{target}: {verdict}.", *_findings(static, checks), *wording.notes(caveats), step]
    fields = {"verdict": verdict, **_lists(static, checks), "next_step": step, "caveats": caveats}
    return Answer("\n".join(prose), fields)


@tool(listed=False)
async def check_boundaries(call: Call, given: Arguments) -> Audit:
    """Entries of the boundaries file that point at nothing, and dispatch sites that it lacks."""
    return await call.ask(audit_boundaries)


@tool(listed=False)
async def record_trace(call: Call, given: Trace) -> Recorded:
    """Store the calls that `lain trace` saw."""
    call.require_token("record a trace")

    def store(graph: Graph) -> Recorded:
        if not graph.complete:
            raise LainError("The checkout is still being indexed. Trace again when it is ready.")
        return record_calls(graph, given.calls, given.started)

    return await call.ask(store)


def _lists(static: list[Row], checks: Checks) -> dict[str, object]:
    lists: dict[str, Sequence[object]] = {
        "static_callers": static,
        "heuristic_callers": checks.heuristic_callers,
        "runtime_callers": checks.runtime_callers,
        "co_change_partners": checks.partners,
        "anchors": checks.anchors,
        "boundaries": checks.boundaries,
        "blind_spots": checks.blind_spots,
    }
    counts = {name: len(rows) for name, rows in lists.items()}
    kept = {name: rows[:_MAX_ROWS] for name, rows in lists.items()}
    return {**kept, "truncated": max(counts.values()) > _MAX_ROWS, "counts": counts}


def _findings(static: list[Row], checks: Checks) -> list[str]:
    sections = {
        "Static callers": [_place(row.filepath, row.line) for row in static],
        "Heuristic callers": [
            f"{_place(row.filepath, row.line)} ({row.detector} {row.key[:60]})"
            for row in checks.heuristic_callers
        ],
        "Runtime callers": [_place(row.filepath, row.line) for row in checks.runtime_callers],
        "Blind spots": [_place(spot.filepath, spot.line) for spot in checks.blind_spots],
        "Often changed with": [plain(each.filepath) for each in checks.partners],
        "Hubs in the file": [plain(each.symbol) for each in checks.anchors],
        f"In {BOUNDARIES_FILE}": [f"line {e.line} ({e.text[:120]})" for e in checks.boundaries],
    }
    return [
        f"{title}: {listed(list(dict.fromkeys(items)))}."
        for title, items in sections.items()
        if items
    ]


def _place(path: str, line: int) -> str:
    return f"{plain(path)}:{line}"
