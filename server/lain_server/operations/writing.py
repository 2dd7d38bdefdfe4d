"""The one write operation: check a plan, observe what came of it, and wait for its assessment.

An edit, a patch, a shell command and a restore differ only in the plan.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from lain_server.agents.caller import Caller
from lain_server.changes.calls import OpenCall, Reach, Target, Write
from lain_server.changes.journal import viewer_of
from lain_server.claims.rules import Claim, Verdict
from lain_server.common.tasks import Deadline
from lain_server.common.text import listed, plain
from lain_server.conflicts import collisions
from lain_server.conflicts.obstacles import Obstacle
from lain_server.gate import checking, steering
from lain_server.gate.status import is_gated
from lain_server.impact.edit_diff import touched_symbols
from lain_server.languages.registry import is_indexed
from lain_server.notices.notice import Note
from lain_server.notices.reply import Reply
from lain_server.operations import claiming, surveys
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.moving import follow_moves
from lain_server.shell.effects import GitOperation, StateChange

_SYMBOL_LOOKUP_SECS = 0.4
_OUTSIDE_ANY_SYMBOL = "<module>"
_SHARE_ALONE = 0.2
"""How much of its time a hook waits for `git status` where nobody else's work is at stake."""
_LOOK_AGAIN_SECS = 0.05
_LINGER_NS = {True: 120 * 10**9, False: 600 * 10**9}
"""How long a command that goes on unwatched explains changes: to any file, or to those it names."""
_AFTERMATH_NS = 10 * 10**9
_TOO_SLOW = "the check took too long."

Ending = Literal["done", "continues", "unknown"]


@dataclass(slots=True)
class Plan:
    """What one tool call means to do."""

    call_id: str
    attempt: str
    """Equal for a repeat of the call."""
    writes: list[Write] = field(default_factory=list)
    is_command: bool = False
    more_writes: Callable[[], Awaitable[list[Write]]] | None = None
    """Finds the files below its folders that matter to someone else."""
    git: dict[tuple[str, str], list[GitOperation]] = field(default_factory=dict)
    state: dict[tuple[str, str], list[StateChange]] = field(default_factory=dict)
    """Both by checkout and repository."""
    roots: list[str] = field(default_factory=list)
    """The checkouts where it may change files that it does not name."""
    reach: Reach = "anything"
    unread: str = ""
    """Why some of what it may discard could not be worked out."""
    left_out: list[str] = field(default_factory=list)
    """Why other parts of it, which discard nothing, are not checked."""

    def leave_out(self, why: str, *, may_discard: bool) -> None:
        if may_discard:
            self.unread = self.unread or why
        else:
            self.left_out.append(why)


@dataclass(slots=True)
class _Findings:
    """Filled in as the checks go, so that what was found before the deadline counts."""

    wanted: list[Claim] = field(default_factory=list)
    verdict: Verdict = field(default_factory=Verdict)
    obstacles: list[Obstacle] = field(default_factory=list)
    gate_denials: list[str] = field(default_factory=list)
    checked: set[object] = field(default_factory=set)


async def before_write(
    lain: Coordinator, caller: Caller, plan: Plan, reply: Reply, deadline: Deadline
) -> None:
    """Claim all of the plan's files or none, and put any denial in `reply`."""
    agent, found = caller.agent, _Findings()
    try:
        async with asyncio.timeout_at(deadline.at):
            await _check(lain, caller, plan, found)
    except TimeoutError:
        found.obstacles += _left_unchecked(lain, caller, plan, found)
    if plan.unread:
        found.obstacles.append(collisions.unchecked("this command", plan.unread))
    if clashes := [clash for obstacle in found.obstacles for clash in obstacle.clashes]:
        reply.conflict = claiming.claim_result(
            lain, found.wanted, Verdict(clashes, found.verdict.advisories)
        )
    denial = lain.pauses.denial(caller, found.obstacles, plan.attempt, exact=plan.is_command)
    if denial or found.gate_denials:
        reply.denial += [denial] if denial else found.gate_denials
        claiming.give_back(lain, agent, [write.place for write in plan.writes])
        return None if denial else steering.spend_once(lain.gate, agent)
    lain.pauses.let_through(caller, found.obstacles, plan.attempt, exact=plan.is_command)
    for why in plan.left_out:
        words = f"part of this command was not checked: {plain(why, 300)}"
        lain.outbox.send(agent.id, Note(f"unchecked:{why}", words))
    if contested := {clash.wanted.place for clash in found.verdict.conflicts}:
        # It goes ahead regardless, so protect the files that are free.
        await claiming.request(lain, [it for it in found.wanted if it.place not in contested])
    if plan.writes or plan.roots:
        await _begin(lain, caller, plan, deadline)


async def after_write(
    lain: Coordinator, caller: Caller, plan: Plan, deadline: Deadline, ending: Ending = "done"
) -> None:
    """`plan` is as the client reports it, which is all there is if no hook came before."""
    call = lain.journal.calls.get(caller.agent.id, plan.call_id) or _renamed(lain, caller, plan)
    if call is None and not plan.is_command:
        call = replace(open_call(lain, caller, plan), started_ns=0)
    if call:
        call.writes |= {write.place.file: write for write in plan.writes}
        await finish_calls(lain, caller, {call.id: (call, ending)}, deadline)
    if not plan.is_command or (call and any(is_gated(it.place) for it in call.targets)):
        steering.spend_once(lain.gate, caller.agent)


async def finish_calls(
    lain: Coordinator, caller: Caller, calls: dict[str, tuple[OpenCall, Ending]], deadline: Deadline
) -> None:
    agent, tasks = caller.agent, []
    for call, ending in calls.values():
        tasks += [lain.background.start(_observe(lain, caller, call, ending))]
    patience = max(_patience(lain, caller, call, deadline) for call, _ in calls.values())
    await deadline.wait(tasks, patience)
    advice = [task for each in calls for task in lain.call_work.pop((agent.id, each), [])]
    await wait_for_index_work(
        lain, agent.root, advice + lain.assessments.under_way(agent.id), deadline
    )


async def after_other_hooks(lain: Coordinator, caller: Caller, call_ids: Sequence[str]) -> None:
    """A formatter hook runs beside lain's, so its change is there only once the batch has ended."""
    for call_id in call_ids:
        if call := lain.recent_edits.pop((caller.agent.id, call_id), None):
            call.until_ns += _AFTERMATH_NS
            await lain.journal.look([target.place for target in call.targets], reporting=call)


async def wait_for_index_work(
    lain: Coordinator, root: str, tasks: Sequence[asyncio.Task[None]], deadline: Deadline
) -> bool:
    """Whether they finished. A hook does not wait for an index that has much left to read."""
    while not await deadline.wait(tasks, _LOOK_AGAIN_SECS):
        if not deadline.left or (
            lain.standing_breaks.is_served(root) and lain.checkouts.is_busy(root)
        ):
            return False
    return True


def open_call(lain: Coordinator, caller: Caller, plan: Plan) -> OpenCall:
    agent = caller.agent
    return OpenCall(
        plan.call_id,
        viewer_of(agent),
        agent.turn,
        lain.clock(),
        time.time_ns(),
        caller.settings.undo,
        plan.is_command,
        [Target(write.place, write.how) for write in plan.writes],
        {root: lain.journal.head_of(root) for root in plan.roots},
        plan.reach,
        "starting" if plan.roots else "running",
        writes={write.place.file: write for write in plan.writes},
    )


async def _check(lain: Coordinator, caller: Caller, plan: Plan, found: _Findings) -> None:
    agent, named = caller.agent, list(plan.writes)
    if plan.more_writes:
        places = {write.place for write in named}
        plan.writes += [it for it in await plan.more_writes() if it.place not in places]
    found.checked.add("folders")
    await lain.journal.look([write.place for write in plan.writes], saves=caller.settings.undo)
    found.wanted = [await _claim_for(lain, caller, write) for write in plan.writes]
    found.verdict = await claiming.request(lain, found.wanted)
    claiming.log_conflicts(lain, found.verdict)
    found.obstacles += [lain.collisions.held_by_peer(caller, it) for it in found.verdict.conflicts]
    for write in plan.writes:
        lain.blocked.discard(agent.id, write.place)  # It is here again, so it needs no word.
        lain.collisions.tell_if_unprotected(caller, write.place)
        found.obstacles += filter(None, [collisions.wrong_worktree(caller, write.place)])
        if write.how in ("replace", "edit cell", "move"):
            found.obstacles += await lain.collisions.unseen_work(caller, write)
        found.checked.add(write.place)
    for (root, repository), operations in plan.git.items():
        obstacle = await lain.git_guard.obstacle_in(caller, root, repository, operations)
        found.obstacles[:0] = filter(None, [obstacle])
        found.checked.add(root)
    for key, changes in plan.state.items():
        operations = plan.git.get(key, [])
        shared = await lain.git_state.obstacles_in(caller, *key, changes, operations)
        found.obstacles = sorted(shared + found.obstacles, key=lambda it: it.always_passable)
        found.checked.add(key)
    if not plan.is_command or any(is_gated(write.place) for write in named):
        steering.begin_edit(lain.gate, agent)
    for write in named:
        if denial := await checking.denial_of(lain.gate, caller, write, by_command=plan.is_command):
            found.gate_denials.append(denial)
        elif not (found.obstacles or plan.unread):
            advisories = [it for it in found.verdict.advisories if it.wanted.place == write.place]
            await lain.neighbours.on_edit(agent, write, advisories)


def _left_unchecked(
    lain: Coordinator, caller: Caller, plan: Plan, found: _Findings
) -> list[Obstacle]:
    """What may undo someone's work is paused. The rest goes ahead, and the agent is told."""
    doubts = [
        lain.git_guard.could_not_tell(
            caller, root, operations, f"`git status` in {root} took too long."
        )
        for (root, _), operations in plan.git.items()
        if root not in found.checked
    ]
    doubts += [
        lain.git_state.could_not_tell(caller, key[0], changes, _TOO_SLOW)
        for key, changes in plan.state.items()
        if key not in found.checked
    ]
    left = [write for write in plan.writes if write.place not in found.checked]
    histories = (lain.journal.histories.get(it.place) for it in left if it.how == "replace")
    if "folders" not in found.checked or any(
        it and it.workers - {caller.agent.id} for it in histories
    ):
        doubts.append(collisions.unchecked("this write", _TOO_SLOW))
    elif left or not doubts:
        what = (
            plain(listed([write.place.path for write in left or plan.writes], 3)) or "this command"
        )
        words = (
            f"{what} was not checked {'for unseen work' if left else 'by the gate'}: {_TOO_SLOW}"
        )
        lain.outbox.send(caller.agent.id, Note("unchecked", words))
    return [doubt for doubt in doubts if doubt]


async def _claim_for(lain: Coordinator, caller: Caller, write: Write) -> Claim:
    """The whole file, or just the symbols touched when a peer holds others in it."""
    claim, place = claiming.hook_claim(lain, caller, write.place), write.place
    if not write.result or not place.root or not is_indexed(place.path):
        return claim
    conflicts, known = lain.claims.judge([claim]).conflicts, lain.journal.content_of(place)
    if not conflicts or not known or not all(clash.held.symbols for clash in conflicts):
        return claim
    contents = known.data, write.result(known.data)
    symbols = await lain.checkouts.ask_within(
        _SYMBOL_LOOKUP_SECS, place.root, lambda graph: touched_symbols(graph, place.path, *contents)
    )
    return (
        claim
        if symbols is None
        else replace(claim, symbols=tuple(symbols) or (_OUTSIDE_ANY_SYMBOL,))
    )


async def _begin(lain: Coordinator, caller: Caller, plan: Plan, deadline: Deadline) -> None:
    agent, call = caller.agent, open_call(lain, caller, plan)
    lain.journal.calls.put(call)
    work = lain.call_work[agent.id, call.id] = []
    if plan.roots:
        work.append(lain.background.start(surveys.before_call(lain, call)))
        await deadline.wait(work, _patience(lain, caller, call, deadline))
    for write in () if plan.is_command else plan.writes:
        lain.assessments.anticipate(agent, caller.settings, write)
        if call.saves:
            lain.journal.expect(write)
        work += filter(None, [checking.start_advice(lain.gate, caller, write.place)])
    if not plan.is_command and caller.settings.report == "full":
        await wait_for_index_work(lain, agent.root, work, deadline)


async def _observe(lain: Coordinator, caller: Caller, call: OpenCall, ending: Ending) -> None:
    calls, places = lain.journal.calls, [target.place for target in call.targets]
    is_starting, call.until_ns = call.state == "starting", time.time_ns()
    before = lain.call_work.get((call.agent_id, call.id), []) if is_starting else []
    try:
        try:
            call.is_reported = ending != "unknown"
            await lain.journal.look(
                places, saves=call.saves, reporting=call if call.is_reported else None
            )
        finally:
            claiming.give_back(lain, caller.agent, places)
        if before:
            await asyncio.wait(before)
        await surveys.after_call(lain, call)
        if call.is_command:
            await follow_moves(lain.journal, call)
    finally:
        if ending == "done" or not call.is_command:
            calls.close(call)
        elif calls.is_open(call):
            call.state = "background" if ending == "continues" else "unsure"
            call.until_ns += _LINGER_NS[bool(call.heads)]
            calls.put(call)
    if not call.is_command and ending == "done":
        for target in call.targets:
            target.done = True
        lain.recent_edits[call.agent_id, call.id] = call


def _renamed(lain: Coordinator, caller: Caller, plan: Plan) -> OpenCall | None:
    """Hooks wired by hand may give the two halves of an edit no common id."""
    places = [write.place for write in plan.writes]
    edits = (call for call in lain.journal.calls.of(caller.agent.id) if not call.is_command)
    same = (call for call in edits if [target.place for target in call.targets] == places)
    return None if plan.is_command else next(same, None)


def _patience(lain: Coordinator, caller: Caller, call: OpenCall, deadline: Deadline) -> float:
    others = [it for it in lain.journal.calls.running() if it.agent_id != call.agent_id]
    is_alone = not others and not any(
        lain.git_guard.has_peers(caller.agent, it) for it in call.heads
    )
    return deadline.left * (_SHARE_ALONE if is_alone and call.heads else 1)
