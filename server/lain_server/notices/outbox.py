"""Where notices wait for their reader's next hook, and what each reader has been told."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import msgspec

from lain_server.common.clock import Clock
from lain_server.common.limits import MAX_MESSAGE_CHARS
from lain_server.notices.notice import Notice, Priority
from lain_server.store.database import Database
from lain_server.store.table import Table

Kind = TypeVar("Kind", bound=Notice)
_MAX_WAITING = 200


class Letter(msgspec.Struct, omit_defaults=True):
    """Release 0.1.0 stored and shared the first four fields, and reads no others."""

    agent_id: str
    topic: str
    at: float
    text: str = ""
    priority: Priority = Priority.ACTION
    topics: Sequence[str] = ()
    kind: str = ""
    fields: dict[str, Any] = {}


def person_at(root: str) -> str:
    """The reader behind every window of a checkout."""
    return f"person:{root}"


def person_of(agent_id: str) -> str:
    """The reader behind one window."""
    return f"window:{agent_id}"


def _letters(database: Database, kind: str) -> Table[Letter]:
    return Table(
        database, kind, Letter, lambda row: [row.agent_id, row.topic], reader=lambda n: n.agent_id
    )


class Outbox:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._clock = clock
        self.forward: Callable[[Letter], bool] = lambda _: False
        """Takes a letter for an agent on another machine, and says whether it did."""
        self._waiting = _letters(database, "notice")
        self._told = _letters(database, "told")
        self._under_way: set[int] = set()
        self._stale: dict[str, Callable[[str, Letter], bool]] = {}

    def send(self, reader: str, notice: Notice) -> None:
        if notice.topics and all(self.was_told(reader, topic) for topic in notice.topics):
            return
        earlier = self._waiting.get(reader, notice.key)
        if earlier and id(earlier) not in self._under_way and earlier.kind == type(notice).__name__:
            notice = notice.after(msgspec.convert(earlier.fields, type(notice)))
        text = notice.text()
        if len(text) >= MAX_MESSAGE_CHARS:  # It would never fit.
            text = text[: MAX_MESSAGE_CHARS - 2] + "…"
        kind, fields = type(notice).__name__, msgspec.to_builtins(notice)
        letter = Letter(
            reader, notice.key, self._clock(), text, notice.priority, notice.topics, kind, fields
        )
        if not self.forward(letter):
            self.post(letter)

    def post(self, letter: Letter) -> None:
        self._waiting.put(letter)
        self._waiting.delete(*self._in_order(letter.agent_id)[_MAX_WAITING:])

    def withdraw(self, reader: str, key: str) -> None:
        self._waiting.delete(Letter(reader, key, 0))

    def withdraw_when(self, kind: type[Kind], is_stale: Callable[[str, Kind], bool]) -> None:
        """`is_stale` is asked with the reader, just before a notice of this kind would be told."""
        self._stale[kind.__name__] = lambda reader, letter: is_stale(
            reader, msgspec.convert(letter.fields, kind)
        )

    def waiting(self, reader: str, kind: type[Notice]) -> list[str]:
        """Their keys."""
        return [
            it.topic for it in self._waiting.where("reader", reader) if it.kind == kind.__name__
        ]

    def holds(self, reader: str, key: str) -> bool:
        return self._waiting.get(reader, key) is not None

    def take(self, reader: str, room: int, least: Priority = Priority.NEWS) -> list[Letter]:
        """The most urgent that fit in `room` characters. Pass them to `settle` afterwards."""
        taken = []
        for letter in self._in_order(reader):
            if id(letter) in self._under_way or letter.priority > least:
                continue
            if (is_stale := self._stale.get(letter.kind)) and is_stale(reader, letter):
                self._waiting.delete(letter)
            elif len(letter.text) < room:
                room -= len(letter.text) + 1
                taken.append(letter)
        self._under_way.update(map(id, taken))
        return taken

    def settle(self, letters: Iterable[Letter], *, delivered: bool) -> None:
        """Only what reached its reader counts as told. The rest waits for the next hook."""
        for letter in letters:
            self._under_way.discard(id(letter))
            if delivered:
                for topic in letter.topics:
                    self.first_time(letter.agent_id, topic)
                if self._waiting.get(letter.agent_id, letter.topic) is letter:
                    self._waiting.delete(letter)

    def was_told(self, reader: str, topic: str) -> bool:
        return self._told.get(reader, topic) is not None

    def first_time(self, reader: str, topic: str) -> bool:
        """True once for each reader and topic."""
        if self.was_told(reader, topic):
            return False
        self._told.put(Letter(reader, topic, self._clock()))
        return True

    def forget(self, reader: str, *topics: str) -> None:
        self._told.delete(*(Letter(reader, topic, 0) for topic in topics))

    def forget_told(self, reader: str) -> None:
        self._told.delete(*self._told.where("reader", reader))

    def trim(self, oldest: float) -> None:
        for table in (self._waiting, self._told):
            table.delete(*(row for row in table if row.at < oldest))

    def _in_order(self, reader: str) -> list[Letter]:
        return sorted(self._waiting.where("reader", reader), key=lambda it: (it.priority, it.at))
