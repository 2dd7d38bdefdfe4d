"""What each agent has learned about each file."""

from typing import Literal

import msgspec

from lain_server.repo.locations import Location
from lain_server.store.database import Database
from lain_server.store.table import Table

Check = Literal["co_change", "anchors", "boundaries"]
ALL_CHECKS: tuple[Check, ...] = ("co_change", "anchors", "boundaries")


class Evidence(msgspec.Struct, omit_defaults=True):
    agent_id: str
    place: Location
    at: float
    digest: str
    """The content that the evidence speaks of. The agent's own edits carry it forward."""
    dependents: list[str] | None = None
    """The files that depended on this one then, or None if the index could not say."""
    tools: list[str] = []
    conclusive: bool = False
    radius_known: bool = False
    checks: dict[Check, bool] = {}
    """The checks made, and whether each found something."""
    smoked_at: float | None = None
    symbols: list[str] = []
    """The definitions whose own users were looked up."""


class SimilarSearch(msgspec.Struct):
    agent_id: str
    repository: str
    at: float


class EvidenceStore:
    def __init__(self, database: Database) -> None:
        self.files = Table(
            database,
            "evidence",
            Evidence,
            lambda row: [row.agent_id, *row.place.identity],
            agent=lambda row: row.agent_id,
        )
        self.searches = Table(
            database,
            "search",
            SimilarSearch,
            lambda row: [row.agent_id, row.repository],
            agent=lambda row: row.agent_id,
        )

    def get(self, agent_id: str, place: Location) -> Evidence | None:
        return self.files.get(agent_id, *place.identity)

    def forget(self, agent_id: str) -> None:
        self.files.delete(*self.files.where("agent", agent_id))
        self.searches.delete(*self.searches.where("agent", agent_id))
