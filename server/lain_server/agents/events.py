"""The log of what happened, for `lain log`, the audit tool and the board."""

import asyncio
from collections.abc import Callable, Iterator

import msgspec

from lain_server.common.clock import Clock
from lain_server.common.limits import MAX_EVENTS
from lain_server.repo.locations import Location
from lain_server.store.database import Database


class Event(msgspec.Struct):
    id: int
    ts_unix: float
    event: str
    agent_id: str
    name: str
    path: str = ""
    workspace: str = ""
    repository: str = ""
    detail: str = ""
    routine: bool = False
    """An edit's own claim or release."""


_decode = msgspec.json.Decoder(Event).decode


class EventLog:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock
        self._arrived = asyncio.Event()
        self.last_id: int = database.rows("SELECT coalesce(max(id), 0) FROM events").fetchone()[0]
        self.closed = False
        self.listeners: list[Callable[[Event], None]] = []

    def add(
        self,
        event: str,
        agent_id: str,
        name: str,
        place: Location | None = None,
        detail: str = "",
        *,
        routine: bool = False,
    ) -> None:
        entry = Event(0, self._clock(), event, agent_id, name, detail=detail, routine=routine)
        if place:
            entry.path, entry.workspace, entry.repository = place.path, place.root, place.repository
        self.adopt(entry)
        for listener in self.listeners:
            listener(entry)

    def adopt(self, entry: Event) -> None:
        """Log an event, from here or from another machine, under this log's next id."""
        self.last_id = entry.id = self.last_id + 1
        self._database.add_event(entry.id, entry.ts_unix, entry)
        self._arrived.set()
        self._arrived.clear()

    def after(self, last_id: int, limit: int = 500) -> list[Event]:
        """Committed events, oldest first."""
        statement = "SELECT value FROM events WHERE id > ? ORDER BY id LIMIT ?"
        return list(self._read(statement, last_id, limit))

    def before(self, first_id: int, limit: int) -> list[Event]:
        """Committed events, newest first."""
        statement = "SELECT value FROM events WHERE id < ? ORDER BY id DESC LIMIT ?"
        return list(self._read(statement, first_id, limit))

    def newest_first(self, since: float = 0) -> Iterator[Event]:
        return self._read("SELECT value FROM events WHERE ts >= ? ORDER BY id DESC", since)

    async def arrival_after(self, last_id: int) -> None:
        if self.last_id > last_id:  # Logged by a request that has yet to commit.
            await asyncio.sleep(0.05)
        elif not self.closed:
            await self._arrived.wait()

    def close(self) -> None:
        """End every stream, so that the server can stop."""
        self.closed = True
        self._arrived.set()

    def trim(self) -> None:
        self._database.drop_events(self.last_id - MAX_EVENTS)

    def _read(self, statement: str, *parameters: object) -> Iterator[Event]:
        for (value,) in self._database.rows(statement, *parameters):
            try:
                yield _decode(value)
            except (msgspec.DecodeError, UnicodeError):
                continue  # One damaged row must not hide the rest of the log.
