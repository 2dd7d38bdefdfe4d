"""What is stored for each file that lain has looked at: its last content, and its weave."""

from collections.abc import Iterator

import msgspec

from lain_server.agents.relations import OUTSIDER
from lain_server.changes.contents import Mode
from lain_server.changes.lines import can_be_lost, digest_in
from lain_server.changes.selection import authors_of
from lain_server.changes.weave import Tag, Viewer, Weave
from lain_server.repo.locations import Location
from lain_server.store.database import Database
from lain_server.store.table import Table

_MAX_CACHED_LINES = 500_000
_MAX_OLD_LINES = 4000
"""Removed lines that only serve to recognise a return to earlier content."""


class PastEdit(msgspec.Struct, frozen=True):
    """An edit that release 0.1.0 recorded, before files had weaves."""

    writer: Viewer | None
    at: float
    turn: int
    before: str
    after: str
    seen_by: list[Viewer]


class History(msgspec.Struct, frozen=True, omit_defaults=True):
    place: Location
    digest: str
    at: float
    """When it was last revised, read or compared with HEAD."""
    mode: Mode = ""
    since: float = 0
    """When lain first looked at it."""
    modified_at: float = 0
    """The file's own time then."""
    git_dir: str = ""
    """The repository's, which outlasts a worktree."""
    saves: bool = True
    edited_at: float = 0
    """By an agent. It is 0 again when that is too long ago to keep watch."""

    head: str | None = None
    """The commit that the weave was last compared with, or before that the one first seen."""
    head_blob: str | None = None
    committed_at: float = 0
    runs: list[tuple[int, Tag]] | None = None
    """None until the weave is first needed."""
    gone: list[bytes] = []
    """The text of the removed lines. That of the others is in the saved content."""
    viewers: tuple[str, ...] = ()
    last_hunk: int = 0
    past: list[PastEdit] = []

    authors: frozenset[str] = frozenset()
    """Who had a change in it at `head`. HEAD may have moved since."""
    workers: frozenset[str] = frozenset()
    """Those of them whose change is more than layout."""
    losses: frozenset[int] = frozenset()
    """The revisions whose losses have not been put right."""

    @property
    def has_agents_work(self) -> bool:
        return len(self.authors) > (OUTSIDER in self.authors)

    def is_on(self, head: str | None) -> bool:
        return head is not None and self.head == head and self.head_blob is not None

    def digests(self) -> Iterator[str]:
        """The saved contents that it cannot do without."""
        yield self.digest
        yield from filter(None, map(digest_in, self.gone))
        yield from (digest for edit in self.past for digest in (edit.before, edit.after))


def with_weave(history: History, weave: Weave) -> History:
    gone = weave.lines_at(weave.positions(lambda tag: not tag.live)) if history.saves else []
    lost = (at for at in weave.positions(lambda tag: tag.lost > 0) if can_be_lost(weave.lines[at]))
    return msgspec.structs.replace(
        history,
        runs=[run for run in weave.runs if history.saves or run[1].live],
        gone=gone,
        viewers=weave.viewers,
        last_hunk=weave.last_hunk,
        past=[],
        authors=frozenset(authors_of(weave)),
        workers=frozenset(tag.owner for _, tag in weave.runs if tag.is_work),
        losses=frozenset(weave.tags[at].lost for at in lost),
    )


def weave_of(history: History, live_lines: list[bytes]) -> Weave:
    live, gone = iter(live_lines), iter(history.gone)
    tags = [tag for count, tag in history.runs or () for _ in range(count)]
    lines = [next(live if tag.live else gone) for tag in tags]
    return Weave(lines, tags, history.viewers, history.last_hunk)


def pruned(weave: Weave) -> Weave:
    """Without the oldest of the removed lines that are nobody's work, once they are many."""
    if sum(count for count, tag in weave.runs if not tag.live) <= _MAX_OLD_LINES:
        return weave
    old = weave.positions(lambda t: not (t.live or t.in_head or t.lost or t.covered or t.by_git))
    old += weave.positions(
        lambda t: not (t.live or t.in_head) and t.by_git and t.author == OUTSIDER
    )
    if len(old) <= _MAX_OLD_LINES:
        return weave
    old.sort(key=lambda at: weave.tags[at].flips[-1:])
    return weave.edited(dict.fromkeys(old[: -_MAX_OLD_LINES // 2]), {})


class Histories:
    def __init__(self, database: Database) -> None:
        self.table = Table(
            database,
            "history",
            History,
            lambda history: history.place.identity,
            root=lambda history: history.place.root,
            file=lambda history: history.place.file,
            watched=lambda it: it.place.root if it.edited_at or it.has_agents_work else None,
        )
        self._weaves: dict[tuple[str, str], Weave] = {}
        self._cached_lines = 0

    def get(self, place: Location) -> History | None:
        return self.table.get(*place.identity)

    def of_checkout(self, root: str) -> list[History]:
        return self.table.where("root", root)

    def watched(self, root: str) -> list[History]:
        """Files that agents have work in, or lately had, the most recently touched last."""
        return self.table.where("watched", root)

    def watched_roots(self) -> list[str]:
        rows = self.table.one_of_each("watched")
        return list({it.place.root: 0 for it in rows if it.edited_at or it.has_agents_work})

    def cached_weave(self, place: Location) -> Weave | None:
        return self._weaves.get(place.identity)

    def put(self, history: History, weave: Weave | None) -> None:
        if history is not self.get(history.place):
            self.table.put(history)
        self._uncache(history.place.identity)
        if weave:
            self._weaves[history.place.identity] = weave
            self._cached_lines += len(weave.lines)
        while self._cached_lines > _MAX_CACHED_LINES and len(self._weaves) > 1:
            self._uncache(next(iter(self._weaves)))

    def forget(self, history: History) -> None:
        self.table.delete(history)
        self._uncache(history.place.identity)

    def _uncache(self, identity: tuple[str, str]) -> None:
        if weave := self._weaves.pop(identity, None):
            self._cached_lines -= len(weave.lines)
