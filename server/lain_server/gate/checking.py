"""The gate before a write: deny it in `block` and `strict`, or only advise."""

import asyncio
import os
import shlex

from lain_server.agents.caller import Caller
from lain_server.changes.calls import Write
from lain_server.changes.contents import NO_DIGEST, read_file
from lain_server.common.text import listed, plain
from lain_server.gate import steering
from lain_server.gate.demands import REASONS, next_step
from lain_server.gate.policy import Decision
from lain_server.gate.state import Gate
from lain_server.gate.status import file_status, is_gated
from lain_server.impact.edit_diff import Change, edit_impact
from lain_server.index.graph import Graph
from lain_server.languages.registry import is_test_file
from lain_server.notices import wording
from lain_server.notices.notice import Aside, Note, Once
from lain_server.notices.outbox import person_of
from lain_server.repo.locations import Location

_NEXT_HOOKS_SECS = 0.05
"""The hooks that follow a read at once should find the coordinator idle."""
_INTERFACE_SECS = 0.9


def prepare_advice(gate: Gate, caller: Caller, place: Location) -> None:
    """A model reads a file seconds before it edits it, which is time enough for the analysis."""

    async def study() -> None:
        await asyncio.sleep(_NEXT_HOOKS_SECS)
        from lain_server.gate.advice import survey_in_spare_time  # Slow to import.

        await survey_in_spare_time(gate.checkouts, place, full=caller.settings.report == "full")

    if (
        is_gated(place)
        and gate.checkouts.is_attached(place.root)
        and steering.gate_mode(gate.agents, caller.agent, caller.settings) == "advise"
        and not gate.outbox.was_told(caller.agent.id, _advice_topic(place))
    ):
        gate.background.start(study())


async def denial_of(gate: Gate, caller: Caller, write: Write, *, by_command: bool) -> str:
    """Why the gate stops this write, or nothing."""
    agent, settings, place = caller.agent, caller.settings, write.place
    mode = steering.gate_mode(gate.agents, agent, settings)
    if mode == "off" or not is_gated(place) or (by_command and mode == "advise"):
        return ""
    if (
        mode == "advise"
        and _was_advised(gate, caller, place)
        and not gate.evidence.get(agent.id, place)
    ):
        return ""
    decision, is_new = (
        await file_status(gate, agent, settings, place),
        not os.path.lexists(place.file),
    )
    step, denied = next_step(decision, place, settings), gate.of(agent.id).denied
    fact, call = _fact(place, decision, is_new=is_new), "command" if by_command else "edit"
    if mode == "strict" and (changes := await _unexamined(gate, caller, write)):
        denied.add(place)
        gate.agents.log("denied", agent.id, place, f"no evidence on {changes[0].symbol}")
        return _strict_denial(place, changes, call)
    if decision.satisfied:
        denied.discard(place)
        if step:
            words = f"{fact}{_other_users(gate, caller, place)} {step}"
            gate.outbox.send(agent.id, Once(f"smoke note:{place.file}", words))
    elif mode != "advise":
        denied.add(place)
        gate.agents.log("denied", agent.id, place, decision.status)
        return (
            f"lain: {fact} {step} Then repeat this {call}.{_from_a_shell(place, decision, is_new)}"
        )
    elif not is_test_file(place.path) and not _created_by(gate, caller, place):
        words = f"{plain(place.path)} is {decision.status}." if not is_new else fact
        topic = _advice_topic(place) if settings.report == "full" and not is_new else "gate"
        reader = person_of(agent.parent_id or agent.id)
        gate.outbox.send(reader, Once(topic, f"{words} To satisfy the gate: {step}"))
    return ""


def start_advice(gate: Gate, caller: Caller, place: Location) -> asyncio.Task[None] | None:
    """Once for each file that an agent edits unanalysed: what it could not see from the file."""
    agent, topic = caller.agent, _advice_topic(place)

    async def advise() -> None:
        from lain_server.gate.advice import analysis  # Slow to import.

        is_full = caller.settings.report == "full"
        if not (await file_status(gate, agent, caller.settings, place)).satisfied and (
            words := await analysis(gate.checkouts, place, full=is_full)
        ):
            gate.outbox.send(agent.id, Note(topic, words))

    is_wanted = (
        is_gated(place)
        and steering.gate_mode(gate.agents, agent, caller.settings) == "advise"
        and not _was_advised(gate, caller, place)
        and os.path.lexists(place.file)
        and not _created_by(gate, caller, place)
    )
    if is_wanted and gate.outbox.first_time(agent.id, topic):
        return gate.background.start(advise())
    return None


async def _unexamined(gate: Gate, caller: Caller, write: Write) -> list[Change]:
    """The interfaces that the write changes, that other files use, and that no evidence covers."""
    place, result = write.place, write.result
    if result is None:
        return []

    def question(graph: Graph) -> list[Change] | None:
        before = read_file(place.file).data
        impact = edit_impact(graph, place.path, before, result(before), lambda _: False)
        return impact.changes if graph.complete else None

    changes = await gate.checkouts.ask_within(_INTERFACE_SECS, place.root, question)
    if changes is None:
        words = f"the index is busy, so strict did not check this edit to {plain(place.path)}."
        gate.outbox.send(caller.agent.id, Aside(f"strict:{place.file}", words))
    evidence = gate.evidence.get(caller.agent.id, place)
    is_current = (await file_status(gate, caller.agent, caller.settings, place)).status not in (
        "stale",
        "unanalyzed",
    )
    covered = evidence.symbols if evidence and is_current else []
    return [
        change
        for change in changes or ()
        if change.may_break and any(each.filepath != place.path for each in change.callers)
        if change.symbol not in covered
        if change.symbol_kind != "constructor" or change.symbol.rpartition(".")[0] not in covered
    ]


def _strict_denial(place: Location, changes: list[Change], call: str) -> str:
    path, names = plain(place.path), [plain(change.symbol, 80) for change in changes]
    likewise = f", and likewise for {listed(names[1:], 8)}" if names[1:] else ""
    return (
        f"lain: this {call} changes the interface of {listed(names, 3)}, which other files use. "
        f'Call get_dependents with filepath "{path}" and symbol "{names[0]}"{likewise}. '
        f"Then repeat this {call}. "
        f"(Without that tool, run `lain impact {shlex.quote(f'{path}::{names[0]}')}`.)"
    )


def _advice_topic(place: Location) -> str:
    return f"advised:{place.file}"


def _was_advised(gate: Gate, caller: Caller, place: Location) -> bool:
    return gate.outbox.was_told(caller.agent.id, _advice_topic(place))


def _fact(place: Location, decision: Decision, *, is_new: bool) -> str:
    reason = "is new, and similar code may exist" if is_new else REASONS.get(decision.status)
    return f"{plain(place.path)} {reason}."


def _other_users(gate: Gate, caller: Caller, place: Location) -> str:
    """An empty answer about one definition must not pass for one about its file."""
    evidence = gate.evidence.get(caller.agent.id, place)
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


def _created_by(gate: Gate, caller: Caller, place: Location) -> bool:
    revisions = gate.revisions.of_file(place)
    return bool(revisions) and (revisions[0].before, revisions[0].agent_id) == (
        NO_DIGEST,
        caller.agent.id,
    )
