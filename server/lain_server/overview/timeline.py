"""The event log as each repository's own story. A busy repository never crowds out a quiet one."""

import asyncio
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice
from operator import attrgetter

import msgspec

from lain_server.agents.events import Event, EventLog

PAGE_ROWS = 80
_KEPT_EVENTS = 400
_KEPT_PER_AGENT = 40
_CHUNK = 500
"""Events read between two turns of the event loop."""
_WITHIN_AN_EDIT = ("edited", "conflict", "overrode", "denied")
_DISPUTES = ("conflict", "waiting", "overrode")

Subject = tuple[str, str, str]
"""An agent's id, a checkout and a path."""
_subject: Callable[[Event], Subject] = attrgetter("agent_id", "workspace", "path")
_happening = attrgetter("agent_id", "workspace", "path", "event", "detail")


class Entry(Event):
    times: int = 1
    first_id: int = 0
    """That of the first of its repeats. The next page starts below it."""


class Page(msgspec.Struct):
    entries: list[Entry]
    more: bool


@dataclass
class Story:
    recent: deque[Event] = field(default_factory=lambda: deque(maxlen=_KEPT_EVENTS))
    workers: dict[str, str] = field(default_factory=dict)
    """Who has done more here than ask, and in which checkout it last did."""
    disputes: dict[Subject, Event] = field(default_factory=dict)
    """What agents ran into and have not got past, as far as the log says."""
    remote_edits: dict[Subject, Event] = field(default_factory=dict)

    def add(self, event: Event) -> None:
        self.recent.append(event)
        subject, kind = _subject(event), event.event
        if kind in ("claimed", "edited", *_DISPUTES):
            self.workers[event.agent_id] = event.workspace
        if kind == "edited" and not event.workspace.startswith("/"):
            self.remote_edits[subject] = event
        earlier = self.disputes.get(subject)
        if kind in _DISPUTES:
            self.disputes[subject] = event
        elif earlier and earlier.event != "overrode" and kind in ("claimed", "edited"):
            del self.disputes[subject]

    def forget(self, agent_id: str) -> None:
        for table in (self.disputes, self.remote_edits):
            for subject in [each for each in table if each[0] == agent_id]:
                del table[subject]


class Timeline:
    """Reads the log only when a person looks, and then only what is new."""

    def __init__(self, events: EventLog) -> None:
        self._events, self._read_up_to = events, 0
        self._stories: defaultdict[str | None, Story] = defaultdict(Story)
        """None stands for every repository."""
        self._unplaced: defaultdict[str, deque[Event]] = defaultdict(
            lambda: deque(maxlen=_KEPT_PER_AGENT)
        )
        """Each agent's events that name no repository. They belong wherever it works."""
        self._latest: dict[str | None, tuple[object, Page]] = {}

    async def story_of(self, repository: str | None) -> Story:
        while batch := self._events.after(self._read_up_to, _CHUNK):
            self._read_up_to = batch[-1].id
            for event in batch:
                self._add(event)
            await asyncio.sleep(0)
        return self._stories[repository]

    def latest(self, repository: str | None, belongs: Callable[[str], bool]) -> Page:
        """The first page, as far as `story_of` has read. `belongs` takes an agent's id."""
        placed = self._stories[repository].recent
        logs = [log for agent_id, log in self._unplaced.items() if belongs(agent_id)]
        key = [log[-1].id for log in (placed, *logs) if log]
        known, page = self._latest.get(repository, (None, None))
        if page is None or known != key:
            # Below the start of a log that has overflowed, there would be gaps.
            floor = max((log[0].id for log in (placed, *logs) if len(log) == log.maxlen), default=0)
            events = [event for log in (placed, *logs) for event in log if event.id >= floor]
            events.sort(key=attrgetter("id"), reverse=True)
            entries = list(islice(condensed(events), PAGE_ROWS + 1))
            page = Page(entries[:PAGE_ROWS], bool(floor) or len(entries) > PAGE_ROWS)
            self._latest[repository] = key, page
        return page

    async def page(self, wanted: Callable[[Event], bool], before: int, limit: int) -> Page:
        """From the whole log, newest first. `before` is an entry's `first_id`, or 0."""
        events: list[Event] = []
        entries: list[Entry] = []
        # Starting a little early shows which claims belong to an edit on the page before.
        start = before + _CHUNK if before else self._events.last_id + 1
        async for chunk in self._backwards(start):
            if found := list(filter(wanted, chunk)):
                events += found
                entries = [it for it in condensed(events) if not before or it.id < before]
            if len(entries) > 2 * limit:  # The last of them may yet prove to be part of an edit.
                break
        return Page(entries[:limit], len(entries) > limit)

    async def _backwards(self, start: int) -> AsyncIterator[list[Event]]:
        while chunk := self._events.before(start, _CHUNK):
            start = chunk[-1].id
            yield chunk
            await asyncio.sleep(0)

    def _add(self, event: Event) -> None:
        if event.repository:
            self._stories[event.repository].add(event)
            self._stories[None].add(event)
            return
        self._unplaced[event.agent_id].append(event)
        for story in self._stories.values() if event.event == "left" else ():
            story.forget(event.agent_id)


def condensed(events: Sequence[Event]) -> Iterator[Entry]:
    """Newest first, with repeats counted, and without the claim and release around an edit."""
    routine: set[int] = set()
    claims: dict[Subject, int] = {}
    used: set[int] = set()
    for event in reversed(events):
        subject = _subject(event)
        if event.event == "claimed":
            claims[subject] = event.id
        elif event.event in _WITHIN_AN_EDIT and subject in claims:
            used.add(claims[subject])
        elif (claim := claims.pop(subject, 0)) in used and event.event == "released":
            routine |= {claim, event.id}
    shown = (event for event in events if event.id not in routine)
    for _, repeats in groupby(shown, _happening):
        run = list(repeats)
        entry = Entry(*msgspec.structs.astuple(run[0]))
        entry.times, entry.first_id = len(run), run[-1].id
        yield entry
