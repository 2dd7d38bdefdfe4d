"""Tell both sides when a command has changed a peer's file in a way that nobody was asked about."""

import shlex
from collections import defaultdict
from collections.abc import Sequence

from lain_server.agents.caller import Caller
from lain_server.changes.deltas import lines_of
from lain_server.changes.work import UNKNOWN_WRITER
from lain_server.common.text import listed, plain
from lain_server.operations import claiming
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.shell.credit import Change
from lain_server.operations.shell.owners import is_peer
from lain_server.operations.shell.running import RunningCommand
from lain_server.repo.locations import Location

_MAX_NOTES = 3


def tell_of_overwrites(
    lain: Coordinator, caller: Caller, command: RunningCommand, changes: Sequence[Change]
) -> list[str]:
    """Call it before `changes` are recorded. It returns the caller's own notes."""
    harmed: dict[str, list[Change]] = defaultdict(list)
    for change in changes:
        named = change.place in command.targets
        holders = set() if named else _holders_to_tell(lain, caller, change)
        for victim in holders | _losers(lain, caller, change, unseen_only=named):
            harmed[victim].append(change)
    notes = [_tell(lain, caller, victim, theirs) for victim, theirs in harmed.items()]
    return notes[:_MAX_NOTES]


def restore_command(lain: Coordinator, path: str, agent_id: str) -> str:
    agent = ["--agent", lain.agents.name_of(agent_id)] if agent_id else []
    return shlex.join(["lain", "restore", plain(path), *agent])


def harm_topic(caller: Caller, place: Location) -> str:
    """One for each command, so that what it did replaces an unread notice of what it would do."""
    return f"harmed:{caller.agent.id}:{caller.tool_use_id or place.file}"


def _losers(lain: Coordinator, caller: Caller, change: Change, *, unseen_only: bool) -> set[str]:
    """The agents whose uncommitted work the change undid."""
    place = change.place
    edits = lain.work.unseen(caller.agent.id, place) if unseen_only else lain.work.of_file(place)
    edits = [
        edit
        for edit in edits
        if edit.agent_id != UNKNOWN_WRITER
        if change.rivals or is_peer(lain, caller.agent, edit.agent_id, destructive=False)
    ]
    if not edits:
        return set()
    before, after, committed = (
        lines_of(place.path, content) for content in (change.before, change.after, change.committed)
    )
    return {
        edit.agent_id
        for edit in edits
        if (delta := lain.work.delta(edit))
        and delta.is_lost(before, None if change.after is None else after)
        and delta.is_lost(before, committed)
    }


def _holders_to_tell(lain: Coordinator, caller: Caller, change: Change) -> set[str]:
    verdict = lain.claims.judge([claiming.hook_claim(lain, caller, change.place)])
    return {
        held.agent_id
        for held in (clash.held for clash in verdict.conflicts)
        if held.place.root == change.place.root
        if lain.inbox.first_time(caller.agent.id, f"script:{change.place.file}:{held.claimed_at}")
    }


def _tell(lain: Coordinator, caller: Caller, victim: str, changes: list[Change]) -> str:
    agent, name, first = caller.agent, lain.agents.name_of(victim), changes[0]
    files = plain(listed([change.place.path for change in changes]), 300)
    rivals = {rival for change in changes for rival in change.rivals} - {UNKNOWN_WRITER}
    unclear = any(change.rivals for change in changes)
    for change in changes:
        writer = UNKNOWN_WRITER if change.rivals else agent.id
        lain.agents.log("overrode", writer, change.place, f"the work of {name}")

    undo = ""
    if caller.settings.undo and first.before is not None:
        wrote = any(edit.agent_id == victim for edit in lain.work.of_file(first.place))
        command = restore_command(lain, first.place.path, victim if wrote else "")
        undo = f" The earlier version is saved: `{command}` brings it back."
    if unclear:
        suspects = listed([agent.name, *sorted(map(lain.agents.name_of, rivals))])
        cause = f"an unknown writer changed {files} while {suspects} had calls running"
        to_victim = f"lain: {cause}. Your work there may be overwritten: read it again.{undo}"
        to_writer = f"lain: {cause}. {name} is working there; if it was you, mend it.{undo}"
    else:
        to_victim = (
            f"lain: a command run by {agent.name} overwrote {files}, where you are working. "
            f"Read it again before you edit.{undo}"
        )
        to_writer = (
            f"lain: your command overwrote {files}, where {name} is working. "
            f"Check that {name}'s work is still there.{undo}"
        )
    topic = harm_topic(caller, first.place)
    for other in (rivals | {victim}) - {agent.id}:
        lain.inbox.send(other, topic, to_victim if other == victim else to_writer)
    return to_victim if victim == agent.id else to_writer
