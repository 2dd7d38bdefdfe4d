"""Tool calls that may be changing files now. They explain the changes that lain finds."""

from collections.abc import Callable
from typing import Any, Literal

import msgspec

from lain_server.changes.weave import Pick, Viewer
from lain_server.repo.locations import Location
from lain_server.store.database import Database
from lain_server.store.table import Table

Transform = Callable[[bytes | None], bytes | None]
"""One version of a file from another. None stands for no file."""
How = Literal["replace", "edit cell", "edit", "in place", "move", "restore", "undo", "redo"]
"""`replace` and `edit cell` need no knowledge of the old text, and `edit` quotes it. `in place` is
a program's edit. `move` takes the file away whole, so it loses nothing. The last three are lain's
own writes."""
Reach = Literal["anything", "merge and more", "tests", "git"]
"""What a command may do to files that it does not name, the likeliest writer first."""

_LONGEST_CALL_SECS = 3600
"""A client that never reports a command's end must not make all later writes unclear."""
_MAX_PER_AGENT = 32
_TICK_NS = 20_000_000
"""Filesystems stamp files from a clock that lags."""


class Write(msgspec.Struct, frozen=True):
    """One file that a call means to change."""

    place: Location
    how: How = "edit"
    result: Transform | None = None
    """The new content from the current one, where that can be known."""
    quoted: tuple[bytes, ...] = ()
    """Old text that the agent spelled out, and so knows."""
    original: Transform | None = None
    """The old content from the new one, by the client's report."""
    confirmed: bool = False
    """The client says that it made this write."""
    pick: Pick | None = None
    """For lain's own write, the lines of the weave that it writes."""
    author: str | None = None
    """For a restore, whose version it brings back."""


class Target(msgspec.Struct, omit_defaults=True):
    place: Location
    how: How
    done: bool = False


class OpenCall(msgspec.Struct, omit_defaults=True):
    """Stored, so that it still explains its changes after a restart."""

    id: str
    viewer: Viewer
    turn: int
    started_at: float
    started_ns: int
    """By the system's own clock, which also stamps files."""
    saves: bool = True
    is_command: bool = False
    targets: list[Target] = []
    heads: dict[str, str | None] = {}
    """The checkouts where it may change files that it does not name, and their commits."""
    reach: Reach = "anything"
    state: Literal["starting", "running", "background", "unsure"] = "running"
    """`unsure`: it was never reported, and may have been refused."""
    is_reported: bool = False
    until_ns: int = 0
    """When it stopped being an explanation, or will."""
    unread: set[str] = set()
    """Files with uncommitted changes that were too many to keep before it ran."""
    moved_in: set[str] | None = None
    """Files that have turned up since it began, however old. None without a survey before it."""
    writes: dict[str, Any] = {}
    """A `Write` for each target's file. Only this is not stored."""

    @property
    def agent_id(self) -> str:
        return self.viewer.agent_id

    def target_at(self, place: Location) -> Target | None:
        return next((it for it in self.targets if it.place.identity == place.identity), None)

    def write_of(self, target: Target) -> Write:
        write: Write = self.writes.get(target.place.file) or Write(target.place, target.how)
        return write

    def may_have_written(self, changed_ns: int) -> bool:
        if self.until_ns and changed_ns > self.until_ns:
            return False
        if self.state == "starting":
            return changed_ns > self.started_ns
        in_whole_seconds = changed_ns % 10**9 == 0
        return changed_ns >= self.started_ns - (2 * 10**9 if in_whole_seconds else _TICK_NS)


class OpenCalls:
    def __init__(self, database: Database) -> None:
        self._table = Table(database, "call", OpenCall, lambda call: [call.agent_id, call.id])
        self._calls = {(call.agent_id, call.id): call for call in self._table}

    def put(self, call: OpenCall) -> None:
        self._calls[call.agent_id, call.id] = call
        self._table.put(msgspec.structs.replace(call, writes={}))
        self.close(*self.of(call.agent_id)[:-_MAX_PER_AGENT])

    def get(self, agent_id: str, call_id: str) -> OpenCall | None:
        return self._calls.get((agent_id, call_id))

    def is_open(self, call: OpenCall) -> bool:
        return self.get(call.agent_id, call.id) is call

    def of(self, agent_id: str) -> list[OpenCall]:
        return [call for call in self._calls.values() if call.agent_id == agent_id]

    def running(self) -> list[OpenCall]:
        return list(self._calls.values())

    def trim(self, now: float) -> None:
        self.close(*(it for it in self.running() if now - it.started_at > _LONGEST_CALL_SECS))

    def close(self, *calls: OpenCall) -> None:
        for call in filter(self.is_open, calls):
            del self._calls[call.agent_id, call.id]
            self._table.delete(call)
