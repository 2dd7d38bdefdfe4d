"""Keep a live peer's work out of someone else's commit."""

from collections.abc import Sequence
from typing import Literal

import msgspec

from lain_server.agents.caller import Caller
from lain_server.agents.relations import relation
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
    agents, histories, found = lain.agents, lain.journal.histories, {}
    await lain.journal.weaves(place for place in places if histories.get(place))
    for history in filter(None, map(histories.get, places)):
        for worker in history.workers:
            if relation(agents, caller.agent, worker) == "peer":
                key = history.place.path, worker
                found[key] = PeersFile(*key, agents.name_of(worker), "uncommitted")
    wanted = [claiming.hook_claim(lain, caller, place) for place in places]
    for clash in lain.claims.judge(wanted).conflicts:
        key = clash.wanted.place.path, clash.held.agent_id
        found[key] = PeersFile(*key, agents.name_of(clash.held.agent_id), "claimed")
    return list(found.values())
