"""Tools for what static edges miss: dynamic dispatch, the boundaries file and traces."""

from collections.abc import Sequence
from typing import Annotated, Protocol

import msgspec

from lain_server.api.tools import recording
from lain_server.api.tools.call import Arguments, Call
from lain_server.api.tools.registry import Answer, tool
from lain_server.common.errors import LainError
from lain_server.common.text import listed, plain
from lain_server.gate.learning import Finding
from lain_server.impact.boundaries.audit import Audit, audit_boundaries
from lain_server.impact.boundaries.lookup import BOUNDARIES_FILE
from lain_server.impact.dispatch.verdict import Explanation, explain
from lain_server.impact.runtime.recording import Recorded, SeenCall, record_calls
from lain_server.impact.targets import find_target
from lain_server.index.graph import Graph

_MAX_ROWS = 100


class Explained(Arguments):
    symbol: Annotated[str, msgspec.Meta(description="A name, Class.method, path::name or a path.")]


class Trace(Arguments):
    calls: list[SeenCall]
    started: float


class _Located(Protocol):
    @property
    def filepath(self) -> str: ...
    @property
    def line(self) -> int: ...


@tool()
async def explain_dispatch(call: Call, given: Explained) -> Answer:
    """Find the callers that imports do not show: buses, queues, containers, routes, registries
    and traces. Also checks co-change, hubs and the boundaries file. Call it when a blast radius
    is empty, and follow its next_step."""

    def question(graph: Graph) -> tuple[str, str, Explanation]:
        target = find_target(graph, given.symbol)
        return target.path, str(target), explain(graph, target)

    path, name, found = await call.ask(question, given.symbol)
    dynamic = found.boundaries or found.heuristic_callers or found.runtime_callers
    finding = Finding(
        dependents=any(row.filepath != path for row in found.static_callers),
        checks={
            "co_change": bool(found.co_change_partners),
            "anchors": bool(found.anchors),
            "boundaries": bool(dynamic),
        },
    )
    await recording.record(call, "explain_dispatch", {path: finding})
    return Answer(_prose(name, found), _cut(found))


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


def _cut(found: Explanation) -> dict[str, object]:
    fields = msgspec.structs.asdict(found)
    lists = {name: rows for name, rows in fields.items() if isinstance(rows, list)}
    counts = {name: len(rows) for name, rows in lists.items() if name != "caveats"}
    kept = {name: rows[:_MAX_ROWS] for name, rows in lists.items()}
    return fields | kept | {"truncated": max(counts.values()) > _MAX_ROWS, "counts": counts}


def _prose(name: str, found: Explanation) -> str:
    heuristic = [
        f"{plain(row.filepath)}:{row.line} ({row.detector} {plain(row.key, 60)})"
        for row in found.heuristic_callers
    ]
    sections = {
        "Static callers": _places(found.static_callers),
        "Heuristic callers": heuristic,
        "Runtime callers": _places(found.runtime_callers),
        "Blind spots": _places(found.blind_spots),
        "Usually changes with": [plain(each.filepath) for each in found.co_change_partners],
        "Hubs in the file": [plain(each.symbol) for each in found.anchors],
        f"In {BOUNDARIES_FILE}": [f"line {e.line}: {e.text[:120]}" for e in found.boundaries],
    }
    lines = [f"{title}: {listed(items)}." for title, items in sections.items() if items]
    return "\n".join(
        [f"{name}: {found.verdict}.", *lines, *found.caveats, f"Next: {found.next_step}"]
    )


def _places(rows: Sequence[_Located]) -> list[str]:
    return list(dict.fromkeys(f"{plain(row.filepath)}:{row.line}" for row in rows))
