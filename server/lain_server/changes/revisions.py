"""Each file's chain of revisions: one content to the next, with an author."""

from collections.abc import Iterable
from itertools import takewhile

import msgspec

from lain_server.agents.relations import OUTSIDER
from lain_server.changes.contents import Mode
from lain_server.common.limits import MAX_REVISIONS, MAX_REVISIONS_PER_FILE
from lain_server.repo.locations import Location, identity_in
from lain_server.store.database import Database
from lain_server.store.table import Table


class Revision(msgspec.Struct, omit_defaults=True):
    number: int
    agent_id: str
    place: Location
    at: float
    before: str
    after: str
    """Digests of the file's content."""
    turn: int = 0
    modes: tuple[Mode, Mode] | None = None
    holder: str = OUTSIDER
    """The one other agent that had claimed the file. What no hook saw written may be its."""
    unassessed: bool = False
    """Its effect on callers has yet to be worked out."""


class Revisions:
    """Every list of revisions here is oldest first."""

    def __init__(self, database: Database) -> None:
        self.table = Table(
            database,
            "edit",
            Revision,
            lambda revision: [f"{revision.number:012}"],
            file=lambda revision: revision.place.identity,
            agent=lambda revision: revision.agent_id,
        )
        self.last_number = max((each.number for each in self.table), default=0)

    def add(self, revision: Revision) -> None:
        self.last_number = max(self.last_number, revision.number)
        self.table.put(revision)
        self.table.delete(*self.of_file(revision.place)[:-MAX_REVISIONS_PER_FILE])

    def of_file(self, place: Location) -> list[Revision]:
        return self.table.where("file", place.identity)

    def of_path(self, root: str, path: str) -> list[Revision]:
        return self.table.where("file", identity_in(root, path))

    def of_agent(self, agent_id: str) -> list[Revision]:
        return self.table.where("agent", agent_id)

    def of_turn(self, agent_id: str, turn: int) -> list[Revision]:
        newest = self.table.newest("agent", agent_id)
        return list(takewhile(lambda revision: revision.turn == turn, newest))[::-1]

    def since(self, agent_id: str, number: int) -> list[Revision]:
        newest = self.table.newest("agent", agent_id)
        return list(takewhile(lambda revision: revision.number > number, newest))[::-1]

    def last_of(self, agent_id: str) -> Revision | None:
        return next(self.table.newest("agent", agent_id), None)

    def has_edited(self, agent_id: str, root: str, paths: Iterable[str]) -> bool:
        """Every one of these files."""
        return all(any(r.agent_id == agent_id for r in self.of_path(root, path)) for path in paths)

    def digests(self) -> set[str]:
        return {digest for each in self.table for digest in (each.before, each.after)}

    def trim(self, oldest: float) -> None:
        self.table.delete(*list(self.table)[:-MAX_REVISIONS])
        self.table.delete(*(each for each in self.table if each.at < oldest))
