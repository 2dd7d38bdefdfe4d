"""Everything that the coordinator knows, in one object that each operation is handed."""

from pathlib import Path

from lain_server.agents.events import EventLog
from lain_server.agents.roster import Agents
from lain_server.breaks.records import Breaks
from lain_server.changes.contents import Versions
from lain_server.changes.work import RecentWork
from lain_server.claims.blocked import BlockedAgents
from lain_server.claims.inbox import Inbox
from lain_server.claims.rules import Claim
from lain_server.claims.store import Claims
from lain_server.claims.waiting import WaitQueue
from lain_server.common.clock import Clock
from lain_server.gate.evidence import EvidenceStore
from lain_server.index.checkouts import Checkouts
from lain_server.operations.memory import Memory
from lain_server.operations.shell.running import RunningCommands
from lain_server.repo.checkout import Checkout
from lain_server.store.database import Database
from lain_server.team.solo import Team


class Coordinator:
    """Used from the event loop's thread alone, so code between two awaits is atomic."""

    def __init__(self, home: Path, clock: Clock) -> None:
        self.home, self.clock = home, clock
        self.database = database = Database(home / "state.sqlite3")
        self.events = EventLog(database, clock)
        self.agents = Agents(database, clock, self.events)
        self.inbox = Inbox(database, clock)
        self.claims = Claims(database, clock, self.agents, self.inbox)
        self.waits = WaitQueue(self.agents, self.claims, self._is_held)
        self.blocked = BlockedAgents(self._is_held, self.inbox)
        self.versions = Versions(home)
        self.work = RecentWork(database, clock, self.versions)
        self.evidence = EvidenceStore(database)
        self.breaks = Breaks(database)
        self.checkouts = Checkouts(database, clock, home)
        self.checkouts.on_rename = self._rename_repository
        self.memory = Memory()
        self.team = Team()
        self.commands = RunningCommands()

    def problems(self) -> list[str]:
        """What the user should know about the coordinator itself."""
        return [*self.database.problems, *self.team.problems()]

    def close(self) -> None:
        self.checkouts.close()
        self.database.close()

    def _rename_repository(self, checkout: Checkout, name: str) -> None:
        worktrees = [it for it in self.checkouts.attached() if it.common_dir == checkout.common_dir]
        roots = {str(each.root) for each in worktrees}
        self.claims.move_to_repository(roots, name)
        for agent in self.agents.table:
            if agent.root in roots:
                self.agents.works_in(agent, agent.root, name)

    def _is_held(self, wanted: Claim) -> bool:
        return bool(self.claims.judge([wanted]).conflicts or self.team.judge([wanted]).conflicts)
