"""What happens around a shell tool's call. The guard is slow to import, so it loads on use."""

from collections.abc import Iterable

from lain_server.agents.caller import Caller
from lain_server.notices.reply import Reply
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.report import report_impact
from lain_server.shell.effects import TestRun

_MAX_REPORTED_FILES = 10


async def before_command(lain: Coordinator, caller: Caller, command: str, reply: Reply) -> None:
    from lain_server.operations.shell import guard

    effects = await guard.before_command(lain, caller, command, reply)
    if effects.runs_lain and not reply.denial:
        lain.memory.of(caller.agent.id).runs_lain = caller.tool_use_id


async def after_command(
    lain: Coordinator, caller: Caller, command: str, output: str, reply: Reply
) -> None:
    from lain_server.operations.shell import guard

    memory = lain.memory.of(caller.agent.id)
    if memory.runs_lain == caller.tool_use_id:
        memory.runs_lain = None
    outcome = await guard.after_command(lain, caller, command, output, reply)
    note_test_runs(lain, outcome.effects.tests)
    for change in outcome.changes[:_MAX_REPORTED_FILES]:
        await report_impact(lain, caller, change.place, change.before, change.after)


def note_test_runs(lain: Coordinator, runs: Iterable[TestRun]) -> None:
    for run in runs:
        lain.memory.test_runs[run] = lain.work.last_number
