"""What each agent has changed and analysed, and the alerts that stand, for a person to see."""

import asyncio
from collections.abc import Sequence

import msgspec

from lain_server.agents.roster import Agent
from lain_server.common.origin import Origin
from lain_server.notices import wording
from lain_server.operations import alerts
from lain_server.operations.callers import settings_for
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.standing_breaks import still_standing
from lain_server.operations.status import file_status, is_gated

_MAX_FILES_PER_AGENT = 50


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
    lain: Coordinator, agents: Sequence[Agent], repository: str | None, asker: Origin
) -> list[FileRow]:
    rows = []
    for agent in agents:
        changed = {edit.place: int(edit.at) for edit in lain.work.of_agent(agent.id)}
        analysed = [row.place for row in lain.evidence.files.where("agent", agent.id)]
        held = [claim.place for claim in lain.claims.of(agent.id) if claim.shape == "file"]
        places = [
            place
            for place in dict.fromkeys([*held, *reversed(changed), *reversed(analysed)])
            if repository in (None, place.repository)
        ]
        for place in places[:_MAX_FILES_PER_AGENT]:
            await asyncio.sleep(0)  # A long listing must not hold up hooks.
            settings = settings_for(lain.memory.of(agent.id).origin or asker, place.root)
            decision = await file_status(lain, agent, settings, place)
            facts = decision.status, decision.satisfied, is_gated(place), changed.get(place)
            rows.append(FileRow(place.path, agent.id, agent.name, *facts, place.root))
    return rows


async def alert_rows(lain: Coordinator, repository: str | None) -> list[AlertRow]:
    breaks = [
        r for r in lain.breaks.table if r.alerting and repository in (None, r.place.repository)
    ]
    edits = [edit for edit in lain.work.last_edits() if lain.agents.heir_of(edit.agent_id)]
    return [
        AlertRow(
            hit.cause.place.path,
            hit.cause.change.symbol,
            wording.what_changed(hit.cause.change),
            hit.cause.agent_name,
            hit.agent_id,
            lain.agents.name_of(hit.agent_id),
            [f"{call.filepath}:{call.line}" for call in hit.calls],
            int(hit.cause.at),
        )
        for hit in await alerts.hits_on(lain, await still_standing(lain, breaks), edits) or ()
    ]
