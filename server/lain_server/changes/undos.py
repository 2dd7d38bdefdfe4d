"""The undos that can still be taken back."""

import msgspec

from lain_server.repo.locations import Location
from lain_server.store.database import Database
from lain_server.store.table import Table


class Undone(msgspec.Struct):
    id: str
    root: str
    at: float
    agent_id: str
    """Whose change it took out."""
    revisions: list[tuple[Location, int]] = []


def undos_in(database: Database) -> Table[Undone]:
    return Table(database, "undo", Undone, lambda it: [it.id])
