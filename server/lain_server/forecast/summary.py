"""Sum a forecast up as a report."""

from collections.abc import Mapping, Sequence

from lain_server.common.text import plain
from lain_server.forecast.findings import Finding
from lain_server.forecast.forecaster import Forecast
from lain_server.forecast.order import merge_order
from lain_server.forecast.report import MAX_ROWS, BranchRow, FindingRow, Report, State

_MAX_CAVEATS = 40


def report_of(forecast: Forecast, agents: Mapping[str, Sequence[str]]) -> Report:
    """`agents` are names, by worktree."""
    trunk, found = forecast.lines.trunk, forecast.findings()
    found.sort(key=lambda it: (it.keeps_both, it.branches, it.kind, it.sites[0]))
    sure, doubtful = ([it for it in found if it.is_sure is wanted] for wanted in (True, False))
    rows = [
        BranchRow(it.name, it.root or None, agents.get(it.root, []), _state(forecast, it.name))
        for it in forecast.lines.others
    ]
    if agents.get(trunk.root) or (forecast.trunk and forecast.trunk.tree.changes):
        rows.insert(0, BranchRow(trunk.name, trunk.root, agents.get(trunk.root, []), "trunk"))
    below = {row.name: forecast.stacked_on(row.name) for row in rows if row.state == "open"}
    order, caveats = merge_order(trunk.name, below, sure), forecast.caveats()
    for name, branch in forecast.branches.items():
        if branch.copied and branch.has_work:
            caveats.append(
                f"{plain(trunk.name)} has the work of {plain(name)} up to {branch.copied[:10]}, "
                "squashed or rebased, and only the rest was merged. A plain merge may conflict "
                f"where `git rebase --onto {plain(trunk.name)} {branch.copied[:10]}` does not."
            )
    if caveats[_MAX_CAVEATS:]:
        caveats[_MAX_CAVEATS:] = [f"{len(caveats) - _MAX_CAVEATS} more caveats are left out."]
    if sure[MAX_ROWS:]:
        caveats.append(f"Only {MAX_ROWS} of {len(sure)} findings are listed.")
    conflicts, checks = (
        [_row(it, trunk.name) for it in some[:MAX_ROWS]] for some in (sure, doubtful)
    )
    return Report(
        trunk.name, rows, conflicts, checks, list(order), order, caveats, forecast.is_complete
    )


def _state(forecast: Forecast, name: str) -> State:
    if not (branch := forecast.branches.get(name)):
        return "unknown"
    if branch.has_work:
        return "open"
    return "landed" if branch.alone.commits else "empty"


def _row(finding: Finding, trunk: str) -> FindingRow:
    site, detail = finding.sites[0], finding.detail
    if finding.kind == "break":
        user, changer = (plain(each.branch) for each in finding.sites)
        reason = f": {plain(finding.reason)}" if finding.reason and not finding.is_gone else ""
        detail = (
            f"{changer} {detail}, which {user} {'has' if finding.is_twin else 'uses'} here{reason}"
        )
    else:
        site = next(each for each in finding.sites if each.branch != trunk)
        detail += ": keep both" * finding.keeps_both
    path, line, sites = site.path, site.line, finding.sites
    return FindingRow(
        finding.kind,
        finding.branches,
        path,
        line,
        detail,
        sites,
        finding.keeps_both,
        finding.subject,
    )
