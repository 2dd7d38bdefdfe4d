"""The commands that have started and not yet reported back."""

import asyncio

import msgspec

from lain_server.operations.shell.snapshot import Snapshot
from lain_server.repo.locations import Location
from lain_server.shell.effects import Effects

# A client that never reports a command's end must not make all later writes unclear.
_LONGEST_COMMAND_SECS = 3600
_MAX_PER_AGENT = 16


class RunningCommand(msgspec.Struct):
    agent_id: str
    effects: Effects
    started_at: float
    started_ns: int
    """By the system's own clock, which also stamps files."""
    last_edit: int
    """The number of the last edit recorded before it started."""
    targets: dict[Location, bytes | None] = {}
    """The files that it claimed, with their content then."""
    snapshots: dict[str, asyncio.Task[Snapshot | None]] = {}
    """By checkout, where it may write files that it does not name."""


class RunningCommands:
    def __init__(self) -> None:
        self._by_agent: dict[str, dict[str, RunningCommand]] = {}
        self._late: set[asyncio.Task[None]] = set()

    def start(self, call: str, command: RunningCommand) -> None:
        commands = self._by_agent.setdefault(command.agent_id, {})
        commands[call] = command
        if len(commands) > _MAX_PER_AGENT:
            del commands[next(iter(commands))]

    def get(self, agent_id: str, call: str) -> RunningCommand | None:
        return self._by_agent.get(agent_id, {}).get(call)

    def finish(self, agent_id: str, call: str) -> None:
        self._by_agent.get(agent_id, {}).pop(call, None)

    def keep(self, task: asyncio.Task[None]) -> None:
        """Hold on to work that outlasts its hook, since the event loop does not."""
        self._late.add(task)
        task.add_done_callback(self._late.discard)

    async def catch_up(self, seconds: float) -> None:
        """Wait for such work, so that a decision can rest on what it finds."""
        if self._late:
            await asyncio.wait(self._late, timeout=seconds)

    def forget(self, agent_id: str) -> None:
        self._by_agent.pop(agent_id, None)

    def at(self, now: float) -> list[RunningCommand]:
        return [
            command
            for commands in self._by_agent.values()
            for command in commands.values()
            if now - command.started_at < _LONGEST_COMMAND_SECS
        ]
