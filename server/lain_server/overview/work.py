"""The uncommitted work in a repository, whoever has since ended, and the work that was lost."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from lain_server.agents.relations import OUTSIDER
from lain_server.agents.roster import Agent
from lain_server.changes.histories import History
from lain_server.changes.selection import head_plus
from lain_server.changes.shares import Share
from lain_server.common.recent import Recent
from lain_server.common.tasks import off_loop
from lain_server.overview.sources import Sources
from lain_server.overview.view import View
from lain_server.repo import commits
from lain_server.repo.git import GitError


class ChangeRow(msgspec.Struct, frozen=True):
    """One agent's uncommitted change to one file, with that of its finished subagents."""

    agent_id: str
    workspace: str
    path: str
    added: int
    removed: int
    changed_at: int
    version: str
    """Another one means that an open diff must be drawn again."""
    is_author: bool
    """False where every line is a subagent's."""


class LossRow(msgspec.Struct):
    workspace: str
    path: str
    victim_id: str
    victim: str
    writer_id: str
    writer: str
    """An id and its name are empty for a person, a tool or git."""
    lines: int
    ts_unix: int
    dismissed: bool


class _Counted(NamedTuple):
    history: History
    rows: list[ChangeRow]


class _Totals(NamedTuple):
    """A checkout's rows, and what they were made from."""

    files: list[History]
    authors: set[str]
    parents: dict[str, str]
    counted: dict[str, _Counted]
    rows: list[ChangeRow]


class Tally:
    """Counts each file's changed lines once for each time that it changes."""

    def __init__(self, sources: Sources) -> None:
        self._agents, self._journal = sources.agents, sources.journal
        self._last: Recent[str, _Totals] = Recent(64)

    async def changes(self, roots: Iterable[str], *, look: bool) -> list[ChangeRow]:
        """Without `look`, an edit that no hook saw is left for upkeep to notice."""
        return [row for root in roots for row in await self._changes_in(root, look)]

    async def _changes_in(self, root: str, look: bool) -> list[ChangeRow]:
        journal = self._journal
        files = [] if look else [it for it in journal.histories.watched(root) if it.has_agents_work]
        if files:
            head = journal.head_of(root)
            look = not all(it.is_on(head) for it in files)
        if look:
            files = await journal.changed_files(root)
        last = self._last.get(root) or _Totals([], set(), {}, {}, [])
        is_same = files == last.files
        authors = last.authors if is_same else set[str]().union(*(it.authors for it in files))
        parents = self._parents(authors)
        if is_same and parents == last.parents and len(last.counted) == len(files):
            return last.rows
        inherit = {child for child, _ in parents.items() ^ last.parents.items()}
        kept, stale = {}, []
        for history in files:
            found = last.counted.get(history.place.key)
            if found and found.history is history and inherit.isdisjoint(history.authors):
                kept[history.place.key] = found
            else:
                stale.append(history)
        if stale:
            kept |= await self._count(root, stale, parents)
        rows = [row for key in sorted(kept) for row in kept[key].rows]
        self._last[root] = _Totals(files, authors, parents, kept, rows)
        return rows

    def _parents(self, authors: Iterable[str]) -> dict[str, str]:
        """Of finished subagents, whose work is their parent's too."""
        agents = filter(None, map(self._agents.get, authors))
        return {it.id: it.parent_id for it in agents if it.parent_id and it.ending}

    async def _count(
        self, root: str, files: Sequence[History], parents: Mapping[str, str]
    ) -> dict[str, _Counted]:
        journal = self._journal
        weaves = await journal.weaves(it.place for it in files)
        times = {
            it.place: {edit.agent_id: edit.at for edit in journal.revisions.of_file(it.place)}
            for it in files
        }

        def rows(history: History) -> Iterator[ChangeRow]:
            place, authors = history.place, history.authors - {OUTSIDER}
            version = history.digest[:8] + (history.head_blob or "")[:4]
            for owner in sorted(authors | {parents[it] for it in authors if it in parents}):
                ids = {owner, *(it for it in authors if parents.get(it) == owner)}
                weave = weaves[place]
                share = Share(place, weave, head_plus(weave, ids), journal.contents.load)
                at = max(times[place].get(it, 0) for it in ids) or history.at
                if not share.is_empty:
                    counts = share.added, share.removed, int(at)
                    yield ChangeRow(owner, root, place.path, *counts, version, owner in authors)

        def count() -> dict[str, _Counted]:
            ignored: Container[str] = ()
            with suppress(GitError):  # Better to list an ignored file than to hide work.
                new = [it.place.path for it in files if not it.head_blob]
                ignored = commits.ignored(Path(root), new)
            return {
                it.place.key: _Counted(it, [] if it.place.path in ignored else list(rows(it)))
                for it in files
                if it.place in weaves  # Otherwise git failed, which the report says.
            }

        return await off_loop(count)


def ended_with_work(view: View, changes: Sequence[ChangeRow]) -> list[Agent]:
    """Agents that have left uncommitted lines behind, the latest first."""
    agents, live = view.sources.agents, {agent.id for agent in view.agents}
    ended = filter(None, map(agents.get, {row.agent_id for row in changes} - live))
    return sorted(ended, key=lambda agent: (-agent.last_seen, agent.id))


def loss_rows(view: View) -> list[LossRow]:
    """Lines that are still gone, newest first, also from a worktree that has been removed."""
    name_of = view.sources.agents.name_of
    return [
        LossRow(
            loss.place.root,
            loss.place.path,
            loss.victim,
            name_of(loss.victim) if loss.victim else "",
            loss.writer,
            name_of(loss.writer) if loss.writer else "",
            loss.lines,
            int(loss.at),
            loss.dismissed,
        )
        for loss in reversed(view.sources.overwrites.standing())
        if view.repository in (None, loss.place.repository)
    ]
