"""What the gate keeps, and the stores that it reads."""

from dataclasses import dataclass, field

import msgspec

from lain_server.agents.roster import Agents
from lain_server.changes.revisions import Revisions
from lain_server.common.clock import Clock
from lain_server.common.recent import Recent
from lain_server.common.tasks import Background
from lain_server.gate.evidence import EvidenceStore
from lain_server.index.checkouts import Checkouts
from lain_server.notices.outbox import Outbox
from lain_server.repo.locations import Location


class Standing(msgspec.Struct):
    """One agent's dealings with the gate, which a restart may forget."""

    denied: set[Location] = set()
    once_in_use: bool = False
    """An edit has begun under a mode that was set for one edit."""
    dependents_checked: dict[tuple[str, str], int] = {}
    """For each file, a version of the graph in which nobody else had added a dependent."""


class SmokeRun(msgspec.Struct):
    agent_id: str
    broad: bool
    digests: dict[Location, str]


@dataclass(slots=True)
class Gate:
    clock: Clock
    agents: Agents
    evidence: EvidenceStore
    revisions: Revisions
    checkouts: Checkouts
    outbox: Outbox
    background: Background
    smoke_runs: Recent[str, SmokeRun] = field(default_factory=lambda: Recent(256))
    standings: dict[str, Standing] = field(default_factory=dict)

    def of(self, agent_id: str) -> Standing:
        return self.standings.get(agent_id) or self.standings.setdefault(agent_id, Standing())
