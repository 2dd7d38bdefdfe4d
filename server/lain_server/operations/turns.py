"""The ends of a batch of tool calls, of a turn, and of an agent's memory."""

from collections.abc import Mapping

from lain_server.agents import profiles
from lain_server.agents.caller import Caller
from lain_server.agents.roster import Agent
from lain_server.changes.calls import OpenCall
from lain_server.common.tasks import Deadline
from lain_server.notices.notice import Note, Priority
from lain_server.notices.reply import Reply
from lain_server.operations import claiming, git_watching, news, writing
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.hook_events import Outcome

_UNFINISHED = Note(
    "finish unfinished",
    "the finish check is unfinished, because the index is busy. If it finds anything, you "
    "will hear with your next tool call, or when you stop again.",
)


async def end_batch(
    lain: Coordinator, caller: Caller, outcomes: Mapping[str, Outcome], deadline: Deadline
) -> None:
    """`outcomes` are by tool-use id, for the calls that the client lists."""
    lain.presence.of(caller.agent.id).batch += 1
    await deadline.wait(
        [lain.background.start(writing.after_other_hooks(lain, caller, list(outcomes)))]
    )
    await _end_unreported_calls(lain, caller, outcomes, deadline)


async def end_turn(
    lain: Coordinator, caller: Caller, deadline: Deadline, *, refused: bool = False
) -> None:
    agent, latest = caller.agent, lain.presence.of(caller.agent.id)
    if latest.batch:  # It stays 0 for a client that reports no batches.
        latest.batch += 1
    refusals: dict[str, Outcome] = {
        it.id: "failed" for it in lain.journal.calls.of(agent.id) if refused
    }
    await _end_unreported_calls(lain, caller, refusals, deadline)
    lain.claims.release([claim for claim in lain.claims.of(agent.id) if claim.hold == "turn"])
    agent.turn += 1
    lain.agents.table.put(agent)


async def try_to_finish(
    lain: Coordinator, caller: Caller, reply: Reply, deadline: Deadline, *, again: bool
) -> None:
    """Any notice makes the agent go on, so a second try gets only what it was promised."""
    agent, checks = caller.agent, lain.finish_check
    await _end_unreported_calls(lain, caller, {}, deadline)
    check = checks.late.pop(agent.id, None)
    if check and again:
        await deadline.wait([check])
    elif not again and caller.settings.finish_check:
        check, forecast = checks.start(caller), lain.forecasts.start_finish_check(caller)
        if check and not await writing.wait_for_index_work(lain, agent.root, [check], deadline):
            checks.late[agent.id] = check
            lain.outbox.send(agent.id, _UNFINISHED)
            check.add_done_callback(lambda _: lain.outbox.withdraw(agent.id, _UNFINISHED.key))
        if forecast:
            await writing.wait_for_index_work(lain, agent.root, [forecast], deadline)
            lain.forecasts.list_at_finish(caller)
    await news.pass_on(
        lain, caller, reply, deadline, Priority.ACTION if check or not again else None
    )
    if not reply.for_model:
        await end_turn(lain, caller, deadline)
        profiles.set_state(lain.agents, agent, "idle")
        lain.waker.ring_if_due(agent.id)
        if agent.handle.startswith("subagent:") and not agent.is_teammate:
            deliberate = [it for it in lain.claims.of(agent.id) if it.hold == "deliberate"]
            lain.last_claims[agent.id] = deliberate
            lain.agents.end(agent, "ended")


def go_idle(lain: Coordinator, teammate: Agent, name: str) -> None:
    """A teammate stops just as a subagent ends, and is known for one only by this later event."""
    teammate.is_teammate, teammate.state = True, "idle"
    lain.agents.renew(teammate)
    profiles.take_title(lain.agents, teammate, name)
    lain.agents.table.put(teammate)
    for claim in lain.last_claims.pop(teammate.id, []):
        if lain.claims.grant([claim]).conflicts:
            lain.claims.on_revoke(claim, "another agent took it as you went idle")


def forget_context(lain: Coordinator, agent: Agent) -> None:
    """The model no longer has what it was shown. What it wrote is still its own."""
    agent.context += 1
    lain.pauses.forget(agent.id)
    lain.agents.table.put(agent)


async def start_afresh(lain: Coordinator, caller: Caller, deadline: Deadline) -> None:
    """The context was cleared, so what the model was told once is news again."""
    forget_context(lain, caller.agent)
    lain.outbox.forget_told(caller.agent.id)
    lain.gate.evidence.forget(caller.agent.id)
    await end_turn(lain, caller, deadline)


async def _end_unreported_calls(
    lain: Coordinator, caller: Caller, outcomes: Mapping[str, Outcome], deadline: Deadline
) -> None:
    """A call that was refused, interrupted or left running is never reported on its own."""
    agent, calls = caller.agent, lain.journal.calls
    lain.presence.of(agent.id).runs_lain = None
    ending: dict[str, tuple[OpenCall, writing.Ending]] = {}
    for call in calls.of(agent.id):
        if call.until_ns:
            continue
        if outcomes.get(call.id) == "failed" and call.is_command:
            calls.close(call)
        else:
            ending[call.id] = (
                call,
                "continues" if outcomes.get(call.id) == "continues" else "unknown",
            )
    if ending:
        await writing.finish_calls(lain, caller, ending, deadline)
    refused = {call_id for call_id, outcome in outcomes.items() if outcome == "failed"}
    await git_watching.end_unreported(lain, caller, refused, deadline)
    claiming.give_back(lain, agent)
