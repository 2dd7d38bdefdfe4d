"""Keep memory and history bounded."""

import asyncio
import logging

from lain_server.common.limits import DAY, HISTORY_SECS
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.standing_breaks import still_standing

log = logging.getLogger(__name__)
_SWEEP_SECS = 5
_SWEEPS_PER_TRIM = 60


async def keep_tidy(lain: Coordinator) -> None:
    sweeps = 0
    while True:
        await asyncio.sleep(_SWEEP_SECS)
        try:
            await sweep(lain)
            if sweeps % _SWEEPS_PER_TRIM == 0:
                await trim(lain)
        except Exception as error:
            log.warning("upkeep failed and will be tried again: %s", error)
        sweeps += 1


async def sweep(lain: Coordinator) -> None:
    """Notice dead agents and lapsed claims that no request has run into."""
    lain.agents.live()
    lain.claims.standing()
    if lain.team.is_shared:
        await still_standing(lain, list(lain.breaks.table))
    await lain.checkouts.drop_idle()
    lain.database.commit()


async def trim(lain: Coordinator) -> None:
    """An ended session keeps its evidence for a day, in case it is resumed."""
    now = lain.clock()
    lain.work.trim()
    lain.breaks.trim(now - DAY)
    for agent in lain.agents.table:
        lain.inbox.forget(agent.id, before=now - HISTORY_SECS)
        if not agent.ending:
            continue
        lain.memory.agents.pop(agent.id, None)
        lain.blocked.forget(agent.id)
        if now - agent.last_seen > DAY:
            lain.evidence.forget(agent.id)
            lain.inbox.forget(agent.id)
            if not lain.work.of_agent(agent.id) and not lain.claims.of(agent.id):
                lain.work.forget_readings(agent.id)
                lain.agents.forget(agent)
    lain.database.commit()
    lain.events.trim()
    saved = await asyncio.to_thread(lain.versions.saved_digests)
    await asyncio.to_thread(lain.versions.trim, saved - lain.work.digests())
