"""What waits to be told to an agent, and what it has been told already."""

from collections.abc import Callable

import msgspec

from lain_server.common.clock import Clock
from lain_server.common.limits import MAX_MESSAGE_CHARS
from lain_server.store.database import Database
from lain_server.store.table import Table

_MAX_WAITING = 20


class Notice(msgspec.Struct):
    agent_id: str
    topic: str
    at: float
    text: str = ""


def _notices(database: Database, kind: str) -> Table[Notice]:
    return Table(
        database, kind, Notice, lambda row: [row.agent_id, row.topic], agent=lambda n: n.agent_id
    )


class Inbox:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._clock = clock
        self.forward: Callable[[Notice], bool] = lambda _: False
        """Takes a notice for an agent on another machine, and says whether it did."""
        self._waiting = _notices(database, "notice")
        self._told = _notices(database, "told")

    def send(self, agent_id: str, topic: str, text: str) -> None:
        """Deliver `text` with the agent's next hook. It replaces any waiting on that topic."""
        if len(text) >= MAX_MESSAGE_CHARS:  # It would never fit, and would hold up later ones.
            text = text[: MAX_MESSAGE_CHARS - 2] + "…"
        notice = Notice(agent_id, topic, self._clock(), text)
        if not self.forward(notice):
            self._waiting.put(notice)
        self._waiting.delete(*self._waiting.where("agent", agent_id)[:-_MAX_WAITING])

    def withdraw(self, agent_id: str, topic: str) -> None:
        self._waiting.delete(Notice(agent_id, topic, 0))

    def take(self, agent_id: str, room: int) -> list[str]:
        """The oldest notices that fit in `room` characters. The rest wait for the next hook."""
        texts = []
        for notice in sorted(self._waiting.where("agent", agent_id), key=lambda each: each.at):
            room -= len(notice.text) + 1
            if room < 0:
                break
            texts.append(notice.text)
            self._waiting.delete(notice)
        return texts

    def was_told(self, agent_id: str, topic: str) -> bool:
        return self._told.get(agent_id, topic) is not None

    def first_time(self, agent_id: str, topic: str) -> bool:
        """True once for each agent and topic."""
        if self.was_told(agent_id, topic):
            return False
        self._told.put(Notice(agent_id, topic, self._clock()))
        return True

    def forget(self, agent_id: str, before: float = float("inf")) -> None:
        for table in (self._waiting, self._told):
            table.delete(*(row for row in table.where("agent", agent_id) if row.at < before))
