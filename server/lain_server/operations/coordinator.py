"""Everything that the coordinator knows, and how its parts hear of each other."""

import asyncio
from pathlib import Path

from lain_server.agents.events import EventLog
from lain_server.agents.presence import Presence
from lain_server.agents.roster import Agents
from lain_server.breaks.alerts import Alerts
from lain_server.breaks.anticipation import Anticipation
from lain_server.breaks.assessments import Assessments
from lain_server.breaks.finish import FinishCheck
from lain_server.breaks.records import Breaks
from lain_server.breaks.standing import StandingBreaks
from lain_server.changes.calls import OpenCall
from lain_server.changes.journal import Journal, Observed
from lain_server.changes.undos import undos_in
from lain_server.claims.rules import Claim
from lain_server.claims.store import Claims
from lain_server.claims.waiting import WaitQueue
from lain_server.common.clock import Clock
from lain_server.common.errors import LainError
from lain_server.common.recent import Recent
from lain_server.common.tasks import Background
from lain_server.conflicts.blocked import BlockedAgents
from lain_server.conflicts.collisions import Collisions
from lain_server.conflicts.commit_waits import CommitWaits
from lain_server.conflicts.git_guard import GitGuard
from lain_server.conflicts.git_makers import Makers
from lain_server.conflicts.git_seats import Seats
from lain_server.conflicts.git_state import GitStateGuard
from lain_server.conflicts.neighbours import Neighbours
from lain_server.conflicts.obstacles import Pauses
from lain_server.conflicts.overwrites import Overwrites
from lain_server.conflicts.shared_files import SharedFiles
from lain_server.forecast.standing import Forecasts
from lain_server.forecast.telling import Teller
from lain_server.gate import learning
from lain_server.gate.evidence import EvidenceStore
from lain_server.gate.state import Gate
from lain_server.index.checkouts import Checkouts
from lain_server.index.service import Indexes
from lain_server.notices.claims import ClaimTaken
from lain_server.notices.outbox import Outbox
from lain_server.notices.waking import Waker
from lain_server.overview.reports import Reports
from lain_server.overview.sources import Sources
from lain_server.overview.timeline import Timeline
from lain_server.repo.checkout import Checkout
from lain_server.shell.effects import Effects
from lain_server.store.database import Database
from lain_server.team.solo import Team

CallKey = tuple[str, str]
"""An agent's id, and that of its tool call."""


class Coordinator:
    """Used from the event loop's thread alone, so code between two awaits is atomic."""

    def __init__(
        self, home: Path, clock: Clock, team_url: str = "", indexes: Indexes | None = None
    ) -> None:
        self.home, self.clock = home, clock
        self.background = background = Background()
        self.database = database = Database(home / "state.sqlite3")
        self.checkouts = checkouts = Checkouts(database, clock, indexes or Indexes(home))
        self.events = EventLog(database, clock)
        self.agents = agents = Agents(database, clock, self.events)
        self.presence = presence = Presence()
        self.claims = claims = Claims(database, clock, agents)
        self.waits = WaitQueue(agents, claims, self._is_held)
        self.journal = journal = Journal(database, clock, home, agents, background)
        self.undos = undos_in(database)
        self.outbox = outbox = Outbox(database, clock)

        evidence = EvidenceStore(database)
        self.gate = Gate(clock, agents, evidence, journal.revisions, checkouts, outbox, background)

        self.waker = Waker(home, agents, outbox)
        self.blocked = BlockedAgents(database, agents, claims, self._is_held, outbox, self.waker)
        self.pauses = Pauses(presence, outbox)
        self.overwrites = Overwrites(database, agents, claims, journal, outbox)
        self.collisions = Collisions(clock, agents, journal, self.blocked, self.overwrites, outbox)
        self.commit_waits = CommitWaits(database, journal, outbox, self.waker)
        agents.wait_checks.append(lambda it: self.commit_waits.table.get(it) is not None)
        self.makers = makers = Makers(database, clock, agents, journal, outbox)
        self.git_guard = GitGuard(agents, claims, journal, makers, self.overwrites, outbox)
        self.seats = Seats(database, agents, presence, makers, outbox)
        self.git_state = GitStateGuard(agents, claims, journal, makers, self.seats, outbox)
        self.neighbours = Neighbours(agents, journal, outbox)

        self.breaks = breaks = Breaks(database)
        self.standing_breaks = standing = StandingBreaks(breaks, journal, checkouts)
        self.alerts = Alerts(agents, breaks, standing, journal, outbox, background)
        anticipation = Anticipation(checkouts, background)
        self.assessments = Assessments(
            agents,
            presence,
            journal,
            breaks,
            standing,
            self.alerts,
            anticipation,
            outbox,
            background,
        )
        self.finish_check = FinishCheck(
            self.gate, claims, journal, breaks, standing, self.assessments
        )

        teller = Teller(database, clock, agents, presence, journal.revisions, outbox)
        self.forecasts = Forecasts(home, journal, breaks, checkouts, teller, outbox, background)

        self.team = self._shared_team(team_url) if team_url else Team()
        self.overview = Sources(
            agents,
            presence,
            claims,
            self.team,
            self.events,
            journal,
            self.gate,
            breaks,
            standing,
            self.alerts,
            self.assessments,
            self.overwrites,
            self.waits,
            Timeline(self.events),
        )
        self.reports = Reports(self.overview, background)

        self.effects: Recent[CallKey, Effects] = Recent(256)
        """Of running commands, whose folder is another by the time that they end."""
        self.call_work: Recent[CallKey, list[asyncio.Task[None]]] = Recent(256)
        """What was started before a call, for its report to wait for."""
        self.recent_edits: Recent[CallKey, OpenCall] = Recent(256)
        """Reported edits, whose files the client's other hooks may yet format."""
        self.last_claims: Recent[str, list[Claim]] = Recent(256)
        """What subagents held on purpose when they stopped, in case one proves to be a teammate."""

        # Not at once, since a claim can lapse in the middle of a question about claims.
        claims.on_release.append(
            lambda: asyncio.get_running_loop().call_soon(self.blocked.wake_the_freed)
        )
        checkouts.on_rename = self._rename_repository
        claims.on_revoke = lambda claim, why: outbox.send(
            claim.agent_id, ClaimTaken(claim.place, why)
        )
        outbox.withdraw_when(ClaimTaken, self._holds_again)
        journal.listeners += [
            self._note_revisions,
            self.overwrites.take_up,
            self.assessments.take_up,
            self.forecasts.take_up,
            SharedFiles(agents, journal, outbox).take_up,
        ]

    def problems(self) -> list[str]:
        """What the user should know about the coordinator itself."""
        return [*self.database.problems, *self.team.problems()]

    def close(self) -> None:
        self.checkouts.close()
        self.database.close()

    def _note_revisions(self, observed: Observed) -> None:
        for revision, change in observed.changes:
            step = change.result.step
            if revision.agent_id and not step.hand.is_lains:
                self.agents.log(
                    "edited", revision.agent_id, revision.place, "" if revision.after else "deleted"
                )
                learning.carry_over(self.gate, revision)
            elif step.suspects:
                names = ", ".join(map(self.agents.name_of, step.suspects))
                self.agents.log(
                    "edited", revision.agent_id, revision.place, f"during commands of {names}"
                )

    def _holds_again(self, agent_id: str, notice: ClaimTaken) -> bool:
        return any(claim.place == notice.place for claim in self.claims.of(agent_id))

    def _shared_team(self, url: str) -> Team:
        if not url.startswith(("postgresql://", "postgres://")):
            raise LainError("LAIN_STORE must be a postgresql:// URL. Unset it to use SQLite alone.")
        try:
            from lain_server.team.shared import Machine, SharedTeam
        except ImportError as error:
            raise LainError(
                f"LAIN_STORE needs psycopg ({error}). Install lain with its `postgres` extra."
            ) from None
        machine = Machine(
            self.clock,
            self.database,
            self.events,
            self.agents,
            self.claims,
            self.checkouts,
            self.breaks,
            self.alerts,
            self.outbox,
            self.background,
        )
        return SharedTeam(machine, url)

    def _rename_repository(self, checkout: Checkout, name: str) -> None:
        worktrees = [it for it in self.checkouts.attached() if it.common_dir == checkout.common_dir]
        roots = {str(each.root) for each in worktrees}
        self.claims.move_to_repository(roots, name)
        for agent in self.agents.table:
            if agent.root in roots:
                self.agents.works_in(agent, agent.root, name)

    def _is_held(self, wanted: Claim) -> bool:
        return bool(self.claims.judge([wanted]).conflicts or self.team.judge([wanted]).conflicts)
