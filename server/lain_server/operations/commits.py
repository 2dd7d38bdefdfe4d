"""Keep a live peer's work out of someone else's commit."""

from collections.abc import Sequence
from typing import Literal

import msgspec

from lain_server.agents.caller import Caller
from lain_server.agents.roster import are_kin
from lain_server.changes.uncommitted import uncommitted
from lain_server.operations import claiming
from lain_server.operations.coordinator import Coordinator
from lain_server.repo.locations import Location


class PeersFile(msgspec.Struct, frozen=True):
    path: str
    agent_id: str
    name: str
    reason: Literal["claimed", "uncommitted"]


async def peers_files(
    lain: Coordinator, caller: Caller, places: Sequence[Location]
) -> list[PeersFile]:
    agents, found = lain.agents, {}
    edits = [
        edit
        for place in places
        for edit in lain.work.of_file(place)
        if (peer := agents.heir_of(edit.agent_id)) and not are_kin(caller.agent, peer)
    ]
    for edit in await uncommitted(lain.work, edits):
        key = edit.place.path, edit.agent_id
        found[key] = PeersFile(*key, agents.name_of(edit.agent_id), "uncommitted")
    wanted = [claiming.hook_claim(lain, caller, place) for place in places]
    for clash in lain.claims.judge(wanted).conflicts:
        key = clash.wanted.place.path, clash.held.agent_id
        found[key] = PeersFile(*key, agents.name_of(clash.held.agent_id), "claimed")
    return list(found.values())
