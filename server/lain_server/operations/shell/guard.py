"""Before a shell command, stop what would harm a peer. After it, record what it changed."""

import asyncio
import time
from dataclasses import dataclass, field

from lain_server.agents.caller import Caller
from lain_server.claims.rules import Verdict
from lain_server.notices.reply import Reply
from lain_server.operations import claiming
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.shell import credit, search
from lain_server.operations.shell.credit import Change
from lain_server.operations.shell.git_conflicts import git_conflicts
from lain_server.operations.shell.overwrites import tell_of_overwrites
from lain_server.operations.shell.owners import has_peers
from lain_server.operations.shell.reads import note_reads
from lain_server.operations.shell.running import RunningCommand
from lain_server.operations.shell.targets import targets_of
from lain_server.operations.writes import abandon_writes, claim_writes
from lain_server.shell.analysis import analyse_command
from lain_server.shell.effects import Effects

_SHORT_COMMAND_CHARS = 400
_MAX_NOTES = 4
_PATIENCE_SECS = 1.0
_PATIENCE_ALONE_SECS = 0.25


@dataclass(slots=True)
class Outcome:
    effects: Effects
    changes: list[Change] = field(default_factory=list)
    """Those that are the caller's own."""


async def before_command(lain: Coordinator, caller: Caller, text: str, reply: Reply) -> Effects:
    effects = await _analysed(caller, text)
    command = RunningCommand(
        caller.agent.id, effects, lain.clock(), time.time_ns(), lain.work.last_number
    )
    if caller.settings.shell_guard and not effects.reads_only:
        await _claim(lain, caller, command, text, reply)
        if reply.denial:
            return effects
        search.start_snapshots(lain, caller, command)
    lain.commands.start(caller.tool_use_id or text, command)
    if command.snapshots:
        await asyncio.wait(command.snapshots.values(), timeout=_patience(lain, caller, command))
    return effects


async def after_command(
    lain: Coordinator, caller: Caller, text: str, output: str, reply: Reply
) -> Outcome:
    """Also for a command that failed, which may have written files first."""
    call = caller.tool_use_id or text
    command = lain.commands.get(caller.agent.id, call)
    # The caller's folder is by now the one that the command left it in.
    outcome = Outcome(command.effects if command else await _analysed(caller, text))
    if command and (command.targets or command.snapshots):
        settling = asyncio.create_task(_settle(lain, caller, call, command))
        await asyncio.wait([settling], timeout=_patience(lain, caller, command))
        if settling.done():
            outcome.changes, notes = settling.result()
            reply.context += notes
        else:
            lain.commands.keep(asyncio.create_task(_tell_later(lain, caller, call, settling)))
    else:
        lain.commands.finish(caller.agent.id, call)
    note_reads(lain, caller, outcome.effects.reads, output)
    return outcome


async def _analysed(caller: Caller, text: str) -> Effects:
    folder = caller.origin.cwd or "/"
    if len(text) <= _SHORT_COMMAND_CHARS and "*" not in text:
        return analyse_command(text, folder)
    return await asyncio.to_thread(analyse_command, text, folder)


def _patience(lain: Coordinator, caller: Caller, command: RunningCommand) -> float:
    """How long a hook waits for git, which then goes on without it."""
    busy = {other.agent_id for other in lain.commands.at(lain.clock())} - {caller.agent.id}
    alone = not busy and not any(has_peers(lain, caller.agent, root) for root in command.snapshots)
    return _PATIENCE_ALONE_SECS if alone and command.snapshots else _PATIENCE_SECS


async def _claim(
    lain: Coordinator, caller: Caller, command: RunningCommand, text: str, reply: Reply
) -> None:
    if len(lain.agents.table) > 1:
        await lain.commands.catch_up(_PATIENCE_SECS / 2)
    obstacles, clashes = await git_conflicts(lain, caller, command.effects.git)
    writes = await targets_of(lain, caller, command.effects.writes)
    await claim_writes(lain, caller, writes, text, reply, others=obstacles, exact=True)
    del reply.context[_MAX_NOTES:]
    if clashes and not reply.conflict:
        reply.conflict = claiming.claim_result(lain, [], Verdict(clashes))
    contents = lain.memory.of(caller.agent.id).before_edit
    command.targets = {write.place: contents.pop(write.place.identity, None) for write in writes}


async def _settle(
    lain: Coordinator, caller: Caller, call: str, command: RunningCommand
) -> tuple[list[Change], list[str]]:
    try:
        found = await search.changes_during(lain, command)
        changes = [it for each in found if (it := credit.attribute(lain, caller, command, each))]
        for change in changes:
            if change.place not in command.targets:
                credit.save_holders_version(lain, caller, change)
        notes = tell_of_overwrites(lain, caller, command, changes)
        for change in changes:
            credit.record(lain, caller, change)
        return [change for change in changes if not change.rivals], notes
    finally:
        lain.commands.finish(caller.agent.id, call)
        abandon_writes(lain, caller, list(command.targets))


async def _tell_later(
    lain: Coordinator,
    caller: Caller,
    call: str,
    settling: asyncio.Task[tuple[list[Change], list[str]]],
) -> None:
    _, notes = await settling
    for number, note in enumerate(notes):
        lain.inbox.send(caller.agent.id, f"command:{call}:{number}", note)
