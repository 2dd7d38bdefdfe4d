"""get_files_context."""

from dataclasses import dataclass, replace

from lain_server.api.tools import recording
from lain_server.api.tools.call import Call, Summarised
from lain_server.api.tools.evidence import follow_up, wording
from lain_server.api.tools.evidence.arguments import path_list
from lain_server.api.tools.evidence.symbols import definition_row
from lain_server.api.tools.registry import Answer, tool
from lain_server.common.errors import LainError
from lain_server.common.text import counted, listed, plain
from lain_server.gate.learning import Finding
from lain_server.gate.status import file_status
from lain_server.impact.dependents import caveats_of, direct_users
from lain_server.impact.paths import find_file, relative_path
from lain_server.impact.reaching_tests import FOR_HOOK, FOR_TOOL, tests_of
from lain_server.impact.rows import is_local
from lain_server.impact.suite.reachability import Budget
from lain_server.impact.survey import run_checks
from lain_server.impact.targets import Target
from lain_server.index.graph import Graph
from lain_server.overview import rows

_MAX_FILES = 50
_MAX_ROWS = 100
_ROW_BUDGET = 1000
_FILES_IN_FULL = 5


class Files(Summarised):
    filepaths: str | list[str]


@dataclass(frozen=True, slots=True)
class _Context:
    path: str
    fields: dict[str, object]
    summary: str
    details: list[str]
    finding: Finding | None = None
    """None for a path that names no file."""


@tool(read_only=True)
async def get_files_context(call: Call, given: Files) -> Answer:
    """For one file or up to 50 that you are about to edit: definitions, imports, dependents,
    tests, who holds each, and its gate status. One call satisfies the gate for all of them."""
    paths = path_list(call, "filepaths", given.filepaths, _MAX_FILES)
    contexts = await call.ask(lambda graph: _contexts(graph, paths), *paths)
    findings = {each.path: each.finding for each in contexts if each.finding}
    await recording.record(call, "get_files_context", findings)
    lain, root = call.lain, call.checkout().root
    files, lines = {}, []
    for context in contexts:
        place = lain.checkouts.locate(context.path, call.origin, root)
        status = (await file_status(lain.gate, call.agent, call.settings(), place)).status
        holders = rows.claim_rows(lain.overview, lain.claims.on(place))
        files[context.path] = context.fields | {"holders": holders, "status": status}
        held = f" Held by {listed([plain(each.name) for each in holders])}." if holders else ""
        lines.append(f"{context.summary} Status: {status}.{held}")
        if len(contexts) <= _FILES_IN_FULL:
            lines += [f"  {line}" for line in context.details if line]
    return Answer("\n".join(lines), {"files": files})


def _contexts(graph: Graph, paths: list[str]) -> list[_Context]:
    """One wrong path among several does not cost the caller the others."""
    most = min(_MAX_ROWS, _ROW_BUDGET // len(paths))
    share = FOR_TOOL.seconds / len(paths)
    budget = replace(FOR_TOOL, seconds=share) if share > FOR_HOOK.seconds else FOR_HOOK
    contexts, errors = {}, []
    for typed in paths:
        try:
            context = _context(graph, find_file(graph, typed), most, budget)
        except LainError as error:
            errors.append(str(error))
            empty = ("symbols", "imports", "dependents", "testAssociations")
            fields: dict[str, object] = {name: [] for name in empty}
            problem = {"error": str(error), "caveats": [str(error)]}
            context = _Context(relative_path(graph, typed), fields | problem, str(error), [])
        contexts[context.path] = context
    if len(errors) == len(paths):
        raise LainError(" ".join(errors[:3]))
    return list(contexts.values())


def _context(graph: Graph, path: str, most: int, budget: Budget) -> _Context:
    target, file = Target(path), graph.file(path)
    symbols = [each for each in file.symbols if not is_local(each)] if file else []
    imports = graph.imports(path) if file else []
    imported = list(dict.fromkeys(name for each in imports for name in each.paths or [each.module]))
    dependents = list(dict.fromkeys(row.filepath for row in direct_users(graph, target)))
    reached, checks = tests_of(graph, target, budget), run_checks(graph, target)
    tests = reached.tests
    caveats = caveats_of(graph, target) + reached.caveats + ([] if dependents else checks.caveats)
    next_step = "" if dependents else follow_up.next_step(checks)
    fields = {
        "symbols": [definition_row(symbol) for symbol in symbols[:most]],
        "imports": imported[:most],
        "dependents": dependents[:most],
        "testAssociations": tests[:most],
        "truncated": wording.any_longer(most, symbols, imported, dependents, tests),
        "symbolCount": len(symbols),
        "importCount": len(imported),
        "dependentCount": len(dependents),
        "testCount": len(tests),
        "caveats": caveats,
        **follow_up.fields(checks),
        **({"next_step": next_step} if next_step else {}),
    }
    names = list(dict.fromkeys(each.qualified for each in symbols if "." not in each.qualified))
    details = [
        f"Defines: {wording.paths(names, 10)}." if names else "",
        f"Used by: {wording.paths(dependents)}." if dependents else "",
        wording.tests_line(tests),
        *follow_up.findings(checks),
        next_step,
        *wording.notes(caveats),
    ]
    users = counted(len(dependents), "dependent file") if dependents else "no static dependent"
    summary = f"{target}: {counted(len(symbols), 'definition')}, {users}."
    finding = follow_up.finding(checks, has_dependents=bool(dependents))
    return _Context(path, fields, summary, details, finding)
