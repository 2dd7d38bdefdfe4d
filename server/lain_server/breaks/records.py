"""Changes that may break callers, kept for as long as they stand."""

from collections.abc import Sequence

import msgspec

from lain_server.agents.roster import Agent
from lain_server.changes.revisions import Revision
from lain_server.impact.edit_diff import Change
from lain_server.repo.locations import Location
from lain_server.store.database import Database
from lain_server.store.table import Table

_MAX_PER_EDIT = 100


class Break(msgspec.Struct):
    agent_id: str
    agent_name: str
    place: Location
    change: Change
    """Without its callers, which are looked up afresh each time."""
    at: float
    baseline: str
    digest: str
    """The contents between which `change` was found."""
    alerting: bool = True
    reverses: bool = False
    """It puts back an earlier signature, so only a call that surely fails is worth an alert."""
    serial: int = 0

    @property
    def topic(self) -> str:
        change = self.change
        return f"{self.place.file}:{change.symbol}:{change.new_name}:{change.new_signature}"


class Breaks:
    def __init__(self, database: Database) -> None:
        self.table = Table(
            database,
            "break",
            Break,
            lambda row: [
                row.agent_id,
                *row.place.identity,
                row.change.symbol,
                row.change.old_signature,
            ],
            agent=lambda row: row.agent_id,
            repository=lambda row: row.place.repository,
            file=lambda row: row.place.identity,
        )
        self.is_shared = False
        self.elsewhere: Sequence[Break] = ()
        """Those on other machines."""
        self.serial = max((row.serial for row in self.table), default=0)

    def add(
        self, agent: Agent, revision: Revision, changes: Sequence[Change], *, alerting: bool
    ) -> list[Break]:
        earlier = self.table.where("file", revision.place.identity)
        former = {(row.change.symbol, row.change.old_signature) for row in earlier}
        added = [
            Break(
                agent.id,
                agent.name,
                revision.place,
                msgspec.structs.replace(change, callers=[]),
                revision.at,
                revision.before,
                revision.after,
                alerting,
                reverses=change.kind == "signature"
                and (change.symbol, change.new_signature) in former,
            )
            for change in changes[:_MAX_PER_EDIT]
        ]
        for row in added:
            self.table.put(self.numbered(row))
        return added

    def numbered(self, row: Break) -> Break:
        """Mark a break as new here, so that every agent is checked against it."""
        self.serial += 1
        row.serial = self.serial
        return row
