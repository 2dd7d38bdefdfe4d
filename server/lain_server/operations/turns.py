"""The ends of a batch of tool calls, of a turn, and of an agent's memory."""

from lain_server.agents.caller import Caller
from lain_server.notices.reply import Reply
from lain_server.operations import alerts, claiming
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.finish import check_finish
from lain_server.operations.writes import is_kept


def end_batch(lain: Coordinator, caller: Caller) -> None:
    lain.memory.of(caller.agent.id).batch += 1
    _drop_unreported_calls(lain, caller)


def end_turn(lain: Coordinator, caller: Caller) -> None:
    agent, memory = caller.agent, lain.memory.of(caller.agent.id)
    if memory.batch:  # It stays 0 for a client that reports no batches.
        memory.batch += 1
    _drop_unreported_calls(lain, caller)
    lain.claims.release([claim for claim in lain.claims.of(agent.id) if claim.hold == "turn"])
    agent.turn += 1
    lain.agents.table.put(agent)


async def try_to_finish(lain: Coordinator, caller: Caller, reply: Reply, *, again: bool) -> None:
    """Anything in `reply.context` makes the agent go on, so a second try gets nothing."""
    claiming.release_edit_claims(lain, caller.agent.id)
    try:
        if not again:
            if caller.settings.finish_check:
                await check_finish(lain, caller, reply)
            await pass_on_news(lain, caller, reply)
    finally:
        if not reply.context:
            end_turn(lain, caller)
            if caller.agent.handle.startswith("subagent:"):
                lain.agents.end(caller.agent, "ended")


async def pass_on_news(lain: Coordinator, caller: Caller, reply: Reply) -> None:
    agent_id = caller.agent.id
    while reply.room < 0 and reply.context:  # One call can touch many files.
        note = reply.context.pop()
        lain.inbox.send(agent_id, note, note)
    while reply.room < 0 and len(reply.denial) > 1:  # The next attempt meets the rest.
        reply.denial.pop()
    lain.blocked.announce_free(agent_id)
    reply.context += lain.inbox.take(agent_id, reply.room)
    await alerts.give_alerts(lain, caller, reply)


def start_afresh(lain: Coordinator, caller: Caller) -> None:
    """The model's context was cleared, so what it was told once is news again."""
    lain.inbox.forget(caller.agent.id)
    lain.evidence.forget(caller.agent.id)
    end_turn(lain, caller)


def _drop_unreported_calls(lain: Coordinator, caller: Caller) -> None:
    """A call that the user or another hook refused is never reported on its own."""
    agent, memory = caller.agent, lain.memory.of(caller.agent.id)
    memory.runs_lain = None
    memory.before_edit.clear()
    lain.commands.forget(agent.id)
    held = lain.claims.of(agent.id)
    lain.claims.release([claim for claim in held if not is_kept(lain, caller, claim)])
