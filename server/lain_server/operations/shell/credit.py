"""Decide who made a change that was found after a command, and record it."""

from dataclasses import dataclass

from lain_server.agents.caller import Caller
from lain_server.agents.roster import are_kin
from lain_server.changes.contents import digest_of, read_content
from lain_server.changes.work import UNKNOWN_WRITER
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.shell.owners import holders_of
from lain_server.operations.shell.running import RunningCommand
from lain_server.operations.writes import record_write
from lain_server.repo.locations import Location


@dataclass(frozen=True, slots=True)
class Change:
    place: Location
    before: bytes | None
    after: bytes | None
    committed: bytes | None = None
    rivals: frozenset[str] = frozenset()
    """Other agents that may have made it. With any, its writer is unknown."""


def attribute(
    lain: Coordinator, caller: Caller, command: RunningCommand, found: Change
) -> Change | None:
    """None when the change is accounted for by another call, past or still running."""
    place, before, after = found.place, found.before, found.after
    meanwhile = [edit for edit in lain.work.of_file(place) if edit.number > command.last_edit]
    if meanwhile:
        before, after = lain.versions.load(meanwhile[-1].after), read_content(place.file)
    if before == after:
        return None
    if place in command.targets:
        return Change(place, before, after, found.committed)
    rivals = {edit.agent_id for edit in meanwhile}
    for other in lain.commands.at(lain.clock()):
        if other is command or not lain.agents.is_live(lain.agents.get(other.agent_id)):
            continue
        if place in other.targets:
            return None
        if place.root in other.snapshots:
            rivals.add(other.agent_id)
    for agent_id, memory in lain.memory.agents.items():
        if place.identity not in memory.before_edit:
            continue
        start, result = memory.before_edit[place.identity], memory.expected.get(place.identity)
        if result and result(start) == after:
            return None
        if not result and start == before:
            rivals.add(agent_id)
    strangers = {it for it in rivals if not are_kin(caller.agent, lain.agents.get(it))}
    return Change(place, before, after, found.committed, frozenset(strangers))


def record(lain: Coordinator, caller: Caller, change: Change) -> None:
    place, save = change.place, caller.settings.undo
    if not change.rivals:
        record_write(lain, caller, place, change.before, change.after)
        return
    lain.work.record(None, place, change.before, change.after, save=save)
    lain.agents.log("edited", UNKNOWN_WRITER, place, f"during a command of {caller.agent.name}")


def save_holders_version(lain: Coordinator, caller: Caller, change: Change) -> None:
    """What no hook has reported in a claimed file is its holder's, and must be restorable."""
    place, edits = change.place, lain.work.of_file(change.place)
    holders = [lain.agents.get(holder) for holder in holders_of(lain, place)]
    if len(holders) != 1 or holders[0] is caller.agent or change.before is None:
        return
    if change.before == change.committed or (edits and edits[-1].after == digest_of(change.before)):
        return
    earlier = lain.versions.load(edits[-1].after) if edits else change.committed
    lain.work.record(holders[0], place, earlier, change.before, save=caller.settings.undo)
