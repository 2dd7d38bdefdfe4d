"""Read files, compare them with their histories and with HEAD, and work out their revisions.

It blocks, and changes no store: the journal hands it values and keeps what it returns.
"""

import os
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from msgspec.structs import replace

from lain_server.agents.relations import OUTSIDER
from lain_server.changes import attribution, heads, migration
from lain_server.changes.authorship import Hand, Lost, revised
from lain_server.changes.calls import OpenCall
from lain_server.changes.contents import ABSENT, Content, SavedContents, digest_of, read_file
from lain_server.changes.heads import Committed, Known
from lain_server.changes.histories import History, pruned, weave_of, with_weave
from lain_server.changes.lines import lines_of
from lain_server.changes.recording import Circumstances, Keeper, Recorded, recorded
from lain_server.changes.rewrites import rewrite_of
from lain_server.changes.selection import on_head
from lain_server.changes.stamps import Stamp, arrived_ns, stamp_of
from lain_server.changes.weave import Weave, committed_weave
from lain_server.repo import commits
from lain_server.repo.checkout import Checkout, checkout_at
from lain_server.repo.git import GitError
from lain_server.repo.locations import Location

_REFILL_SECS = 0.02


@dataclass(slots=True)
class Change:
    """One revision, with the bytes on both sides of it."""

    number: int
    before: Content
    after: Content
    digests: tuple[str, str]
    result: Recorded


@dataclass(slots=True)
class Job:
    """One file, as lain knew it on the way in and as it knows it on the way out."""

    place: Location
    history: History | None
    weave: Weave | None
    checked_at: float
    last_revised_at: float
    earlier: Mapping[str, float]
    """The digests that it has had, and when it last had each."""
    stamp: Stamp | None = None
    was_settled: bool = False
    before: Content = ABSENT
    now: Content = ABSENT
    changes: list[Change] = field(default_factory=list)
    problem: str = ""
    """Why HEAD could not be compared with it."""
    forgotten: frozenset[str] = frozenset()
    """Authors whose lines can no longer be told apart, since a saved version is damaged."""


@dataclass(frozen=True, slots=True)
class Scene:
    """What was going on when the files were looked at."""

    now: float
    calls: Sequence[OpenCall]
    reporting: OpenCall | None
    live_agents: Collection[str]
    own_ids: Mapping[str, Collection[str]]
    next_number: Callable[[], int]
    saves: bool | None
    needs_weaves: bool
    then: Callable[[Location, Weave], Weave] | None


class Inspection:
    """Of some files in one checkout."""

    def __init__(self, contents: SavedContents, root: str, scene: Scene) -> None:
        self._contents, self._root, self._scene = contents, root, scene
        self._moves = cache(self._head_moves)

    def run(self, jobs: Sequence[Job]) -> None:
        for job in jobs:
            _read(job)
        self._start_histories([job for job in jobs if not self._recall(job)])
        woven = [job for job in jobs if self._scene.needs_weaves or self._may_have_changed(job)]
        self._start_weaves([job for job in woven if self._predates_head(_history(job))])
        stale = [job for job in woven if self._head is None or not _history(job).is_on(self._head)]
        committed = self._committed(stale, self._head)
        for job in woven:
            known = _history(job)
            weave = self._revise(job, self._on_head(job, committed.get(job.place.path)), known.head)
            weave = self._scene.then(job.place, weave) if self._scene.then else weave
            if weave is not job.weave or job.history is not known:
                job.weave = pruned(weave)
                job.history = with_weave(replace(_history(job), at=self._scene.now), job.weave)

    @cached_property
    def _checkout(self) -> Checkout | None:
        return checkout_at(self._root) if self._root else None

    @cached_property
    def _head(self) -> str | None:
        """None where git cannot say, or the checkout is gone."""
        with suppress(GitError):
            return commits.head_of(self._checkout) if self._checkout else None
        return None

    def _recall(self, job: Job) -> bool:
        """Find the content that the history ends with. False if it must start anew."""
        history = job.history
        if history is None:
            return False
        data = self._contents.load(history.digest)
        if data is None and history.digest:
            if digest_of(job.now.data) != history.digest:
                job.forgotten, job.history, job.weave = history.workers - {OUTSIDER}, None, None
                return False
            self._contents.save(data := job.now.data, to_disk=history.saves)
        if history.past and data is not None:  # Release 0.1.0 kept no modes.
            job.history = history = replace(history, mode=job.now.mode)
        job.before = Content(data, history.mode)
        return True

    def _start_histories(self, jobs: Sequence[Job]) -> None:
        """A file that an open call may have changed was as HEAD had it, or it would be known."""
        by_commit: dict[str | None, list[Job]] = {}
        for job in jobs:
            assert job.stamp
            job.before = job.now
            call = attribution.may_be_anyones(job.place, job.stamp.changed_ns, self._scene.calls)
            if call and not job.forgotten:
                job.before = ABSENT
                by_commit.setdefault(
                    self._head if (first := call.heads.get(self._root)) is None else first, []
                ).append(job)
        bases: dict[str, tuple[str | None, Committed]] = {}
        for commit, some in by_commit.items():
            bases |= {path: (commit, it) for path, it in self._committed(some, commit).items()}
        git_dir = str(self._checkout.common_dir) if self._checkout else ""
        for job in jobs:
            commit, base = bases.get(job.place.path, (None, None))
            job.before = job.now if job.problem else base.content or ABSENT if base else job.before
            saves = self._scene.saves is not False
            digest = self._contents.save(job.before.data, to_disk=saves)
            assert job.stamp
            now = self._scene.now
            job.history = History(
                job.place,
                digest,
                now,
                job.before.mode,
                now,
                min(job.stamp.modified_ns / 1e9, now),
                git_dir,
                saves,
                head=self._head,
            )
            if base:
                job.weave = committed_weave(lines_of(job.place.path, job.before))
                job.history = replace(job.history, head=commit, head_blob=base.blob)
                job.history = with_weave(job.history, job.weave)

    def _predates_head(self, history: History) -> bool:
        return history.runs is None and history.head not in (None, self._head)

    def _start_weaves(self, jobs: Sequence[Job]) -> None:
        """Against the commit of the first look, or what was committed since would seem undone."""
        for commit in {_history(job).head for job in jobs}:
            some = [job for job in jobs if _history(job).head == commit]
            committed = self._committed(some, commit)
            for job in some:
                if base := committed.get(job.place.path):
                    job.weave = _first_weave(_history(job), job.before, base, is_in_git=True)
                    job.history = with_weave(replace(_history(job), head_blob=base.blob), job.weave)

    def _may_have_changed(self, job: Job) -> bool:
        reporting = self._scene.reporting
        target = reporting.target_at(job.place) if reporting else None
        return job.before != job.now or (target is not None and not target.done)

    def _committed(self, jobs: Sequence[Job], commit: str | None) -> dict[str, Committed]:
        if not jobs or not self._checkout:
            return {}
        files = {
            job.place.path: Known(
                job.history.head_blob if job.history else None, job.before, job.now
            )
            for job in jobs
        }
        try:
            commit = commits.head_of(self._checkout) if commit is None else commit
            return heads.committed_files(self._checkout.root, commit, files)
        except GitError as error:
            for job in jobs:
                job.problem = str(error)
            return {}

    def _on_head(self, job: Job, committed: Committed | None) -> Weave:
        """The weave as it stood, compared with HEAD as it is now."""
        history, path, weave = _history(job), job.place.path, job.weave
        head = committed.content if committed else None
        if head and head.data is not None and head.data != job.before.data:
            self._contents.save(head.data, to_disk=history.saves)
        if weave is None and history.past:
            weave = migration.replayed(path, history.past, job.before, self._contents.load)
        elif weave is None and history.runs is not None:
            weave = weave_of(history, lines_of(path, job.before))
        if weave is None:
            weave = _first_weave(history, job.before, committed, is_in_git=bool(self._checkout))
        elif head:
            weave = on_head(weave, lines_of(path, head))
        if committed:
            at = self._scene.now if head and history.head_blob is not None else history.committed_at
            job.history = replace(
                history, head=self._head, head_blob=committed.blob, committed_at=at
            )
        return weave

    def _revise(self, job: Job, weave: Weave, former_head: str | None) -> Weave:
        scene, place, stamp = self._scene, job.place, job.stamp
        if not self._may_have_changed(job):
            return weave
        assert stamp
        changed_at = min(max(stamp.modified_ns / 1e9, job.checked_at + 1e-3), scene.now)
        changed_ns = stamp.changed_ns
        is_older = scene.calls and not any(it.may_have_written(changed_ns) for it in scene.calls)
        if is_older and job.before.data is None and place.root:
            changed_ns = arrived_ns(place.root, place.path)
        found = attribution.Found(
            place, job.before, job.now, changed_ns, changed_at, scene.now, job.last_revised_at
        )
        head_moved = None not in (former_head, self._head) and former_head != self._head
        before = job.before
        for step in attribution.steps_of(found, scene.calls, scene.reporting):
            history = _history(job)
            saves = step.call.saves if step.call else history.saves and scene.saves is not False
            if saves and not history.saves:
                self._contents.save(before.data)
            digest = self._contents.save(step.content.data, to_disk=saves)
            known = Circumstances(
                place.path,
                scene.next_number(),
                scene.live_agents,
                scene.own_ids,
                job.earlier.get(digest) if digest != history.digest else None,
                head_moved,
                head_moved
                and step.kind != "named"
                and not commits.only_committed(self._moves(former_head)),
                lambda weave, work: self._keeper(job, former_head, weave, work),
            )
            result = recorded(weave, step, known)
            job.changes.append(
                Change(known.revision, before, step.content, (history.digest, digest), result)
            )
            edited_at = scene.now if result.step.hand.author else history.edited_at
            job.history = replace(
                history, digest=digest, mode=step.content.mode, saves=saves, edited_at=edited_at
            )
            weave, before = result.weave, step.content
        return weave

    def _head_moves(self, former_head: str | None) -> list[tuple[str, str]]:
        with suppress(GitError):
            if (
                self._checkout
                and self._head
                and former_head is not None
                and former_head != self._head
            ):
                return commits.head_moves(self._checkout.root, former_head)
        return []

    @cached_property
    def _stashes(self) -> list[str]:
        return commits.stashes(self._checkout.root) if self._checkout else []

    def _keeper(
        self, job: Job, former_head: str | None, weave: Weave, work: Collection[int]
    ) -> Keeper | None:
        history, checkout = _history(job), self._checkout
        folder = checkout.root if checkout else Path(history.git_dir)

        def is_in(names: Sequence[str]) -> bool:
            return bool(names) and heads.is_kept(folder, names, job.place.path, weave, work)

        with suppress(GitError):  # Better to be told of a loss that git could have put right.
            if not checkout:
                is_there = history.git_dir and os.path.isdir(folder)
                return "commit" if is_there and is_in(commits.branch_tips(folder)) else None
            if is_in(self._stashes):
                return "stash"
            visited = [commit for commit, _ in self._moves(former_head)]
            if self._head and is_in(visited + commits.made_since(folder, job.last_revised_at - 1)):
                return "commit"
        return None


def _read(job: Job) -> None:
    """Editors and formatters empty a file before they fill it, so a fresh void is read again."""
    for is_last in (False, True):
        job.stamp = stamp_of(job.place.file)
        job.was_settled, job.now = job.stamp.is_settled, read_file(job.place.file)
        if is_last or job.now.data != b"" or job.was_settled:
            return
        time.sleep(_REFILL_SECS)


def _history(job: Job) -> History:
    assert job.history
    return job.history


def _first_weave(
    history: History, content: Content, head: Committed | None, *, is_in_git: bool
) -> Weave:
    """What HEAD lacks is a person's work, unless git ignores the file or does not know it."""
    path = history.place.path
    lines = lines_of(path, content)
    if head is None and is_in_git:
        return committed_weave(lines)
    weave = committed_weave(lines_of(path, head.content or ABSENT) if head else [])
    if weave.lines == lines:
        return weave
    hand = Hand(at=history.modified_at) if head and not head.is_ignored else Hand(kind="git")
    return revised(weave, rewrite_of(path, weave, lines), hand, Lost())
