"""Notice what no request runs into, and keep memory and history bounded."""

import asyncio
import logging
import time

from lain_server.common.limits import DAY, HISTORY_SECS
from lain_server.common.tasks import off_loop
from lain_server.operations import git_watching, surveys
from lain_server.operations.coordinator import Coordinator
from lain_server.store.slots import clear_unused

log = logging.getLogger(__name__)
_SWEEP_SECS = 5
_SWEEPS_PER_TRIM = 60
_INDEX_WAIT_SECS = 1


async def keep_tidy(lain: Coordinator) -> None:
    lain.assessments.resume()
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
    """Dead agents, lapsed claims, and changes that no hook saw."""
    lain.agents.live()
    lain.claims.standing()
    lain.blocked.wake_the_freed()  # Another machine may have held the file.
    journal = lain.journal
    journal.calls.trim(lain.clock())
    for call in journal.calls.running():
        agent = lain.agents.get(call.agent_id)
        if not call.until_ns and (agent is None or agent.ending):
            call.state, call.until_ns = "unsure", time.time_ns()
        if call.state in ("background", "unsure"):
            is_over = time.time_ns() >= call.until_ns
            await journal.look(target.place for target in call.targets)
            await surveys.after_call(lain, call)
            journal.calls.close(*[call] * is_over)
    for root in journal.histories.watched_roots():
        await journal.changed_files(root)
    await git_watching.sweep(lain)
    await lain.commit_waits.check()
    if lain.team.is_shared:  # Other machines cannot look for themselves whether one was undone.
        await lain.standing_breaks.among(list(lain.breaks.table), _INDEX_WAIT_SECS)
    lain.forecasts.sweep()
    await lain.checkouts.drop_idle()
    await off_loop(clear_unused, lain.home, time.time())
    lain.database.commit()


async def trim(lain: Coordinator) -> None:
    """An ended session keeps its evidence for a day, in case it is resumed."""
    now, histories = lain.clock(), lain.journal.histories
    for row in lain.breaks.table:
        history = histories.get(row.place)
        if now - row.at > (HISTORY_SECS if history and row.agent_id in history.workers else DAY):
            lain.breaks.table.delete(row)
    lain.undos.delete(*(it for it in lain.undos if now - it.at > HISTORY_SECS))
    lain.overwrites.trim(now - HISTORY_SECS)
    lain.waker.trim()
    lain.makers.trim(now - HISTORY_SECS)
    lain.outbox.trim(now - HISTORY_SECS)
    authors = {author for history in histories.table for author in history.authors}
    authors |= {agent.parent_id for agent in lain.agents.table if agent.id in authors}
    for agent in lain.agents.table:
        if not agent.ending:
            continue
        lain.gate.standings.pop(agent.id, None)
        lain.finish_check.late.pop(agent.id, None)
        lain.alerts.forget(agent.id)
        lain.commit_waits.forget(agent.id)
        lain.assessments.forget(agent.id)
        if now - agent.last_seen > DAY:
            lain.presence.forget(agent.id)
            lain.seats.forget(agent.id)
            lain.gate.evidence.forget(agent.id)
            lain.outbox.forget_told(agent.id)
            has_traces = lain.journal.revisions.last_of(agent.id) or lain.claims.of(agent.id)
            if not has_traces and agent.id not in authors and now - agent.last_seen > HISTORY_SECS:
                lain.agents.forget(agent)
    await lain.journal.trim()
    lain.database.commit()
    lain.events.trim()
