"""Break alerts: one agent's change meets a line that another has written and not committed.

They are worked out when the reader's next hook comes, so an undone change is never told.
Between worktrees the forecast speaks instead, since it can merge the two.
"""

import asyncio
from collections.abc import Collection, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from lain_server.agents.relations import own_ids
from lain_server.agents.roster import Agent, Agents
from lain_server.breaks.new_uses import Renamings, Written
from lain_server.breaks.records import Break, Breaks
from lain_server.breaks.standing import StandingBreaks, Uses
from lain_server.changes.journal import Journal
from lain_server.changes.revisions import Revision
from lain_server.changes.weave import Tag
from lain_server.common.limits import LATE_ANSWER_SECS
from lain_server.common.recent import Recent
from lain_server.common.tasks import Background
from lain_server.common.text import plain
from lain_server.impact.edit_diff import Caller, EditImpact
from lain_server.notices import wording
from lain_server.notices.impact import BreakAlert
from lain_server.notices.outbox import Outbox
from lain_server.repo.checkout import are_worktrees
from lain_server.repo.locations import identity_in


class Hit(msgspec.Struct, frozen=True):
    cause: Break
    agent_id: str
    root: str
    calls: list[Caller]


class _Checked(msgspec.Struct, frozen=True):
    """What there was when an agent's work was last compared with the breaks."""

    last_break: int = 0
    own_revision: int = 0
    any_revision: int = 0


class Alerts:
    def __init__(
        self,
        agents: Agents,
        breaks: Breaks,
        standing: StandingBreaks,
        journal: Journal,
        outbox: Outbox,
        background: Background,
    ) -> None:
        self._agents, self._breaks, self._standing = agents, breaks, standing
        self._journal, self._outbox, self._background = journal, outbox, background
        self._checked: dict[str, _Checked] = {}
        self._checks: dict[str, asyncio.Task[None]] = {}
        self._renamings: Recent[tuple[str, str], Renamings] = Recent(16)

    def start_check(self, agent: Agent) -> asyncio.Task[None] | None:
        """Leaves any alerts in the outbox. None when nothing can have changed for this agent."""
        if not self._breaks.serial:
            return None
        if (running := self._checks.get(agent.id)) and not running.done():
            return running
        revisions, was = self._journal.revisions, self._checked.get(agent.id, _Checked())
        own = own_ids(self._agents, agent)
        latest = self._latest_of(own)
        now = _Checked(self._breaks.serial, latest, revisions.last_number)
        may_be_stale = now != was and bool(self._outbox.waiting(agent.id, BreakAlert))
        if not latest or not (
            may_be_stale or (now.last_break, latest) != (was.last_break, was.own_revision)
        ):
            return None
        fresh = [it for each in own for it in revisions.since(each, was.own_revision)]
        rows = self._others_breaks(agent, own)
        due = {id(row) for row in rows if may_be_stale or row.serial > was.last_break}
        for written in map(self._written_in, fresh if len(due) < len(rows) else ()):
            due.update([id(it) for it in rows if id(it) not in due and written.may_use(it.change)])
        candidates = self._within_reach([row for row in rows if id(row) in due], own)
        if not candidates and not may_be_stale:
            self._checked[agent.id] = now
            return None
        self._checks[agent.id] = self._background.start(self._check(agent, candidates, now))
        return self._checks[agent.id]

    async def affected_peers(
        self, breaks: Sequence[Break], cause: tuple[Revision, EditImpact] | None = None
    ) -> list[str]:
        """For the author of `breaks`: whose work they reach. Their `cause` has their callers."""
        if not breaks or not breaks[0].alerting:
            return []
        author = self._agents.heir_of(breaks[0].agent_id)
        peers = {
            agent.id
            for agent in self._agents.live(breaks[0].place.repository)
            if agent is not author
        }
        changes = [change for change in cause[1].changes if change.may_break] if cause else []
        uses = [
            (row, [call for call in change.callers if not call.fits])
            for row, change in zip(breaks, changes, strict=False)
        ]
        hits = await self.hits(breaks, peers, known={breaks[0].place.root: uses})
        if cause and not cause[1].caveats:
            for reader in peers - {hit.agent_id for hit in hits}:
                self._spare(reader, breaks, cause[0])
        return [
            f"{self._agents.name_of(hit.agent_id)} has uncommitted work that uses "
            f"{plain(hit.cause.change.symbol, 80)} at {wording.sites(hit.calls, 2)}"
            f"{_elsewhere(hit)}, and will be told."
            for hit in hits
        ]

    async def hits(
        self,
        breaks: Sequence[Break],
        readers: Collection[str],
        wait: float = LATE_ANSWER_SECS,
        known: Mapping[str, Uses] | None = None,
    ) -> list[Hit]:
        """Where `breaks` reach lines that these agents, or their finished subagents, wrote.

        The index is not asked about a checkout whose uses are `known`.
        """
        hits, histories = [], self._journal.histories
        roots = {row.place.root for row in breaks}
        for root in histories.watched_roots() if readers and breaks else ():
            near = {it for it in roots if not are_worktrees(root, it)}
            files = {
                history.place.identity: history.place
                for history in (histories.watched(root) if near else ())
                if any(self._heir(worker) in readers for worker in history.workers)
            }
            repositories = {place.repository for place in files.values()}
            relevant = [
                row
                for row in breaks
                if row.place.repository in repositories and row.place.root in near
            ]
            if not relevant or not self._standing.is_served(root):
                continue
            uses = known.get(root) if known else None
            for row, calls in uses or await self._standing.uses_in(root, relevant, wait):
                by_reader: dict[str, list[Caller]] = {}
                for call in calls:
                    place = files.get(identity_in(root, call.filepath))
                    tag = (await self._journal.weave(place)).work_at(call.line) if place else None
                    if tag and tag.author != row.agent_id and _is_at_risk(row, root, call, tag):
                        by_reader.setdefault(self._heir(tag.author), []).append(call)
                hits += [
                    Hit(row, reader, root, theirs)
                    for reader, theirs in by_reader.items()
                    if reader in readers and reader != self._heir(row.agent_id)
                ]
        return hits

    def forget(self, agent_id: str) -> None:
        self._checked.pop(agent_id, None)
        self._checks.pop(agent_id, None)

    async def _check(self, agent: Agent, candidates: Sequence[Break], now: _Checked) -> None:
        local = [row for row in candidates if self._agents.get(row.agent_id)]
        remote = [row for row in candidates if not self._agents.get(row.agent_id)]
        hits = await self.hits(await self._standing.among(local) + remote, {agent.id})
        waiting = self._outbox.waiting(agent.id, BreakAlert)
        alerts = {(alert := _alert(hit)).key: (alert, hit) for hit in hits}
        if now.any_revision != self._checked.get(agent.id, now).any_revision:
            for key in waiting:
                self._outbox.withdraw(agent.id, key)
        for alert, hit in alerts.values():
            self._outbox.send(agent.id, alert)
            if alert.key not in waiting and alert.key in self._outbox.waiting(agent.id, BreakAlert):
                self._agents.log("alert", agent.id, hit.cause.place, summary_of(hit.cause))
        self._checked[agent.id] = now

    def _heir(self, agent_id: str) -> str:
        heir = self._agents.heir_of(agent_id)
        return heir.id if heir else ""

    def _others_breaks(self, agent: Agent, own: Collection[str]) -> list[Break]:
        table = self._breaks.table
        rows = [row for name in agent.repositories for row in table.where("repository", name)]
        return [
            row
            for row in (*rows, *self._breaks.elsewhere)
            if row.alerting and row.agent_id not in own
        ]

    def _written_in(self, revision: Revision) -> Written:
        load, file = self._journal.contents.load, revision.place.identity
        renamings = self._renamings[file] = self._renamings.get(file) or Renamings()
        return Written(load(revision.before) or b"", load(revision.after) or b"", renamings)

    def _within_reach(self, rows: list[Break], own: set[str]) -> list[Break]:
        """Without those that could meet these agents' work only from another worktree."""
        histories, far = self._journal.histories, {row.place.root for row in rows}
        for root in histories.watched_roots() if rows else ():
            if any(history.workers & own for history in histories.watched(root)):
                far = {other for other in far if are_worktrees(root, other)}
        return [row for row in rows if row.place.root not in far]

    def _spare(self, reader: str, breaks: Sequence[Break], revision: Revision) -> None:
        """Its next hook need not look at breaks that were just found to miss its work."""
        agent, was = self._agents.get(reader), self._checked.get(reader)
        if not (agent and was and was.last_break == breaks[0].serial - 1):
            return
        if self._latest_of(own_ids(self._agents, agent)) < revision.number:
            self._checked[reader] = replace(was, last_break=breaks[-1].serial)

    def _latest_of(self, agent_ids: Collection[str]) -> int:
        last = map(self._journal.revisions.last_of, agent_ids)
        return max((it.number for it in last if it), default=0)


def summary_of(row: Break) -> str:
    return f"{row.agent_name} {wording.what_changed(row.change)}"


def _elsewhere(hit: Hit) -> str:
    return "" if hit.root == hit.cause.place.root else f" (in {plain(hit.root, 120)})"


def _alert(hit: Hit) -> BreakAlert:
    row = hit.cause
    return BreakAlert(
        row.topic,
        f"{summary_of(row)} in {plain(row.place.path)}",
        wording.site_list(hit.calls),
        [call.filepath for call in hit.calls],
        all(call.fits is False for call in hit.calls),
        row.place.root if row.place.root != hit.root else "",
    )


def _is_at_risk(row: Break, root: str, call: Caller, tag: Tag) -> bool:
    could_see_change = root == row.place.root and tag.flips[0] > row.at
    return call.fits is False or not (
        could_see_change or row.reverses or call.confidence == "inferred"
    )
