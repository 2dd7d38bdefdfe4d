"""Recent work: what each agent changed, and which of those changes each agent has seen."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

import msgspec

from lain_server.agents.roster import Agent
from lain_server.changes.contents import Versions
from lain_server.changes.deltas import Delta, lines_of
from lain_server.common.clock import Clock
from lain_server.common.limits import HISTORY_SECS, MAX_EDITS, MAX_EDITS_PER_FILE
from lain_server.repo.locations import Location, identity_in
from lain_server.store.database import Database
from lain_server.store.table import Table

UNKNOWN_WRITER = ""


class Edit(msgspec.Struct, omit_defaults=True):
    number: int
    agent_id: str
    place: Location
    at: float
    before: str
    after: str
    """Digests of the file's content."""
    turn: int = 0
    seen_by: list[str] = []


class Reading(msgspec.Struct):
    """An agent has had a view of this file, so it may write from memory."""

    agent_id: str
    place: Location
    at: float


class RecentWork:
    def __init__(self, database: Database, clock: Clock, versions: Versions) -> None:
        self._clock, self._versions = clock, versions
        self._edits = Table(
            database,
            "edit",
            Edit,
            lambda edit: [f"{edit.number:012}"],
            file=lambda edit: edit.place.identity,
            path=lambda edit: (edit.place.repository, edit.place.key),
            agent=lambda edit: edit.agent_id,
            root=lambda edit: edit.place.root,
            writer=lambda edit: (edit.agent_id, edit.place.root, edit.place.repository),
        )
        self._readings = Table(
            database,
            "reading",
            Reading,
            lambda reading: [reading.agent_id, *reading.place.identity],
            agent=lambda reading: reading.agent_id,
        )
        self.last_number = max((edit.number for edit in self._edits), default=0)

    def record(
        self,
        agent: Agent | None,
        place: Location,
        before: bytes | None,
        after: bytes | None,
        *,
        save: bool,
    ) -> Edit:
        self.last_number += 1
        digests = [self._versions.save(content, to_disk=save) for content in (before, after)]
        writer, turn = (agent.id, agent.turn) if agent else (UNKNOWN_WRITER, 0)
        edit = Edit(self.last_number, writer, place, self._clock(), digests[0], digests[1], turn)
        self._edits.put(edit)
        self._edits.delete(*self.of_file(place)[:-MAX_EDITS_PER_FILE])
        return edit

    def of_file(self, place: Location) -> list[Edit]:
        """Oldest first, like every list of edits here."""
        return self._edits.where("file", place.identity)

    def in_any_checkout(self, place: Location) -> list[Edit]:
        return self._edits.where("path", (place.repository, place.key))

    def of_agent(self, agent_id: str) -> list[Edit]:
        return self._edits.where("agent", agent_id)

    def of_checkout(self, root: str) -> list[Edit]:
        return self._edits.where("root", root)

    def of_path(self, root: str, path: str) -> list[Edit]:
        return self._edits.where("file", identity_in(root, path))

    def newest_in(self, root: str) -> Iterator[Edit]:
        """Newest first, for a caller that needs only a few."""
        return self._edits.newest("root", root)

    def since(self, agent_id: str, number: int) -> list[Edit]:
        """The agent's edits after the one with this number."""
        newest = self._edits.newest("agent", agent_id)
        return list(takewhile(lambda edit: edit.number > number, newest))[::-1]

    def last_edits(self) -> list[Edit]:
        """One for each agent in each checkout: who has worked where."""
        return self._edits.one_of_each("writer")

    def has_edited(self, agent_id: str, root: str, paths: Iterable[str]) -> bool:
        """Every one of these files."""
        return all(any(e.agent_id == agent_id for e in self.of_path(root, path)) for path in paths)

    def unseen(self, agent_id: str, place: Location) -> list[Edit]:
        edits = self.of_file(place)
        return [
            each for each in edits if agent_id != each.agent_id and agent_id not in each.seen_by
        ]

    def mark_seen(self, agent_id: str, edits: Sequence[Edit]) -> None:
        for edit in edits:
            edit.seen_by.append(agent_id)
            self._edits.put(edit)

    def note_read(self, agent_id: str, place: Location, shown: range | None = None) -> None:
        """The agent read the file, or only the lines `shown`."""
        self._readings.put(Reading(agent_id, place, self._clock()))
        unseen = self.unseen(agent_id, place)
        self.mark_seen(agent_id, [each for each in unseen if self._lies_in(each, shown)])

    def has_had_view(self, agent_id: str, place: Location) -> bool:
        return self._readings.get(agent_id, *place.identity) is not None or any(
            edit.agent_id == agent_id for edit in self.of_file(place)
        )

    def delta(self, edit: Edit) -> Delta | None:
        """None when the contents are no longer kept. Safe to call from any thread."""
        before, after = self._versions.load(edit.before), self._versions.load(edit.after)
        if (edit.before and before is None) or (edit.after and after is None):
            return None
        return Delta(lines_of(edit.place.path, before), lines_of(edit.place.path, after))

    def digests(self) -> set[str]:
        return {digest for edit in self._edits for digest in (edit.before, edit.after)}

    def forget_readings(self, agent_id: str) -> None:
        self._readings.delete(*self._readings.where("agent", agent_id))

    def trim(self) -> None:
        oldest = self._clock() - HISTORY_SECS
        self._edits.delete(*list(self._edits)[:-MAX_EDITS])
        self._edits.delete(*(edit for edit in self._edits if edit.at < oldest))
        self._readings.delete(*(reading for reading in self._readings if reading.at < oldest))

    def _lies_in(self, edit: Edit, shown: range | None) -> bool:
        if shown is None:
            return True
        delta = self.delta(edit)
        return delta is not None and delta.first_line in shown and delta.last_line < shown.stop
