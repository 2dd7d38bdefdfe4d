"""trace_dependency and get_call_chain."""

import msgspec

from lain_server.api.tools.call import Call, Summarised
from lain_server.api.tools.evidence import wording
from lain_server.api.tools.evidence.arguments import MAX_DEPTH, Count, SymbolName, spelled
from lain_server.api.tools.registry import Answer, tool
from lain_server.common.text import counted, plain
from lain_server.impact.dependencies import call_chain, dependencies
from lain_server.impact.rows import Row, label
from lain_server.impact.targets import find_target
from lain_server.index.graph import Graph

_MAX_ROWS = 100


class Trace(Summarised):
    symbol: SymbolName
    depth: Count = 2


class Ends(Summarised):
    start: SymbolName = msgspec.field(name="from")
    goal: SymbolName = msgspec.field(name="to")


@tool(read_only=True)
async def trace_dependency(call: Call, given: Trace) -> Answer:
    """What a symbol or file uses within the repository, and what those use in turn."""
    symbol, depth = spelled(call, given.symbol), min(given.depth, MAX_DEPTH)
    return await call.ask(lambda graph: _dependencies(graph, symbol, depth), symbol)


@tool(read_only=True)
async def get_call_chain(call: Call, given: Ends) -> Answer:
    """A shortest chain of calls from one symbol to another, with the line of each call."""
    start, goal = spelled(call, given.start), spelled(call, given.goal)
    return await call.ask(lambda graph: _chain(graph, start, goal), start, goal)


def _dependencies(graph: Graph, symbol: str, depth: int) -> Answer:
    target = find_target(graph, symbol)
    used, exhausted = dependencies(graph, target, depth)
    caveats = graph.gaps + ["There were too many to follow them all."] * exhausted
    lines = []
    for heading, rows, limit in (
        (f"{target} uses", [each for each in used if each.hops == 1], 15),
        ("Through those it uses", [each for each in used if each.hops > 1], 8),
    ):
        if rows:
            named = [plain(f"{r.filepath}::{r.symbol}") + wording.doubt(r.confidence) for r in rows]
            lines += [
                f"{heading} {counted(len(rows), 'definition')}:",
                *wording.bullets(named, limit),
            ]
    nothing = (
        f"{target} names no other definition in this repository. "
        "Libraries and dynamic calls are not followed."
    )
    fields = {
        "dependencies": used[:_MAX_ROWS],
        "truncated": len(used) > _MAX_ROWS,
        "dependencyCount": len(used),
        "caveats": caveats if used else [*caveats, nothing],
    }
    return Answer(wording.paragraphs(lines or nothing, wording.notes(caveats)), fields)


def _chain(graph: Graph, start_text: str, goal_text: str) -> Answer:
    start, goal = find_target(graph, start_text), find_target(graph, goal_text)
    chain = call_chain(graph, start, goal)
    rows = [Row(use.path, label(use.user), use.line, use.confidence) for use in chain.steps]
    if not rows:
        if call_chain(graph, goal, start).steps:
            advice = "There is one the other way round: swap `from` and `to`."
        elif chain.exhausted:
            advice = "The search stopped early, because too much code leads there."
        else:
            advice = f"A dynamic call may still link them: try explain_dispatch on {goal}."
        caveats = [f"No static chain leads from {start} to {goal}. {advice}", *graph.gaps]
        return Answer(" ".join(caveats), {"found": False, "chain": [], "caveats": caveats})
    end = chain.steps[-1].target
    rows.append(Row(end.path, label(end), end.definition.line, "resolved"))
    sites = [
        f"{plain(r.symbol)} at {plain(r.filepath)}:{r.line}{wording.doubt(r.confidence)}"
        for r in rows
    ]
    prose = wording.paragraphs(
        f"{start} reaches {goal} in {counted(len(chain.steps), 'step')}:",
        wording.bullets(sites, 30),
        wording.notes(graph.gaps),
    )
    return Answer(prose, {"found": True, "chain": rows, "caveats": list(graph.gaps)})
