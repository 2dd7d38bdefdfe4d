"""The gate before an edit: deny it in `block`, or give the analysis itself in `advise`."""

import asyncio
import shlex

from lain_server.agents.caller import Caller
from lain_server.changes.contents import ABSENT
from lain_server.common.text import plain
from lain_server.gate.policy import Decision
from lain_server.languages.registry import is_test_file
from lain_server.notices import wording
from lain_server.notices.reply import Reply
from lain_server.operations import steering
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.deferring import in_advance, now_or_later
from lain_server.operations.demands import REASONS, next_step
from lain_server.operations.status import file_status, is_gated
from lain_server.repo.locations import Location

_NEXT_HOOKS_SECS = 0.05
"""The hooks that follow a read at once should find the coordinator idle."""


def prepare_advice(lain: Coordinator, caller: Caller, place: Location) -> None:
    """A model reads a file seconds before it edits it, which is time enough for the analysis."""

    async def study() -> None:
        await asyncio.sleep(_NEXT_HOOKS_SECS)
        from lain_server.operations.advice import survey_in_spare_time  # Slow to import.

        await survey_in_spare_time(lain, place)

    if (
        is_gated(place)
        and lain.checkouts.is_attached(place.root)
        and steering.gate_mode(lain, caller.agent, caller.settings) == "advise"
        and not lain.inbox.was_told(caller.agent.id, _advice_topic(place))
    ):
        in_advance(lain, study())


async def check_gate(
    lain: Coordinator, caller: Caller, place: Location, reply: Reply, *, is_new: bool
) -> None:
    agent, settings, inbox = caller.agent, caller.settings, lain.inbox
    mode = steering.gate_mode(lain, agent, settings)
    advised = _advice_topic(place)
    if mode == "off" or not is_gated(place):
        return
    if (
        mode == "advise"
        and inbox.was_told(agent.id, advised)
        and not lain.evidence.get(agent.id, place)
    ):
        return
    decision = await file_status(lain, agent, settings, place)
    step, denied = next_step(decision, place, settings), lain.memory.of(agent.id).denied_by_gate
    fact = _fact(place, decision, is_new=is_new)
    if decision.satisfied:
        denied.discard(place)
        if step and inbox.first_time(agent.id, f"smoke note:{place.file}"):
            reply.context.append(f"lain: {fact}{_other_users(lain, caller, place)} {step}")
    elif mode == "block":
        denied.add(place)
        lain.agents.log("denied", agent.id, place, decision.status)
        reply.denial.append(
            f"lain: {fact} {step} Then repeat this edit.{_from_a_shell(place, decision, is_new)}"
        )
    elif is_new:
        if inbox.first_time(agent.id, "advised:new files"):
            reply.notices.append(f"lain: {fact} To satisfy the gate: {step}")
    elif not _created_by(lain, caller, place) and inbox.first_time(agent.id, advised):
        if not is_test_file(place.path):
            reply.notices.append(
                f"lain: {plain(place.path)} is {decision.status}. To satisfy the gate: {step}"
            )
        from lain_server.operations.advice import analysis  # Slow to import.

        await now_or_later(lain, agent.id, place.root, advised, analysis(lain, place))


def _advice_topic(place: Location) -> str:
    return f"advised:{place.file}"


def _fact(place: Location, decision: Decision, *, is_new: bool) -> str:
    reason = "is new, and similar code may exist" if is_new else REASONS.get(decision.status)
    return f"{plain(place.path)} {reason}."


def _other_users(lain: Coordinator, caller: Caller, place: Location) -> str:
    """An empty answer about one definition must not pass for one about its file."""
    evidence = lain.evidence.get(caller.agent.id, place)
    if not evidence or not evidence.dependents:
        return ""
    users = wording.paths(evidence.dependents)
    return f" That is only for what you asked about: the file itself is used by {users}."


def _from_a_shell(place: Location, decision: Decision, is_new: bool) -> str:
    """Without lain's MCP server wired, the gate must still be possible to satisfy."""
    if decision.status == "needs_broad_smoke":
        return ""
    path = shlex.quote(plain(place.path))
    command = 'call find_similar \'{"code": "..."}\'' if is_new else f"impact {path}"
    return f" (Without that tool, run `lain {command}`.)"


def _created_by(lain: Coordinator, caller: Caller, place: Location) -> bool:
    edits = lain.work.of_file(place)
    return bool(edits) and edits[0].before == ABSENT and edits[0].agent_id == caller.agent.id
