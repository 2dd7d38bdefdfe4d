"""get_blast_radius."""

from itertools import chain
from typing import Annotated

import msgspec

from lain_server.api.tools import recording
from lain_server.api.tools.call import Call, Summarised
from lain_server.api.tools.evidence import wording
from lain_server.api.tools.evidence.arguments import MAX_DEPTH, Count, SymbolName, spelled
from lain_server.api.tools.evidence.pages import CursorText, Page
from lain_server.api.tools.registry import Answer, tool
from lain_server.api.tools.worktrees import with_other_worktrees
from lain_server.common.text import counted
from lain_server.gate.learning import Finding
from lain_server.impact.blast_radius import BlastRadius, blast_radius, without_guesses
from lain_server.impact.co_change import co_change
from lain_server.impact.dependents import caveats_of
from lain_server.impact.reaching_tests import FOR_TOOL, THOROUGH
from lain_server.impact.rows import Row, spread_over_files
from lain_server.impact.survey import dynamic_callers
from lain_server.impact.targets import Target, find_target
from lain_server.index.graph import Graph

_MAX_ROWS = 100
_SYMBOL_DEPTH, _FILE_DEPTH = 3, 2
_WEAK_EDGES = "true adds callers through dynamic dispatch; false leaves out `inferred` rows."
_ALL_TESTS = "Take up to 20 s to finish a search for tests that was cut short."


class Radius(Summarised):
    symbol: SymbolName
    depth: Count | None = None
    include_coupling: bool = False
    include_weak_edges: Annotated[bool | None, msgspec.Meta(description=_WEAK_EDGES)] = None
    cursor: CursorText = ""
    all_tests: Annotated[bool, msgspec.Meta(description=_ALL_TESTS)] = False


@tool(read_only=True)
async def get_blast_radius(call: Call, given: Radius) -> Answer:
    """What may break if you change a symbol or file: its users, their users, and the tests that
    reach it. Call it before editing code that others may use."""
    symbol = spelled(call, given.symbol)
    answer, target, finding = await call.ask(
        lambda graph: _answer(graph, symbol, given), symbol, is_long=given.all_tests
    )
    await recording.record_target(call, "get_blast_radius", target, finding)
    return await with_other_worktrees(call, answer, target.path, target.name)


def _answer(graph: Graph, symbol: str, given: Radius) -> tuple[Answer, Target, Finding]:
    target = find_target(graph, symbol)
    depth = given.depth or (_SYMBOL_DEPTH if target.symbols else _FILE_DEPTH)
    question = target.key, depth, given.include_weak_edges, given.all_tests
    page = Page.at(graph, given.cursor, question)
    for_tests = THOROUGH if given.all_tests else FOR_TOOL
    radius = blast_radius(graph, target, min(depth, MAX_DEPTH), page.stretch, for_tests)
    rows = chain(radius.direct, radius.indirect)
    has_dependents = any(row.filepath != target.path for row in rows)
    caveats = caveats_of(graph, target) + page.caveats + [wording.STOPPED_EARLY] * radius.exhausted
    further = "" if given.all_tests else " all_tests=true searches further."
    caveats += [each + further for each in radius.tests_caveats]
    if given.include_weak_edges is False:
        radius, dropped = without_guesses(radius)
        if dropped:
            caveats.append(f"include_weak_edges=false left out {counted(dropped, 'inferred row')}.")
    dynamic = dynamic_callers(graph, target) if given.include_weak_edges else []
    coupling = co_change(graph.checkout, [target.path]) if given.include_coupling else None
    partners = coupling.partners if coupling else []
    caveats += coupling.caveats if coupling else []
    if not has_dependents:
        caveats.append(
            "No other file has a static edge to it, which does not mean that nothing is affected. "
            "Call explain_dispatch on it next."
        )
    direct, passed = [*radius.direct, *dynamic], page.number * _MAX_ROWS
    cursor = page.following(
        _MAX_ROWS,
        max(len(radius.indirect), len(radius.tests)),
        radius.steps,
        exhausted=radius.exhausted,
        has_more=passed + _MAX_ROWS < len(direct),
    )
    shown = [
        spread_over_files(direct, _MAX_ROWS, passed),
        spread_over_files(radius.indirect, _MAX_ROWS, page.skipped),
    ]
    tests = radius.tests[page.skipped :][:_MAX_ROWS]
    fields = {
        "target": {"filepath": target.path, "symbol": target.name},
        "direct": shown[0],
        "indirect": shown[1],
        "tests": tests,
        "caveats": caveats,
        "truncated": bool(cursor) or len(partners) > _MAX_ROWS,
        "nextCursor": cursor,
        "directCount": len(direct),
        "indirectCount": len(radius.indirect),
        "testCount": len(radius.tests),
        **({"partners": partners[:_MAX_ROWS], "partnerCount": len(partners)} if coupling else {}),
    }
    prose = wording.paragraphs(
        _more(target, *shown) if given.cursor else _users(target, direct, radius),
        "" if given.cursor and not tests else wording.tests_line(radius.tests[page.skipped :]),
        wording.partners_line(partners),
        wording.notes(caveats),
        wording.continuation(cursor),
    )
    finding = Finding(has_dependents, {"co_change": bool(partners)} if coupling else {})
    return Answer(prose, fields), target, finding


def _users(target: Target, direct: list[Row], radius: BlastRadius) -> list[str]:
    if not direct:
        return [f"No static use of {target} was found."]
    lines = [f"{target} has {wording.uses_in_files(direct)}:", *wording.by_file(direct, 10)]
    if radius.indirect:
        lines.append(f"Through those, {wording.uses_in_files(radius.indirect)}:")
        lines += wording.by_file(radius.indirect, 4)
    return lines


def _more(target: Target, direct: list[Row], indirect: list[Row]) -> list[str]:
    lines = []
    for kind, rows in (("direct", direct), ("indirect", indirect)):
        if rows:
            lines += [f"More {kind} uses of {target}:", *wording.by_file(rows, _MAX_ROWS)]
    return lines or [f"This part of the search found no further use of {target}."]
