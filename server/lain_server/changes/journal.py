"""The one way in for a file's content, whoever wrote it."""

import asyncio
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from itertools import count, groupby
from pathlib import Path
from weakref import WeakValueDictionary

from msgspec.structs import replace

from lain_server.agents.relations import OUTSIDER, own_ids
from lain_server.agents.roster import Agent, Agents
from lain_server.changes.calls import OpenCall, OpenCalls, Transform, Write
from lain_server.changes.contents import Content, SavedContents, read_file
from lain_server.changes.histories import Histories, History
from lain_server.changes.inspection import Change, Inspection, Job, Scene
from lain_server.changes.migration import adopt_edits
from lain_server.changes.revisions import Revision, Revisions
from lain_server.changes.stamps import Stamp, stamp_of
from lain_server.changes.weave import Viewer, Weave
from lain_server.common.clock import Clock
from lain_server.common.limits import DAY, HISTORY_SECS
from lain_server.common.tasks import Background, off_loop
from lain_server.repo.checkout import checkout_at
from lain_server.repo.commits import quick_head
from lain_server.repo.locations import Location
from lain_server.store.database import Database

_FILES_AT_ONCE = 50
_STATS_ON_THE_LOOP = 300
_SLOW_TO_SAVE = range(32 * 1024, 2 * 1024 * 1024)
_BYTES_ON_THE_LOOP = 256 * 1024
"""Up to here, comparing a file is quicker than handing it to a thread."""


@dataclass(frozen=True, slots=True)
class Observed:
    """The revisions that one look at one file found."""

    place: Location
    changes: list[tuple[Revision, Change]]
    forgotten: frozenset[str]


def viewer_of(agent: Agent) -> Viewer:
    return Viewer(agent.id, agent.context, agent.started_at)


class Journal:
    def __init__(
        self, database: Database, clock: Clock, home: Path, agents: Agents, background: Background
    ) -> None:
        self._clock, self._agents, self._background = clock, agents, background
        self.contents = SavedContents(home)
        self.revisions = Revisions(database)
        self.histories = Histories(database)
        self.calls = OpenCalls(database)
        self.listeners: list[Callable[[Observed], None]] = []
        self.problems: dict[str, str] = {}
        """For each checkout where git last failed, why."""
        self._numbers = count(self._last_number() + 1)
        self._stamps: dict[tuple[str, str], Stamp] = {}
        self._checked_at: dict[tuple[str, str], float] = {}
        self._locks: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()
        if database.upgraded_from == 1:
            adopt_edits(database, agents, self.histories)

    async def look(
        self,
        places: Iterable[Location],
        *,
        saves: bool | None = None,
        reporting: OpenCall | None = None,
    ) -> None:
        """Record whatever has changed in these files. Cancelling it only stops the wait."""
        places = list(places)
        if reporting and reporting.targets:
            stale = places
        elif len(places) > _STATS_ON_THE_LOOP:
            stale = await off_loop(lambda: [it for it in places if not self._has_stamp(it)])
        else:
            now = self._clock()
            stale = [place for place in places if not self._is_current(place, now)]
        await self._inspect(stale, saves=saves, reporting=reporting)

    async def weaves(
        self,
        places: Iterable[Location],
        *,
        saves: bool | None = None,
        then: Callable[[Location, Weave], Weave] | None = None,
    ) -> dict[Location, Weave]:
        """Each file's weave, up to date with the file and with HEAD. `then` changes it."""
        found, stale, now = {}, [], self._clock()
        heads: dict[str, str | None] = {}
        for place in places:
            history, weave = self.histories.get(place), self.histories.cached_weave(place)
            if place.root not in heads:
                heads[place.root] = self.head_of(place.root)
            is_synced = history and (not place.root or history.is_on(heads[place.root]))
            if weave and is_synced and not then and self._is_current(place, now):
                found[place] = weave
            else:
                stale.append(place)
        return found | await self._inspect(stale, saves=saves, needs_weaves=True, then=then)

    async def weave(self, place: Location) -> Weave:
        return (await self.weaves([place]))[place]

    async def changed_files(self, root: str) -> list[History]:
        """The files of a checkout that agents have changes in, as they and HEAD are now."""
        head = self.head_of(root)
        watched = self.histories.watched(root)
        await self.look(history.place for history in watched)
        behind = [it.place for it in watched if not it.is_on(head)]
        await self._inspect(behind, needs_weaves=True)
        return [it for it in self.histories.watched(root) if it.has_agents_work]

    def content_of(self, place: Location) -> Content | None:
        """As it was last looked at. None if it is no longer kept."""
        history = self.histories.get(place)
        data = self.contents.load(history.digest) if history else None
        return (
            Content(data, history.mode)
            if history and (data is not None or not history.digest)
            else None
        )

    def expect(self, write: Write) -> None:
        """Do the slow parts of recording a long file's edit while the client is still making it."""
        known, result = self.content_of(write.place), write.result
        weave = self.histories.cached_weave(write.place)

        def prepare(data: bytes, result: Transform) -> None:
            self.contents.expect(result(data) or b"")
            if weave:
                _ = weave.live, weave.live_lines

        if result and known and len(data := known.data or b"") in _SLOW_TO_SAVE:
            self._background.start(off_loop(prepare, data, result))

    def head_of(self, root: str) -> str | None:
        """None where only git could say."""
        checkout = checkout_at(root) if root else None
        return quick_head(checkout) if checkout else None

    async def trim(self) -> None:
        """Authorship does not expire while its lines are uncommitted."""
        now = self._clock()
        self.revisions.trim(now - HISTORY_SECS)
        for history in self.histories.table:
            age, identity = now - history.at, history.place.identity
            if identity in self._locks:
                continue
            is_gone = age > HISTORY_SECS and not os.path.isdir(history.place.root or "/")
            if is_gone or (not history.has_agents_work and age > HISTORY_SECS):
                self.histories.forget(history)
                self._stamps.pop(identity, None)
                self._checked_at.pop(identity, None)
            elif history.edited_at and now - history.edited_at > DAY:
                weave = self.histories.cached_weave(history.place)
                self.histories.put(replace(history, edited_at=0), weave)
        saved = await off_loop(self.contents.saved_digests)
        histories = list(self.histories.table)
        used = self.revisions.digests().union(*(history.digests() for history in histories))
        needed = {digest for it in histories if it.has_agents_work for digest in it.digests()}
        if not self._locks:  # Otherwise a content may be saved whose revision is not stored yet.
            await off_loop(self.contents.trim, saved - used, needed)

    def _has_stamp(self, place: Location) -> bool:
        return self._stamps.get(place.identity) == stamp_of(place.file)

    def _is_current(self, place: Location, now: float) -> bool:
        identity, stamp = place.identity, stamp_of(place.file)
        if identity in self._locks or identity not in self._checked_at:
            return False
        if self._stamps.get(identity) != stamp:
            is_settled = stamp.is_settled
            if stamp.size > _BYTES_ON_THE_LOOP or read_file(place.file) != self.content_of(place):
                return False
            if is_settled:
                self._stamps[identity] = stamp
        self._checked_at[identity] = now
        return True

    async def _inspect(
        self,
        places: Sequence[Location],
        *,
        saves: bool | None = None,
        reporting: OpenCall | None = None,
        needs_weaves: bool = False,
        then: Callable[[Location, Weave], Weave] | None = None,
    ) -> dict[Location, Weave]:
        async def inspect(root: str, some: list[Location]) -> dict[Location, Weave]:
            async with AsyncExitStack() as stack:
                for place in some:
                    lock = self._locks.get(place.identity) or asyncio.Lock()
                    self._locks[place.identity] = lock
                    await stack.enter_async_context(lock)
                jobs = [self._job(place) for place in some]
                scene = self._scene(saves, reporting, needs_weaves, then)
                await off_loop(Inspection(self.contents, root, scene).run, jobs)
                for job in jobs:
                    self._keep(job, scene.now)
            return {job.place: job.weave for job in jobs if job.weave}

        async def inspect_all() -> dict[Location, Weave]:
            weaves: dict[Location, Weave] = {}
            ordered = sorted({it.identity: it for it in places}.items())
            for root, entries in groupby(ordered, lambda entry: entry[0][0]):
                inside = [place for _, place in entries]
                for at in range(0, len(inside), _FILES_AT_ONCE):
                    weaves |= await inspect(root, inside[at : at + _FILES_AT_ONCE])
            return weaves

        return await asyncio.shield(self._background.start(inspect_all())) if places else {}

    def _job(self, place: Location) -> Job:
        history, revisions = self.histories.get(place), self.revisions.of_file(place)
        weave = self.histories.cached_weave(place)
        if history and history.runs is not None and not history.saves and not weave:
            history = replace(history, head_blob=None)  # HEAD's removed lines were not stored.
        return Job(
            place,
            history,
            weave,
            self._checked_at.get(place.identity, history.at if history else 0),
            revisions[-1].at if revisions else 0,
            {revision.before: revision.at - 1e-4 for revision in revisions},
        )

    def _scene(
        self,
        saves: bool | None,
        reporting: OpenCall | None,
        needs_weaves: bool,
        then: Callable[[Location, Weave], Weave] | None,
    ) -> Scene:
        now, agents = self._clock(), self._agents
        calls = self.calls.running()
        calls += [reporting] if reporting and not self.calls.is_open(reporting) else []
        callers = filter(None, map(agents.get, {call.agent_id for call in calls}))
        own = {agent.id: own_ids(agents, agent) for agent in callers}
        present = {agent.id for agent in agents.table if not agent.ending}
        present |= {agent.id for agent in agents.table if agent.parent_id in present}
        numbers = self._numbers.__next__
        return Scene(now, calls, reporting, present, own, numbers, saves, needs_weaves, then)

    def _keep(self, job: Job, now: float) -> None:
        place, changes = job.place, []
        assert job.history and job.stamp
        self.histories.put(job.history, job.weave)
        self._checked_at[place.identity] = now
        self._stamps.pop(place.identity, None)
        if job.was_settled:
            self._stamps[place.identity] = job.stamp
        if job.problem:
            self.problems[place.root] = job.problem
        elif job.weave:
            self.problems.pop(place.root, None)
        for change in job.changes:
            step = change.result.step
            hand = step.hand
            revision = Revision(
                change.number,
                hand.author,
                place,
                hand.at,
                *change.digests,
                hand.turn,
                (change.before.mode, change.after.mode),
            )
            self.revisions.add(revision)
            changes.append((revision, change))
            if step.call and step.kind == "named" and (target := step.call.target_at(place)):
                target.done = True
                if self.calls.is_open(step.call):
                    self.calls.put(step.call)
        for listener in self.listeners if changes or job.forgotten else ():
            listener(Observed(place, changes, job.forgotten - {OUTSIDER}))

    def _last_number(self) -> int:
        marked = (number for history in self.histories.table for number in history.losses)
        return max([self.revisions.last_number, *marked])
