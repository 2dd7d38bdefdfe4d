"""An edit's impact, worked out while the client is still making the edit."""

import asyncio
from collections import deque
from collections.abc import Callable
from functools import partial

import msgspec

from lain_server.changes.calls import Transform
from lain_server.common.limits import LATE_ANSWER_SECS
from lain_server.common.recent import Recent
from lain_server.common.tasks import Background
from lain_server.impact.edit_diff import Change, EditImpact, edit_impact
from lain_server.impact.quick_test import may_change_contract
from lain_server.index.checkouts import Checkouts
from lain_server.index.graph import Graph
from lain_server.languages.library import Blob
from lain_server.repo.locations import Location

_PATIENCE_SECS, _REPLY_SECS = 5, 0.003
_LULL_SECS = 0.05
"""Edits that the index has yet to parse may come in a burst, whose hooks should have the cores."""


class Interest(msgspec.Struct, frozen=True):
    """How much of an edit's impact its report would use."""

    needs_tests: Callable[[Change], bool]
    """Whether it would name the tests that reach this change. It is asked from a thread."""
    in_bodies: bool


class _Foreseen(msgspec.Struct, frozen=True):
    version: int
    """Of the graph that it was made from."""
    impact: EditImpact
    facts: Blob
    """Of the new content. While they are held, the index need not load them."""


class _Announced(msgspec.Struct, frozen=True):
    before: bytes
    after: bytes
    needs_graph: bool
    foreseeing: asyncio.Task[_Foreseen | None] | None = None


class Anticipation:
    def __init__(self, checkouts: Checkouts, background: Background) -> None:
        self._checkouts, self._background = checkouts, background
        self._announced: Recent[tuple[str, str], _Announced] = Recent(16)
        self._came_true: deque[_Foreseen] = deque(maxlen=8)
        self._timers: Recent[str, asyncio.TimerHandle] = Recent(64)

    def start(self, place: Location, before: bytes, result: Transform, interest: Interest) -> None:
        async def foresee() -> None:
            if (after := result(before)) is None:
                return
            needs_graph, task = _needs_graph(place.path, before, after, interest), None
            if needs_graph:
                question = partial(
                    _foresee, path=place.path, before=before, after=after, interest=interest
                )
                asking = self._checkouts.ask_within(_PATIENCE_SECS, place.root, question)
                task = self._background.start(asking)
            self._announced[place.identity] = _Announced(before, after, needs_graph, task)

        self._index_not_yet(place.root)
        self._background.start(foresee())

    async def impact_of(
        self, place: Location, before: bytes, after: bytes | None, interest: Interest
    ) -> EditImpact:
        """What was foreseen counts only if this very edit is all that has happened since."""
        known = self._announced.pop(place.identity, None)
        if known and (known.before, known.after) != (before, after):
            known = None
        if not (known.needs_graph if known else _needs_graph(place.path, before, after, interest)):
            self._index_later(place.root, _LULL_SECS)
            return EditImpact()
        foreseen = None
        if known and (task := known.foreseeing):
            if not task.done():
                await asyncio.wait([task])
            foreseen = None if task.exception() else task.result()
        if foreseen and (index := self._checkouts.index_in_memory(place.root)):
            written = index.written_since(foreseen.version)
            if written is not None and written <= {place.path}:
                self._came_true.append(foreseen)
                self._index_later(place.root, _REPLY_SECS)
                return foreseen.impact

        def question(graph: Graph) -> EditImpact:
            if foreseen and _holds(foreseen, graph, place.path):
                return foreseen.impact
            return edit_impact(graph, place.path, before, after, interest.needs_tests)

        return await self._checkouts.ask(place.root, question, LATE_ANSWER_SECS, urgent=True)

    def _index_later(self, root: str, seconds: float) -> None:
        """After this hook's reply, so that the next report does not wait for this edit's facts."""
        self._index_not_yet(root)
        if index := self._checkouts.index_in_memory(root):
            self._timers[root] = asyncio.get_running_loop().call_later(seconds, index.progress)

    def _index_not_yet(self, root: str) -> None:
        if timer := self._timers.pop(root, None):
            timer.cancel()


def _needs_graph(path: str, before: bytes, after: bytes | None, interest: Interest) -> bool:
    """Most edits stay inside one body, and those need not wait for the index at all."""
    return interest.in_bodies or may_change_contract(path, before, after)


def _foresee(
    graph: Graph, path: str, before: bytes, after: bytes, interest: Interest
) -> _Foreseen | None:
    if graph.gaps or not graph.file(path):
        return None
    with graph.assuming(graph.parse(path, after)):
        impact = edit_impact(graph, path, before, after, interest.needs_tests)
        return _Foreseen(graph.version, impact, graph.project.tree.sources[path])


def _holds(foreseen: _Foreseen, graph: Graph, path: str) -> bool:
    file, changed = graph.file(path), graph.changed_since(foreseen.version)
    return (
        not graph.gaps
        and (file is not None and file.digest == foreseen.facts.digest)
        and (changed is not None and changed <= {path})
    )
