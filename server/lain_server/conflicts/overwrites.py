"""Record each loss, and tell its victim, its writer and the person."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from lain_server.agents.relations import OUTSIDER, relation
from lain_server.agents.roster import Agents
from lain_server.changes.contents import stands_for
from lain_server.changes.inspection import Change
from lain_server.changes.journal import Journal, Observed
from lain_server.changes.revisions import Revision
from lain_server.claims.store import Claims
from lain_server.common.recent import Recent
from lain_server.common.text import listed, plain
from lain_server.notices.claims import HeldFileChanged
from lain_server.notices.losses import LostWork, Overwritten, Overwrote, Stashed, WorkWasLost
from lain_server.notices.notice import Note
from lain_server.notices.outbox import Outbox, person_at
from lain_server.repo.checkout import checkout_at
from lain_server.repo.locations import Location, identity_in
from lain_server.store.database import Database
from lain_server.store.table import Table

_DIFF_LINES = 40


class Loss(msgspec.Struct, omit_defaults=True):
    revision: int
    place: Location
    at: float
    victim: str
    writer: str
    """Agent ids. Either may be the outsider."""
    lines: int
    dismissed: bool = False
    """Nobody needs reminding of it. Its lines can still be brought back."""


class Overwrites:
    def __init__(
        self, database: Database, agents: Agents, claims: Claims, journal: Journal, outbox: Outbox
    ) -> None:
        self._agents, self._claims, self._journal, self._outbox = agents, claims, journal, outbox
        self.table = Table(
            database,
            "loss",
            Loss,
            lambda it: [f"{it.revision:012}", it.victim],
            file=lambda it: it.place.identity,
        )
        self._accepted: Recent[tuple[str, str, str], None] = Recent(1000)
        for kind in (Overwritten, Overwrote, WorkWasLost):
            outbox.withdraw_when(kind, self._is_put_right)
        outbox.withdraw_when(Stashed, self._is_popped)

    def accept(self, agent_id: str, place: Location, victim: str) -> None:
        """The writer was warned and went ahead, so it needs no word afterwards."""
        self._accepted[agent_id, place.file, victim] = None

    def standing(self) -> list[Loss]:
        """Those whose lines are still gone."""
        histories = self._journal.histories
        return [
            it
            for it in self.table
            if (file := histories.get(it.place)) and it.revision in file.losses
        ]

    def take_up(self, observed: Observed) -> None:
        place = observed.place
        for revision, change in observed.changes:
            earlier = self.table.where("file", place.identity)  # Their victim is back at the file.
            self.dismiss([it for it in earlier if it.victim == revision.agent_id != OUTSIDER])
            for victim, diff in change.result.lost.items():
                self._record(revision, change, victim, diff)
            self._tell_of_stash(place, change)
            self._tell_holders(revision, change)
        if observed.forgotten:
            names = listed(sorted(map(self._agents.name_of, observed.forgotten)))
            words = (
                f"the saved version of {plain(place.path)} is damaged or missing, so lain no "
                f"longer knows which of its lines are by {names}."
            )
            for reader in (person_at(place.root), *observed.forgotten):
                self._outbox.send(reader, Note(f"forgotten:{place.file}", words))

    def dismiss(self, losses: Sequence[Loss]) -> None:
        for loss in losses:
            loss.dismissed = True
            self.table.put(loss)

    def trim(self, oldest: float) -> None:
        self.table.delete(*(loss for loss in self.table if loss.at < oldest))

    def _record(self, revision: Revision, change: Change, victim: str, diff: Sequence[str]) -> None:
        place, step, agents = revision.place, change.result.step, self._agents
        writer = step.call.agent_id if step.call else OUTSIDER
        lines = sum(not line.startswith("@@") for line in diff)
        self.table.put(Loss(revision.number, place, revision.at, victim, writer, lines))
        agents.log("overrode", writer, place, f"the work of {agents.name_of(victim)}")
        history, is_gone = (
            self._journal.histories.get(place),
            bool(place.root) and not checkout_at(place.root),
        )
        facts = LostWork(
            place.root,
            agents.name_of(victim) if victim else "",
            agents.name_of(writer) if writer else "",
            {place.path: [revision.number]},
            [agents.name_of(each) for each in step.suspects],
            diff[:_DIFF_LINES],
            can_restore=bool(history and history.saves) and not stands_for(change.before.data),
            is_checkout_gone=is_gone,
        )
        heir = agents.heir_of(victim)
        reader = heir.id if heir else victim
        if victim:
            self._send(reader, Overwritten, facts)
        was_warned = self._accepted.pop((writer, place.file, victim), True) is None
        for each in [writer] if writer else step.suspects:
            if each != reader and not was_warned:
                self._send(each, Overwrote, facts, by_command=not step.call or step.call.is_command)
        roots = {agent.root for agent in map(agents.get, (reader, writer)) if agent and agent.root}
        root = (
            place.root
            if place.root and not is_gone
            else next(iter(roots - {place.root}), place.root)
        )
        self._outbox.send(person_at(root), WorkWasLost(**msgspec.structs.asdict(facts)))

    def _send(self, reader: str, kind: type[LostWork], facts: LostWork, **more: Any) -> None:
        agent = self._agents.get(reader)
        elsewhere = bool(facts.root and agent and agent.root != facts.root)
        self._outbox.send(
            reader, kind(**msgspec.structs.asdict(replace(facts, elsewhere=elsewhere)), **more)
        )

    def _is_put_right(self, _reader: str, notice: LostWork) -> bool:
        table = self._journal.histories.table
        return all(
            (history := table.get(*identity_in(notice.root, path))) is not None
            and history.losses.isdisjoint(revisions)
            for path, revisions in notice.revisions.items()
        )

    def _is_popped(self, reader: str, notice: Stashed) -> bool:
        histories = (
            self._journal.histories.table.get(*identity_in(notice.root, it)) for it in notice.paths
        )
        heirs = (map(self._agents.heir_of, it.authors if it else ()) for it in histories)
        return all(any(heir and heir.id == reader for heir in each) for each in heirs)

    def _tell_of_stash(self, place: Location, change: Change) -> None:
        call = change.result.step.call
        by = self._agents.get(call.agent_id) if call else None
        for owner in change.result.stashed:
            heir = self._agents.heir_of(owner)
            if heir and heir is not by:
                self._outbox.send(
                    heir.id, Stashed(place.root, by.name if by else "someone", [place.path])
                )

    def _tell_holders(self, revision: Revision, change: Change) -> None:
        """Of a change that no claim was asked for."""
        place, result = revision.place, change.result
        if result.step.kind == "named" and not result.step.hand.is_lains:
            return
        holders = {claim.agent_id: claim for claim in self._claims.holders_of(place)}
        if (
            len(holders) == 1
            and revision.agent_id not in holders
            and (revision.agent_id or not result.lost)
        ):
            (revision.holder,) = holders
        writer = (
            self._agents.get(result.step.call.agent_id)
            if result.step.call and revision.agent_id
            else None
        )
        for holder, claim in holders.items() if writer and not result.is_layout else ():
            assert writer
            is_news = self._outbox.first_time(writer.id, f"script:{place.file}:{claim.claimed_at}")
            if (
                is_news
                and holder not in result.lost
                and relation(self._agents, writer, holder) == "peer"
            ):
                names = writer.name, self._agents.name_of(holder), [place.path]
                self._outbox.send(holder, HeldFileChanged(*names, for_holder=True))
                self._outbox.send(writer.id, HeldFileChanged(*names, for_holder=False))
