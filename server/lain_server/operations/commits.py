"""Keep a live peer's work out of someone else's commit."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import msgspec

from lain_server.agents.caller import Caller
from lain_server.agents.relations import own_ids, relation
from lain_server.changes.heads import authors_in_blobs
from lain_server.common.tasks import off_loop
from lain_server.operations import claiming
from lain_server.operations.coordinator import Coordinator
from lain_server.repo.locations import Location


class PeersFile(msgspec.Struct, frozen=True):
    path: str
    agent_id: str
    name: str
    reason: Literal["claimed", "uncommitted"]


async def peers_files(
    lain: Coordinator, caller: Caller, root: Path, staged: Mapping[Location, str]
) -> list[PeersFile]:
    """`staged` has each file's blob. Where that is not known, the whole file is judged."""
    agents, histories, found = lain.agents, lain.journal.histories, {}
    weaves = await lain.journal.weaves(place for place in staged if histories.get(place))
    blobs = {place.path: (weave, staged[place]) for place, weave in weaves.items() if staged[place]}
    by_line = await off_loop(authors_in_blobs, root, blobs)
    for history in filter(None, map(histories.get, staged)):
        for worker in by_line.get(history.place.path, history.workers):
            if relation(agents, caller.agent, worker) == "peer":
                key = history.place.path, worker
                found[key] = PeersFile(*key, agents.name_of(worker), "uncommitted")
    own = own_ids(agents, caller.agent)
    unproven = (it for it in staged if not set() < by_line.get(it.path, set()) <= own)
    wanted = [claiming.hook_claim(lain, caller, place) for place in unproven]
    for clash in lain.claims.judge(wanted).conflicts:
        key = clash.wanted.place.path, clash.held.agent_id
        found[key] = PeersFile(*key, agents.name_of(clash.held.agent_id), "claimed")
    return list(found.values())
