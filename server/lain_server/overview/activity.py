"""The files that each agent holds, changed or analysed, with its impact status for each."""

import asyncio
from collections.abc import Sequence

import msgspec

from lain_server.agents.roster import Agent
from lain_server.common.origin import Origin
from lain_server.common.settings import load_settings
from lain_server.gate.status import file_status, is_gated
from lain_server.overview.view import View
from lain_server.overview.work import ChangeRow, ended_with_work
from lain_server.repo.locations import Location, identity_in

_MAX_ANALYSED_PER_AGENT = 50


class FileRow(msgspec.Struct):
    path: str
    agent_id: str
    name: str
    status: str
    satisfied: bool
    gated: bool
    changed_at: int | None
    """Only while the change is uncommitted."""
    workspace: str


async def file_rows(view: View, changes: Sequence[ChangeRow], asker: Origin) -> list[FileRow]:
    sources, rows = view.sources, []
    changed: dict[str, dict[Location, int]] = {}
    for row in (it for it in changes if it.is_author):
        if history := sources.journal.histories.table.get(*identity_in(row.workspace, row.path)):
            changed.setdefault(row.agent_id, {})[history.place] = row.changed_at
    for agent in (*view.agents, *ended_with_work(view, changes)):
        own, origin = changed.get(agent.id, {}), sources.presence.of(agent.id).origin or asker
        held = [claim.place for claim in sources.claims.of(agent.id) if claim.shape == "file"]
        places = [
            place
            for place in dict.fromkeys([*held, *own, *_only_analysed(view, agent)])
            if view.repository in (None, place.repository)
        ]
        settings = {it: load_settings(origin.environment, it) for it in {p.root for p in places}}
        for place in places:
            await asyncio.sleep(0)  # A long listing must not hold up hooks.
            decision = await file_status(sources.gate, agent, settings[place.root], place)
            facts = decision.status, decision.satisfied, is_gated(place), own.get(place)
            rows.append(FileRow(place.path, agent.id, agent.name, *facts, place.root))
    return rows


def _only_analysed(view: View, agent: Agent) -> list[Location]:
    """A file that it went on to change leaves the list once that is committed or reverted."""
    sources = view.sources
    if agent.ending:
        return []
    places = [
        row.place
        for row in sources.gate.evidence.files.where("agent", agent.id)
        if view.repository in (None, row.place.repository)
        if not sources.journal.revisions.has_edited(agent.id, row.place.root, [row.place.path])
    ]
    return places[: -_MAX_ANALYSED_PER_AGENT - 1 : -1]
