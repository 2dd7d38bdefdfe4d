"""The standing forecast as rows. Between worktrees it is what gives break alerts."""

from collections.abc import Sequence

import msgspec

from lain_server.forecast.report import Report
from lain_server.overview.alarms import AlertRow, alert_row
from lain_server.overview.view import View
from lain_server.overview.work import ChangeRow
from lain_server.repo.locations import identity_in

_MAX_ROWS = 20


class MergeRow(msgspec.Struct):
    kind: str
    branches: Sequence[str]
    workspace: str
    """The worktree that has `path` at `line`, if any."""
    path: str
    line: int
    detail: str


def merge_rows(view: View, forecast: Report) -> list[MergeRow]:
    """Breaks first, since git will not tell of those."""
    roots, rows = _roots(view, forecast), []
    for it in sorted(forecast.conflicts, key=lambda it: it.kind != "break")[:_MAX_ROWS]:
        sites = (site for site in it.sites if (site.path, site.line) == (it.path, it.line))
        root = roots.get(next(sites).branch, "")
        rows.append(MergeRow(it.kind, it.branches, root, it.path, it.line, it.detail))
    return rows


def merge_alerts(view: View, forecast: Report, changes: Sequence[ChangeRow]) -> list[AlertRow]:
    """Where an agent's change in one worktree meets a live agent's file in another."""
    breaks = [it for it in forecast.conflicts if it.kind == "break"][:_MAX_ROWS]
    if not breaks:
        return []
    roots, live, alerts = _roots(view, forecast), {it.id: it.name for it in view.agents}, []
    for finding in breaks:
        use, change = finding.sites[:2]
        here, there = roots.get(use.branch, ""), roots.get(change.branch, "")
        readers = (it.agent_id for it in changes if (it.workspace, it.path) == (here, use.path))
        causes = view.sources.breaks.table.where("file", identity_in(there, change.path))
        cause = next((it for it in causes if it.change.symbol == finding.subject), None)
        alerts += [
            alert_row(cause, reader, live[reader], here, [f"{use.path}:{use.line}"])
            for reader in readers
            if cause and reader in live
        ]
    return alerts


def _roots(view: View, forecast: Report) -> dict[str, str]:
    """The base has no row of its own while nobody works on it."""
    roots = {it.name: it.root for it in forecast.branches if it.root}
    if forecast.base not in roots and forecast.conflicts:
        roots[forecast.base] = next(
            (it for it in view.roots if view.branch_at(it) == forecast.base), ""
        )
    return roots
