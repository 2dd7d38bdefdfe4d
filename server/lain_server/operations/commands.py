"""What happens around a shell tool's call."""

import asyncio
from contextlib import suppress

from lain_server.agents.caller import Caller
from lain_server.common.tasks import Deadline, off_loop
from lain_server.notices.reply import Reply
from lain_server.operations import git_watching, reading, writing
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.hook_events import Command
from lain_server.shell.effects import Effects

_SHORT_COMMAND_CHARS = 400


async def before_command(
    lain: Coordinator, caller: Caller, command: Command, reply: Reply, deadline: Deadline
) -> None:
    from lain_server.operations.command_plans import plan_of  # Slow to import.

    call_id = caller.tool_use_id or command.text
    effects = lain.effects[caller.agent.id, call_id] = await _analysed(caller, command)
    if caller.settings.shell_guard and not effects.reads_only:
        plan = await plan_of(lain, caller, call_id, command.text, effects)
        await writing.before_write(lain, caller, plan, reply, deadline)
        if not reply.denial:
            git_watching.begin(lain, caller, plan)
    if effects.tests or effects.runs_lain or any(it.action == "commit" for it in effects.git):
        lain.finish_check.prepare(caller)
    if effects.runs_lain and not reply.denial:
        lain.presence.of(caller.agent.id).runs_lain = caller.tool_use_id


async def after_command(
    lain: Coordinator, caller: Caller, command: Command, deadline: Deadline
) -> None:
    """Also for a command that failed, which may have written files first."""
    from lain_server.operations import runs  # Slow to import.

    call_id, latest = caller.tool_use_id or command.text, lain.presence.of(caller.agent.id)
    if latest.runs_lain == caller.tool_use_id:
        latest.runs_lain = None
    effects = lain.effects.pop((caller.agent.id, call_id), None) or await _analysed(caller, command)
    ending: writing.Ending = "continues" if command.outcome == "continues" else "done"
    await writing.after_write(
        lain, caller, writing.Plan(call_id, "", is_command=True), deadline, ending
    )
    await git_watching.after_command(lain, caller, call_id, command, deadline)
    await runs.after_run(lain, caller, command, effects, deadline)
    if command.outcome == "passed":
        lain.finish_check.type_checks.note(effects.type_checks, command.output)
    if command.outcome == "passed" and command.output:
        with suppress(TimeoutError):
            async with asyncio.timeout_at(deadline.at):
                await reading.after_printing(lain, caller, effects.reads, command.output)


async def _analysed(caller: Caller, command: Command) -> Effects:
    from lain_server.shell.analysis import analyse_command  # Slow to import.
    from lain_server.shell.powershell import as_bash

    text = as_bash(command.text) if command.is_powershell else command.text
    folder = caller.origin.cwd or "/"
    if len(text) <= _SHORT_COMMAND_CHARS and "*" not in text:
        return analyse_command(text, folder)
    return await off_loop(analyse_command, text, folder)
