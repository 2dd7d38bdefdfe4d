"""get_dependents."""

from typing import Annotated

import msgspec

from lain_server.api.tools import recording
from lain_server.api.tools.call import Call, Summarised
from lain_server.api.tools.evidence import follow_up, wording
from lain_server.api.tools.evidence.arguments import MAX_DEPTH, Count, spelled
from lain_server.api.tools.evidence.pages import CursorText, Page
from lain_server.api.tools.registry import Answer, tool
from lain_server.api.tools.worktrees import with_other_worktrees
from lain_server.common.text import counted
from lain_server.gate.learning import Finding
from lain_server.impact.dependent_files import DependentFile, DependentFiles, dependent_files
from lain_server.impact.dependents import caveats_of
from lain_server.impact.rows import Row
from lain_server.impact.survey import run_checks
from lain_server.impact.targets import Target, find_target, target_in
from lain_server.index.graph import Graph
from lain_server.languages.registry import is_test_file

_MAX_USAGES = 20
_USAGE_BUDGET = 300
_MAX_SNIPPET = 160
_LISTED = 12


class Dependents(Summarised):
    filepath: str
    symbol: Annotated[str, msgspec.Meta(description="Only users of this name in the file.")] = ""
    depth: Count = 1
    max_nodes: Count = msgspec.field(default=500, name="maxNodes")
    cursor: CursorText = ""


@tool(read_only=True)
async def get_dependents(call: Call, given: Dependents) -> Answer:
    """Every other file that uses a file, or one symbol in it, with the lines that do. Call it
    before you rename or remove something, or change a signature."""
    path = spelled(call, given.filepath)
    answer, target, finding = await call.ask(lambda graph: _answer(graph, path, given), path)
    await recording.record_target(call, "get_dependents", target, finding)
    return await with_other_worktrees(call, answer, target.path, target.name)


def _answer(graph: Graph, path: str, given: Dependents) -> tuple[Answer, Target, Finding]:
    target = find_target(graph, path) if "::" in path else target_in(graph, path, given.symbol)
    page = Page.at(graph, given.cursor, (target.key, given.depth))
    found = dependent_files(graph, target, min(given.depth, MAX_DEPTH), page.stretch)
    shown = [(file, file.usages) for file in found.files[page.skipped :][: given.max_nodes]]
    cursor = page.following(len(shown), len(found.files), found.steps, exhausted=found.exhausted)
    usages = max(2, min(_MAX_USAGES, _USAGE_BUDGET // (len(shown) or 1)))
    caveats = caveats_of(graph, target) + page.caveats + [wording.STOPPED_EARLY] * found.exhausted
    # With a dependent in hand, the checks could not change the gate's answer.
    checks = None if shown or given.cursor else run_checks(graph, target)
    if checks:
        caveats += [*checks.caveats, "No static edge was found, which does not mean it is unused."]
    fields: dict[str, object] = {
        "filepath": target.path,
        "symbol": target.name,
        "dependents": [_row(graph, *each, usages) for each in shown],
        "dependentCount": len(found.files),
        "truncated": bool(cursor) or any(len(rows) > usages for _, rows in shown),
        "nextCursor": cursor,
        "riskLevel": found.risk_level,
        "caveats": caveats,
    }
    if checks:
        next_step = follow_up.next_step(checks)
        fields |= follow_up.fields(checks) | {"next_step": next_step}
        lines = [f"No other file names {target}.", *follow_up.findings(checks), next_step]
    else:
        lines = _summary(target, found, page)
    answer = Answer(
        wording.paragraphs(lines, wording.notes(caveats), wording.continuation(cursor)), fields
    )
    return answer, target, follow_up.finding(checks, has_dependents=not checks)


def _row(graph: Graph, file: DependentFile, usages: list[Row], most: int) -> dict[str, object]:
    return {
        "filepath": file.filepath,
        "isTestFile": is_test_file(file.filepath),
        "hops": file.hops,
        "confidence": file.confidence,
        "usages": [
            {
                "callerSymbol": usage.symbol,
                "line": usage.line,
                "snippet": graph.line(file.filepath, usage.line).strip()[:_MAX_SNIPPET],
            }
            for usage in usages[:most]
        ],
        "usageCount": len(usages),
    }


def _summary(target: Target, found: DependentFiles, page: Page) -> list[str]:
    tests = sum(is_test_file(file.filepath) for file in found.files)
    further = sum(file.hops > 1 for file in found.files)
    details = [counted(tests, "test file"), *([f"{further} indirect"] if further else [])]
    files = found.files[page.skipped :]
    sites = wording.by_file([row for file in files[:_LISTED] for row in file.usages], _LISTED)
    bullets = [each.removeprefix("- ") for each in sites] + [""] * (len(files) - _LISTED)
    noun = "dependent file" if page.is_first_stretch else "further dependent file"
    return [
        f"{target} has {counted(len(found.files), noun)} ({', '.join(details)}). "
        f"Risk: {found.risk_level}.",
        *wording.bullets(bullets, _LISTED, "file"),
    ]
