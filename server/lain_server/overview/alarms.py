"""What is broken in a repository's checkouts, and whose work that reaches."""

import msgspec

from lain_server.breaks.alerts import Hit
from lain_server.breaks.records import Break
from lain_server.common.errors import LainError
from lain_server.notices import wording
from lain_server.overview.breakage import breaks_in
from lain_server.overview.view import View

_INDEX_WAIT_SECS = 0.7
_MAX_WORKTREES = 8


class AlertRow(msgspec.Struct):
    path: str
    symbol: str
    change: str
    author: str
    agent_id: str
    name: str
    """Whose work it reaches, at `calls`."""
    calls: list[str]
    ts_unix: int
    workspace: str
    calls_workspace: str


class Site(msgspec.Struct):
    workspace: str
    path: str
    line: int
    certainty: str
    reason: str
    agent_id: str = ""
    name: str = ""
    """The live peer whose uncommitted line it is, if any."""


class BrokenBy(msgspec.Struct):
    """One change to one definition, with the uses that it upsets."""

    workspace: str
    path: str
    symbol: str
    change: str
    author_id: str = ""
    author: str = ""
    ts_unix: int = 0
    sites: list[Site] = []


class Alarms(msgspec.Struct):
    alerts: list[AlertRow] = []
    breaks: list[BrokenBy] = []
    caveats: list[str] = []


def roots_at_stake(view: View) -> list[str]:
    """The checkout in view, and those beside it in which an agent's change may break a use."""
    changed = {row.place.root for row in view.sources.breaks.table}
    return [root for root in view.roots if root == view.root or root in changed]


async def alarms_in(view: View) -> Alarms:
    sources, alarms, roots = view.sources, Alarms(), roots_at_stake(view)
    causes: dict[tuple[str, str, str], BrokenBy] = {}
    sites: dict[tuple[tuple[str, str, str], str, str, int], Site] = {}

    def add(cause: tuple[str, str, str], site: Site) -> None:
        causes.setdefault(cause, BrokenBy(*cause, f"changed `{cause[2]}`"))
        sites.setdefault((cause, site.workspace, site.path, site.line), site)

    try:
        hits = await _hits(view)
    except LainError as error:
        hits = []
        alarms.caveats.append(f"Break alerts could not be checked: {error}")
    for hit in hits:
        name = sources.agents.name_of(hit.agent_id)
        calls = [f"{call.filepath}:{call.line}" for call in hit.calls]
        alarms.alerts.append(alert := alert_row(hit.cause, hit.agent_id, name, hit.root, calls))
        for call in hit.calls:
            certainty = "broken" if call.fits is False else "check"
            use = hit.root, call.filepath, call.line, certainty, call.reason
            add((alert.workspace, alert.path, alert.symbol), Site(*use, hit.agent_id, name))
    if len(roots) > _MAX_WORKTREES:
        alarms.caveats.append(f"Only {_MAX_WORKTREES} worktrees were checked for broken uses.")
    for root in roots[:_MAX_WORKTREES]:
        rows, caveats = await breaks_in(sources, root, _INDEX_WAIT_SECS)
        alarms.caveats += [each for each in caveats if each not in alarms.caveats]
        for row in rows:
            site = Site(root, row.filepath, row.line, row.certainty, row.reason)
            add((root, row.target_path, row.target), site)

    for (cause, *_), site in sites.items():
        causes[cause].sites.append(site)
    for record in sorted((*sources.breaks.table, *sources.breaks.elsewhere), key=lambda it: it.at):
        if found := causes.get((record.place.root, record.place.path, record.change.symbol)):
            found.change, found.ts_unix = wording.what_changed(record.change), int(record.at)
            author = sources.agents.get(record.agent_id)
            found.author_id = record.agent_id
            found.author = author.name if author else record.agent_name
    alarms.breaks = sorted(causes.values(), key=_urgency)
    return alarms


async def _hits(view: View) -> list[Hit]:
    sources = view.sources
    local, remote = (
        [it for it in rows if it.alerting and view.repository in (None, it.place.repository)]
        for rows in (sources.breaks.table, sources.breaks.elsewhere)
    )
    readers = {agent.id for agent in sources.agents.live(view.repository)}
    standing = await sources.standing_breaks.among(local, _INDEX_WAIT_SECS)
    return await sources.alerts.hits(standing + remote, readers, _INDEX_WAIT_SECS)


def alert_row(cause: Break, agent_id: str, name: str, root: str, calls: list[str]) -> AlertRow:
    place, change = cause.place, cause.change
    what = place.path, change.symbol, wording.what_changed(change), cause.agent_name
    return AlertRow(*what, agent_id, name, calls, int(cause.at), place.root, root)


def _urgency(cause: BrokenBy) -> tuple[bool, int]:
    return all(site.certainty != "broken" for site in cause.sites), -cause.ts_unix
