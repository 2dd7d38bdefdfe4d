"""What each agent has changed and analysed, and the alerts that stand, for a person to see."""

import asyncio
from collections.abc import Sequence

import msgspec

from lain_server.agents.roster import Agent
from lain_server.common.errors import LainError
from lain_server.common.origin import Origin
from lain_server.common.settings import load_settings
from lain_server.gate.status import file_status, is_gated
from lain_server.notices import wording
from lain_server.overview.sources import Sources

_MAX_FILES_PER_AGENT = 50
_INDEX_WAIT_SECS = 0.7


class FileRow(msgspec.Struct):
    path: str
    agent_id: str
    name: str
    status: str
    satisfied: bool
    gated: bool
    changed_at: int | None
    workspace: str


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


async def file_rows(
    sources: Sources, agents: Sequence[Agent], repository: str | None, asker: Origin
) -> list[FileRow]:
    rows = []
    for agent in agents:
        changed = {
            edit.place: int(edit.at) for edit in sources.journal.revisions.of_agent(agent.id)
        }
        analysed = [row.place for row in sources.gate.evidence.files.where("agent", agent.id)]
        held = [claim.place for claim in sources.claims.of(agent.id) if claim.shape == "file"]
        places = [
            place
            for place in dict.fromkeys([*held, *reversed(changed), *reversed(analysed)])
            if repository in (None, place.repository)
        ]
        for place in places[:_MAX_FILES_PER_AGENT]:
            await asyncio.sleep(0)  # A long listing must not hold up hooks.
            origin = sources.presence.of(agent.id).origin or asker
            settings = load_settings(origin.environment, place.root)
            decision = await file_status(sources.gate, agent, settings, place)
            facts = decision.status, decision.satisfied, is_gated(place), changed.get(place)
            rows.append(FileRow(place.path, agent.id, agent.name, *facts, place.root))
    return rows


async def alert_rows(sources: Sources, repository: str | None) -> tuple[list[AlertRow], list[str]]:
    """With the reason, if the index could not say."""
    breaks = [
        r for r in sources.breaks.table if r.alerting and repository in (None, r.place.repository)
    ]
    readers = {agent.id for agent in sources.agents.live(repository)}
    try:
        standing = await sources.standing_breaks.among(breaks, _INDEX_WAIT_SECS)
        hits = await sources.alerts.hits(standing, readers, _INDEX_WAIT_SECS)
    except LainError as error:
        return [], [f"Break alerts could not be checked: {error}"]
    return [
        AlertRow(
            hit.cause.place.path,
            hit.cause.change.symbol,
            wording.what_changed(hit.cause.change),
            hit.cause.agent_name,
            hit.agent_id,
            sources.agents.name_of(hit.agent_id),
            [f"{call.filepath}:{call.line}" for call in hit.calls],
            int(hit.cause.at),
        )
        for hit in hits
    ], []
