"""An edit's impact, worked out while the client is still making the edit."""

import asyncio
from collections.abc import Callable
from functools import partial

import msgspec

from lain_server.changes.calls import Transform
from lain_server.changes.contents import digest_of
from lain_server.common.limits import LATE_ANSWER_SECS
from lain_server.common.recent import Recent
from lain_server.common.tasks import Background
from lain_server.impact.edit_diff import Change, EditImpact, edit_impact
from lain_server.impact.quick_test import may_change_contract
from lain_server.index.checkouts import Checkouts
from lain_server.index.graph import Graph
from lain_server.repo.locations import Location

_PATIENCE_SECS = 5


class Interest(msgspec.Struct, frozen=True):
    """How much of an edit's impact its report would use."""

    needs_tests: Callable[[Change], bool]
    """Whether it would name the tests that reach this change. It is asked from a thread."""
    in_bodies: bool


class _Foreseen(msgspec.Struct, frozen=True):
    before: str
    after: str
    """Digests of the file's content."""
    version: int
    """Of the graph that it was made from."""
    impact: EditImpact


class Anticipation:
    def __init__(self, checkouts: Checkouts, background: Background) -> None:
        self._checkouts, self._background = checkouts, background
        self._started: Recent[tuple[str, str], asyncio.Task[_Foreseen | None]] = Recent(64)
        self._harmless: Recent[tuple[str, int, int], None] = Recent(64)

    def start(self, place: Location, before: bytes, result: Transform, interest: Interest) -> None:
        async def foresee() -> _Foreseen | None:
            path, after = place.path, result(before)
            if after is None or not self._needs_graph(path, before, after, interest):
                return None
            question = partial(_foresee, path=path, before=before, after=after, interest=interest)
            return await self._checkouts.ask_within(_PATIENCE_SECS, place.root, question)

        self._started[place.identity] = self._background.start(foresee())

    async def impact_of(
        self, place: Location, before: bytes, after: bytes | None, interest: Interest
    ) -> EditImpact:
        """What was foreseen counts only if this very edit is all that has happened since."""
        started = self._started.pop(place.identity, None)
        if not self._needs_graph(place.path, before, after, interest):
            return EditImpact()
        if started:
            await asyncio.wait([started])
        foreseen = started.result() if started and not started.exception() else None

        def question(graph: Graph) -> EditImpact:
            if foreseen and _came_true(foreseen, graph, place.path, (before, after)):
                return foreseen.impact
            return edit_impact(graph, place.path, before, after, interest.needs_tests)

        return await self._checkouts.ask(place.root, question, LATE_ANSWER_SECS, urgent=True)

    def _needs_graph(
        self, path: str, before: bytes, after: bytes | None, interest: Interest
    ) -> bool:
        """Most edits stay inside one body, and those need not wait for the index at all."""
        if interest.in_bodies:
            return True
        edit = path, hash(before), hash(after)
        if edit not in self._harmless and not may_change_contract(path, before, after):
            self._harmless[edit] = None
        return edit not in self._harmless


def _foresee(
    graph: Graph, path: str, before: bytes, after: bytes, interest: Interest
) -> _Foreseen | None:
    if graph.gaps:
        return None
    with graph.assuming(graph.parse(path, after)):
        impact = edit_impact(graph, path, before, after, interest.needs_tests)
    return _Foreseen(digest_of(before), digest_of(after), graph.version, impact)


def _came_true(
    foreseen: _Foreseen, graph: Graph, path: str, contents: tuple[bytes, bytes | None]
) -> bool:
    file, changed = graph.file(path), graph.changed_since(foreseen.version)
    return (
        not graph.gaps
        and (foreseen.before, foreseen.after) == tuple(map(digest_of, contents))
        and (file is not None and file.digest == foreseen.after)
        and (changed is not None and changed <= {path})
    )
