"""The report behind `lain status` and the board.

Breaks and impact statuses need the index, so they are kept for as long as nothing that they rest
on has changed. The page does not wait for new ones: they are worked out behind it.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from lain_server.agents.roster import Agent
from lain_server.common.errors import LainError
from lain_server.common.limits import MAX_NAME_CHARS
from lain_server.common.origin import Origin
from lain_server.common.recent import Recent
from lain_server.common.tasks import Background
from lain_server.common.text import plain
from lain_server.forecast.report import Report
from lain_server.overview import rows
from lain_server.overview.activity import FileRow, file_rows
from lain_server.overview.alarms import Alarms, alarms_in, roots_at_stake
from lain_server.overview.merges import merge_alerts, merge_rows
from lain_server.overview.sources import Sources
from lain_server.overview.updates import Updates
from lain_server.overview.view import View
from lain_server.overview.work import Tally, ended_with_work, loss_rows

Value = TypeVar("Value")
_REST_PER_WORK, _MOST_REST_SECS = 10, 30
_FIRST_WAIT_SECS = 1
_RECHECK_SECS = 5
"""For what changes with time alone: evidence expires, and a busy index becomes free."""


@dataclass
class _Kept(Generic[Value]):
    value: Value
    basis: object = None
    """What it was worked out from. None before the first time."""
    at: float = 0
    rest_until: float = 0
    task: asyncio.Task[None] | None = None

    async def renew(self, basis: object, now: float, work: Callable[[], Awaitable[Value]]) -> None:
        started = time.monotonic()
        try:
            self.value, self.basis, self.at = await work(), basis, now
        finally:
            rest = (time.monotonic() - started) * _REST_PER_WORK
            # The first time pays for a cold index, and says little about the next.
            is_warm = bool(self.rest_until)
            self.rest_until = time.monotonic() + min(rest, _MOST_REST_SECS) * is_warm


@dataclass
class _Slow:
    alarms: _Kept[Alarms] = field(default_factory=lambda: _Kept(Alarms()))
    files: _Kept[list[FileRow]] = field(default_factory=lambda: _Kept([]))


class Reports:
    def __init__(self, sources: Sources, background: Background) -> None:
        self._sources, self._background = sources, background
        self.tally, self.updates = Tally(sources), Updates()
        self._slow: Recent[str, _Slow] = Recent(16)

    async def report(
        self, view: View, forecast: Report | None, asker: Origin, *, wait: bool
    ) -> dict[str, object]:
        """Without `wait`, `pending` says that breaks or statuses are from before a change."""
        sources, patience = self._sources, None if wait else _FIRST_WAIT_SECS
        changes = await self.tally.changes(view.roots, look=wait)
        slow = self._slow_for(view)

        async def statuses() -> list[FileRow]:
            return await file_rows(view, await self.tally.changes(view.roots, look=not wait), asker)

        code = self._state_of_code(view)
        basis = code, sources.events.last_id, asker.environment
        current = [
            await self._keep_alarms(view, code, patience),
            await self._keep(slow.files, basis, True, statuses, patience),
        ]
        alarms, problems = slow.alarms.value, sources.journal.problems
        caveats = alarms.caveats + [
            f"The changes in {root} could not be compared with HEAD: {problems[root]}"
            for root in view.roots
            if root in problems
        ]
        if slow.alarms.basis is None:
            caveats.append("Breaks are still being looked for.")
        return {
            "agents": [self._agent_row(view, agent, asker) for agent in view.agents],
            "ended": [self._agent_row(view, it, asker) for it in ended_with_work(view, changes)],
            "claims": rows.claim_rows(sources, view.claims),
            "changes": changes,
            "files": slow.files.value,
            "alerts": alarms.alerts + (merge_alerts(view, forecast, changes) if forecast else []),
            "forecast": merge_rows(view, forecast) if forecast else [],
            "forecast_count": len(forecast.conflicts) if forecast else 0,
            "breaks": alarms.breaks,
            "losses": loss_rows(view),
            "conflicts": view.conflicts(),
            "caveats": caveats,
            "pending": not all(current),
        }

    async def latest_alarms(self, view: View, patience: float) -> tuple[Alarms | None, bool]:
        """None before the first are ready, and whether they are from after the last change."""
        is_current = await self._keep_alarms(view, self._state_of_code(view), patience)
        kept = self._slow_for(view).alarms
        return None if kept.basis is None else kept.value, is_current

    def _slow_for(self, view: View) -> _Slow:
        slow = self._slow[view.root] = self._slow.get(view.root) or _Slow()
        return slow

    async def _keep_alarms(self, view: View, code: object, patience: float | None) -> bool:
        sources, kept = self._sources, self._slow_for(view).alarms
        live = [agent.id for agent in view.agents]
        busy = any(map(sources.assessments.under_way, live))
        basis = code, live, busy, sources.breaks.serial, len(sources.breaks.elsewhere)
        ages = bool(kept.value.caveats)
        return await self._keep(kept, basis, ages, lambda: alarms_in(view), patience)

    async def _keep(
        self,
        kept: _Kept[Value],
        basis: object,
        ages: bool,
        work: Callable[[], Awaitable[Value]],
        patience: float | None,
    ) -> bool:
        """Whether it is current. With a `patience`, only the first value is waited for."""
        now = self._sources.gate.clock()
        if kept.basis == basis and not (ages and now - kept.at > _RECHECK_SECS):
            return True
        if patience is None:
            await kept.renew(basis, now, work)
            return True
        if (not kept.task or kept.task.done()) and time.monotonic() >= kept.rest_until:
            kept.task = self._background.start(kept.renew(basis, now, work))
        if kept.task and kept.basis is None:
            await asyncio.wait([kept.task], timeout=patience)
        return kept.basis == basis

    def _agent_row(self, view: View, agent: Agent, asker: Origin) -> rows.AgentRow:
        row = rows.agent_row(self._sources, agent, asker, view.branch_at)
        row.workspace = view.workspace_of(agent)
        if agent.ending or row.workspace != agent.root:
            row.branch = plain(view.branch_at(row.workspace), MAX_NAME_CHARS) or None
        if agent.ending:
            row.state = "ended"
        return row

    def _state_of_code(self, view: View) -> list[object]:
        """Equal only while no file and no HEAD that a break or a status rests on has changed."""
        journal, checkouts = self._sources.journal, self._sources.gate.checkouts
        state: list[object] = [journal.revisions.last_number]
        for root in roots_at_stake(view):
            try:
                index = checkouts.attach_root(root)
            except LainError:
                continue
            is_settled = index.changed_since(version := index.version) is not None
            head = journal.head_of(root)
            state.append((root, head, version) if is_settled and head is not None else object())
        return state
