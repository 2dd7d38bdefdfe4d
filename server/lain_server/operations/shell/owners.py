"""Whose uncommitted work is in a file."""

from collections.abc import Iterable

from lain_server.agents.roster import Agent, are_kin
from lain_server.changes.uncommitted import uncommitted
from lain_server.changes.work import UNKNOWN_WRITER, Edit
from lain_server.claims.rules import Claim
from lain_server.operations.coordinator import Coordinator
from lain_server.repo.locations import Location

Owners = dict[str, float]
"""For each agent, a mark that changes when its work on the file does."""


def has_peers(lain: Coordinator, agent: Agent, root: str) -> bool:
    """Whether anyone else has changed or claimed a file in this checkout."""
    traces: list[Edit | Claim] = [*lain.work.last_edits(), *lain.claims.recorded()]
    return any(each.agent_id != agent.id and each.place.root == root for each in traces)


def holders_of(lain: Coordinator, place: Location) -> Owners:
    return {
        claim.agent_id: claim.claimed_at
        for claim in lain.claims.on(place)
        if claim.intent == "edit" and claim.place.root == place.root
    }


async def owners_of(lain: Coordinator, places: Iterable[Location]) -> dict[Location, Owners]:
    """For files that differ from HEAD. A change that no hook saw goes to the file's holder."""
    files = {place.identity: place for place in places}
    edits = [edit for place in files.values() for edit in lain.work.of_file(place)]
    owners: dict[Location, Owners] = {place: {} for place in files.values()}
    for edit in await uncommitted(lain.work, edits):
        owners[files[edit.place.identity]][edit.agent_id] = edit.number
    return {place: found or holders_of(lain, place) for place, found in owners.items()}


def is_peer(lain: Coordinator, agent: Agent, owner_id: str, *, destructive: bool) -> bool:
    """A family may commit its members' work, and a finished subagent's work is its parent's."""
    owner = lain.agents.get(owner_id)
    if owner_id == UNKNOWN_WRITER:
        return destructive
    if owner is None or not are_kin(agent, owner):
        return True
    inherited = owner.parent_id == agent.id and not lain.agents.is_live(owner)
    return destructive and owner.id != agent.id and not inherited
