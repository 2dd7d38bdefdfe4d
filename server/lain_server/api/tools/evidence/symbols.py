"""find_symbol and explain_symbol."""

from collections.abc import Sized

from lain_server.api.tools.call import Call, Summarised
from lain_server.api.tools.evidence import wording
from lain_server.api.tools.evidence.arguments import SymbolName, spelled
from lain_server.api.tools.registry import Answer, tool
from lain_server.common.text import counted, plain
from lain_server.impact.dependencies import dependencies
from lain_server.impact.dependents import caveats_of, direct_users
from lain_server.impact.reaching_tests import tests_of
from lain_server.impact.rows import spread_over_files
from lain_server.impact.targets import find_target, find_targets, unknown_name
from lain_server.index.graph import Graph
from lain_server.languages.facts import CALLABLES
from lain_server.languages.symbols import Symbol

_MAX_DEFINITIONS = 100
_MAX_ROWS = 30
_MAX_SOURCE_LINES = 60
_MAX_LINE = 300


class Name(Summarised):
    name: SymbolName


class OneSymbol(Summarised):
    symbol: SymbolName


@tool(read_only=True)
async def find_symbol(call: Call, given: Name) -> Answer:
    """Where a name is defined: every definition, with its file, line and signature."""
    name = spelled(call, given.name)
    return await call.ask(lambda graph: _definitions(graph, name), name)


@tool(read_only=True)
async def explain_symbol(call: Call, given: OneSymbol) -> Answer:
    """One definition in context: its source, members, users, what it uses, and its tests."""
    symbol = spelled(call, given.symbol)
    return await call.ask(lambda graph: _explanation(graph, symbol), symbol)


def definition_row(symbol: Symbol) -> dict[str, object]:
    definition = symbol.definition
    return {
        "symbol": symbol.qualified,
        "kind": definition.kind,
        "line": definition.line,
        "signature": definition.signature[:_MAX_LINE],
    }


def _definitions(graph: Graph, name: str) -> Answer:
    symbols = [symbol for target in find_targets(graph, name) for symbol in target.symbols]
    shown = symbols[:_MAX_DEFINITIONS]
    caveats = list(graph.gaps) if symbols else [unknown_name(graph, name)]
    fields = {
        "definitions": [{"filepath": each.path, **definition_row(each)} for each in shown],
        "truncated": len(shown) < len(symbols),
        "definitionCount": len(symbols),
        "caveats": caveats,
    }
    if not symbols:
        return Answer(caveats[0], fields)
    rows = [
        f"{plain(f'{each.path}::{each.qualified}')}, line {each.definition.line}: "
        + (plain(each.definition.signature, 120) or each.definition.kind)
        for each in symbols
    ]
    heading = f"{plain(name)} has {counted(len(symbols), 'definition')}:"
    return Answer(
        wording.paragraphs(heading, wording.bullets(rows, 15), wording.notes(caveats)), fields
    )


def _explanation(graph: Graph, text: str) -> Answer:
    target = find_target(graph, text)
    file = graph.file(target.path)
    # Of several overloads, the longest is the one with a body.
    symbols = target.symbols or ([file.top] if file else [])
    symbol = max(symbols, key=lambda s: s.definition.end_line - s.definition.line, default=None)
    source = _source(graph, symbol) if symbol else []
    has_members = symbol and symbol.definition.kind not in CALLABLES
    members = list(symbol.children) if symbol and has_members else []
    callers, reached = direct_users(graph, target), tests_of(graph, target)
    used, _ = dependencies(graph, target, 1)
    tests, caveats = reached.tests, caveats_of(graph, target) + reached.caveats
    lists: dict[str, Sized] = {"member": members, "caller": callers, "use": used, "test": tests}
    fields = {
        "filepath": target.path,
        **(definition_row(symbol) if symbol else {}),
        "source": "\n".join(source[:_MAX_SOURCE_LINES]),
        "members": members[:_MAX_ROWS],
        "callers": spread_over_files(callers, _MAX_ROWS),
        "uses": used[:_MAX_ROWS],
        "tests": tests[:_MAX_ROWS],
        "truncated": wording.any_longer(_MAX_ROWS, *lists.values())
        or len(source) > _MAX_SOURCE_LINES,
        **{f"{name}Count": len(rows) for name, rows in lists.items()},
        "caveats": caveats,
    }
    prose = wording.paragraphs(
        f"{target}, {symbol.definition.kind} at line {symbol.definition.line}:" if symbol else "",
        [f"| {plain(line.expandtabs(4), 120)}" for line in source[:12]],
        f"| … {counted(len(source) - 12, 'more line')}" if len(source) > 12 else "",
        f"Members: {wording.paths(members, 12)}." if members else "",
        f"It uses: {wording.paths([each.symbol for each in used], 8)}." if used else "",
        f"It has {wording.uses_in_files(callers)}:"
        if callers
        else "No static use was found: explain_dispatch looks for dynamic ones.",
        wording.by_file(callers, 5),
        wording.tests_line(tests),
        wording.notes(caveats),
    )
    return Answer(prose, fields)


def _source(graph: Graph, symbol: Symbol) -> list[str]:
    lines = graph.text(symbol.path).split("\n")
    span = slice(symbol.definition.start_line - 1, symbol.definition.end_line)
    return [line[:_MAX_LINE] for line in lines[span]]
