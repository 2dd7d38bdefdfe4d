"""Merge lines of work with the trunk and with each other. It all blocks.

Two branches meet on the trunk, so each is first brought up to date with it. What one of them has
against the trunk is then found once, and not again for each peer.
"""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial

from lain_server.common.errors import LainError
from lain_server.common.text import plain
from lain_server.forecast.copies import last_copied
from lain_server.forecast.markers import LineMap, Marked, Which
from lain_server.forecast.trees import NO_FILE, Blobs, Tree, Trees, lines_in
from lain_server.languages.tree import folders_of
from lain_server.repo.trials import Conflict, Entry, Merge, TrialStore

_MAX_COMMITS = 1000


@dataclass(frozen=True, eq=False)
class Side:
    """One input of a merge."""

    name: str
    commit: str
    tree: Tree
    own: Tree
    """As its worktree has it, which is what line numbers are given for."""
    head: str
    commits: frozenset[str] = frozenset()
    """Those that the trunk lacks."""


@dataclass(frozen=True, eq=False)
class Branch:
    """A line of work, as it stands and as it would be on the trunk."""

    alone: Side
    updated: Side
    copied: str
    """Its last commit that the trunk has a squashed or rebased copy of."""
    is_behind: bool

    @property
    def has_work(self) -> bool:
        return bool(self.updated.tree.changes)


@dataclass(eq=False)
class Meeting:
    sides: tuple[Side, Side]
    tree: Tree
    merger: "Merger"
    conflicts: list[Conflict] = field(default_factory=list)
    copied: str = ""
    """The last commit of one side that the other has a copy of."""

    @cached_property
    def marked(self) -> dict[str, Marked]:
        """The conflicted files that have markers."""
        contents = self.merger.blobs.of(self.tree, (each.path for each in self.conflicts))
        files = {path: Marked(content or b"") for path, content in contents.items()}
        return {path: each for path, each in files.items() if each.has_markers}

    def content(self, path: str, which: Which) -> bytes | None:
        """A merged file, with one side's lines where the two disagree."""
        if marked := self.marked.get(path):
            return marked.resolved(which, adds_both=self.sides_had(path))
        return self.merger.blobs.one(self.tree.blob(path))

    def sides_had(self, path: str) -> bool:
        """False for a file that both have added."""
        return any(each.path == path and 1 in each.stages for each in self.conflicts)

    def path_in(self, tree: Tree, path: str) -> str:
        """What a side calls a merged file, which the other may have moved."""
        if tree.blob(path) == NO_FILE and self.tree.id:
            # Markers can make the merged file too unlike its origin, which the mover's is not.
            for holder in (self.tree, *(side.tree for side in self.sides)):
                if moved := self.merger.renames(holder.id, tree.id).get(path):
                    return moved
        return path

    def moved(self, which: Which, path: str) -> str | None:
        """Where the merge puts a file of one side's that is no longer at `path`."""
        return self.merger.renames(self.sides[which].tree.id, self.tree.id).get(path)

    def locate(self, tree: Tree, path: str, content: bytes | None) -> tuple[str, LineMap]:
        """Where a side has the lines of a merged file."""
        path = self.path_in(tree, path)
        return path, LineMap(lines_in(content), self.merger.blobs.lines(tree, path))


class Merger:
    def __init__(self, store: TrialStore) -> None:
        self.store, self.blobs = store, Blobs(store)
        self.trees = lru_cache(2)(partial(Trees, store))
        """By trunk commit."""
        self.renames = lru_cache(32)(store.renames)
        self._merge = lru_cache(64)(store.merge)
        self._commit = lru_cache(128)(store.commit)
        self._commits = lru_cache(128)(store.commits)
        self._merge_base = lru_cache(128)(store.merge_base)
        self._last_copied = lru_cache(256)(partial(last_copied, store))

    def trunk(self, name: str, head: str, commit: str) -> Side:
        """`commit` is `head` with its worktree's changes."""
        tree = self.trees(head).named(commit)
        return Side(name, commit, tree, tree, head)

    def branch(self, name: str, head: str, commit: str, trunk: Side) -> Branch:
        trees, fork = self.trees(trunk.head), self._merge_base(head, trunk.head)
        if not fork:
            cause = (
                "this shallow clone has no commit that they share. Run `git fetch --unshallow`"
                if self.store.shallow
                else "they have unrelated histories"
            )
            raise LainError(f"{plain(name)} cannot be merged with {plain(trunk.name)}: {cause}.")
        commits, own = frozenset(self._commits(head, trunk.head, _MAX_COMMITS)), trees.named(commit)
        alone = Side(name, commit, own, own, head, commits)
        if fork == trunk.head:
            return Branch(alone, alone, "", is_behind=False)
        copied = self._last_copied(head, trunk.head) if commits else ""
        ours = self._holding(trunk.head, copied)
        tree = self.settled(self._merge(ours, commit))
        updated = self._commit(tree, commit, trunk.head)
        side = Side(name, updated, trees.named(tree), own, head, commits)
        return Branch(alone, side, copied, is_behind=True)

    def with_trunk(self, trunk: Side, branch: Branch) -> Meeting:
        if not branch.is_behind and _are_apart(trunk, branch.alone):
            return self._union(trunk, branch.alone)
        merge = self._merge(self._holding(trunk.commit, branch.copied), branch.alone.commit)
        return self._meeting(trunk, branch.alone, merge)

    def between(self, one: Side, other: Side) -> Meeting:
        if _are_apart(one, other):
            return self._union(one, other)
        meeting = self._meeting(one, other, self._merge(one.commit, other.commit))
        return self.past_copies(meeting) if one.commits and other.commits else meeting

    def past_copies(self, meeting: Meeting) -> Meeting:
        """Without the conflicts of a side that stands on commits which the other has rebased."""
        one, other = meeting.sides
        for first, second in ((one, other), (other, one)) if meeting.conflicts else ():
            copied = self._last_copied(second.head, first.head)
            if copied and (copied in second.commits or not second.commits):
                holder = self._holding(first.commit, copied)
                pair = (holder, other.commit) if first is one else (one.commit, holder)
                if len((again := self._merge(*pair)).conflicts) < len(meeting.conflicts):
                    return self._meeting(one, other, again, copied)
        return meeting

    def settled(self, merge: Merge) -> str:
        """The tree with the second side's lines where the two conflict, or both if both add."""
        entries = {}
        for path, stages, _ in merge.conflicts:
            if 3 in stages:
                marked = Marked(self.blobs.one(f"{merge.tree}:{path}") or b"")
                content = marked.resolved(1, adds_both=1 in stages)
                blob = self.store.add_blob(content) if marked.has_markers else stages[3].id
                entries[path] = Entry(stages[3].mode, blob)
        return self.store.tree_with(merge.tree, entries) if entries else merge.tree

    def _holding(self, commit: str, copied: str) -> str:
        """`commit`, as if `copied` had been merged into it."""
        return self._commit(commit, commit, copied) if copied else commit

    def _meeting(self, one: Side, other: Side, merge: Merge, copied: str = "") -> Meeting:
        tree = self.trees(one.tree.trunk).named(merge.tree)
        return Meeting((one, other), tree, self, merge.conflicts, copied)

    def _union(self, one: Side, other: Side) -> Meeting:
        return Meeting((one, other), one.tree.changed(other.tree.changes), self)


def _are_apart(one: Side, other: Side) -> bool:
    """Whether git would only put their files side by side. A removal may be half of a move."""
    ours, theirs = one.tree.changes, other.tree.changes
    if not one.commits.isdisjoint(other.commits):
        return False
    return not (
        NO_FILE in (*ours.values(), *theirs.values())
        or ours.keys() & theirs.keys()
        or folders_of(ours) & theirs.keys()
        or folders_of(theirs) & ours.keys()
    )
