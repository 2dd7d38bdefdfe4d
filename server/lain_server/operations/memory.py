"""What matters for seconds or minutes, and may be forgotten in a restart."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Coroutine
from typing import Any, Generic, TypeVar

from msgspec import Struct, field

from lain_server.agents.caller import Caller
from lain_server.common.origin import Origin
from lain_server.impact.edit_diff import EditImpact
from lain_server.repo.locations import Location
from lain_server.shell.effects import TestRun

Key = TypeVar("Key")
Value = TypeVar("Value")


class Recent(OrderedDict[Key, Value], Generic[Key, Value]):
    """A dict that drops its oldest entries beyond a size."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self._size = size

    def __setitem__(self, key: Key, value: Value) -> None:
        super().__setitem__(key, value)
        self.move_to_end(key)
        if len(self) > self._size:
            self.popitem(last=False)


class Pause(Struct):
    """A denial that a repeat of the attempt gets past."""

    attempt: str
    batch: int


class AgentMemory(Struct):
    origin: Origin | None = None
    """Its latest hook, whose settings also count for its MCP calls."""
    batch: int = 0
    """How many batches of tool calls have ended; 0 for a client that does not say."""
    pauses: dict[str, Pause] = {}
    before_edit: dict[tuple[str, str], bytes | None] = {}
    expected: Recent[tuple[str, str], Callable[[bytes | None], bytes | None] | None] = field(
        default_factory=lambda: Recent(8)
    )
    """What its latest writes make of `before_edit`, where that is known."""
    denied_by_gate: set[Location] = set()
    once_in_use: bool = False
    """An edit has begun under a gate mode that was set for one edit."""
    runs_lain: str | None = None
    """The id of its shell call that is running a `lain` command now."""
    alerts_checked: tuple[int, int] = (0, 0)
    """The newest break, and its own newest edit, when it was last checked for alerts."""
    dependents_checked: dict[tuple[str, str], int] = {}
    """For each file, a version of the graph in which nobody else had added a dependent."""


class SmokeRun(Struct):
    agent_id: str
    broad: bool
    digests: dict[Location, str]


class Forecast(Struct, frozen=True):
    before: str
    after: str
    """Digests of the file's content."""
    version: int
    """Of the graph that it was made from."""
    impact: EditImpact


class Memory(Struct):
    agents: dict[str, AgentMemory] = {}
    announced_calls: Recent[str, Caller] = field(default_factory=lambda: Recent(1000))
    """MCP calls that a hook has announced, by tool-use id."""
    deliveries: Recent[int, tuple[str, float]] = field(default_factory=lambda: Recent(256))
    plugin_options: Recent[str, dict[str, str]] = field(default_factory=lambda: Recent(1000))
    smoke_runs: Recent[str, SmokeRun] = field(default_factory=lambda: Recent(256))
    test_runs: Recent[TestRun, int] = field(default_factory=lambda: Recent(256))
    """The number of the newest edit when each run was made."""
    forecasts: Recent[tuple[str, str], asyncio.Task[Forecast | None]] = field(
        default_factory=lambda: Recent(64)
    )
    tasks: set[asyncio.Task[Any]] = set()

    def run_aside(self, work: Coroutine[Any, Any, Value]) -> asyncio.Task[Value]:
        """The event loop holds a task only weakly."""
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
        return task

    def of(self, agent_id: str) -> AgentMemory:
        return self.agents.get(agent_id) or self.agents.setdefault(agent_id, AgentMemory())
