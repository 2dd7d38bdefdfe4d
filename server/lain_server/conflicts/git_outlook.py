"""What a command line would do to branches, commits and the stash stack. It all blocks."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lain_server.changes.contents import read_file
from lain_server.conflicts.git_reach import reaches_of
from lain_server.repo import commits, refs
from lain_server.repo.branches import branch_at
from lain_server.repo.refs import Commit
from lain_server.shell.effects import MERGE_BASE, GitOperation, StateChange
from lain_server.shell.words import UNKNOWN

_BELOW_HEAD = re.compile(r"(?:HEAD|@)((?:~\d{0,4}|\^1?)*)")
_UPSTREAM = re.compile(r"(?i)(?:HEAD)?@\{u(?:pstream)?\}")
_STASH_ENTRY = re.compile(r"(?:(?:refs/)?stash@\{)?(\d{1,4})\}?|(?:refs/)?stash")
_MAX_COMPARED = 200


@dataclass(frozen=True, slots=True)
class Switch:
    change: StateChange
    old: str
    new: str
    """Empty for a detached HEAD, and where the command does not say."""


@dataclass(frozen=True, slots=True)
class Rewrite:
    """Commits that a branch would no longer have."""

    change: StateChange
    branch: str
    commits: list[Commit]
    orphaned: set[str]
    is_sure: bool = True


@dataclass(frozen=True, slots=True)
class Unstash:
    change: StateChange
    taken: list[Commit]


@dataclass(frozen=True, slots=True)
class Jump:
    """HEAD went from `old` to `new`, and left the files as they were."""

    old: str
    new: str


@dataclass(frozen=True, slots=True)
class Revert:
    """A commit of files that lack what HEAD gained in a jump."""

    change: StateChange
    jump: Jump
    paths: list[str]
    commits: list[Commit]


Outcome = Switch | Rewrite | Unstash | Revert


@dataclass(slots=True)
class Outlook:
    """Follows one command line's changes in order, so that each meets what the last has left."""

    root: Path
    operations: Sequence[GitOperation]
    jump: Jump | None
    outcomes: list[Outcome] = field(default_factory=list)
    stack: list[Commit] = field(default_factory=list)
    """The stash stack as it is now, if the command line takes from it."""
    _branch: str = ""
    _head: str = ""
    _new_commits: int = 0
    """How many the command line has itself put on top of `_head`."""
    _left: list[Commit | None] = field(default_factory=list)
    _index_counts: bool = True

    def follow(self, changes: Sequence[StateChange]) -> None:
        self._branch, self._head = branch_at(str(self.root)), refs.commit_named(self.root, "HEAD")
        if any(change.action in ("pop", "apply", "drop", "clear") for change in changes):
            self.stack = refs.stash_stack(self.root)
            self._left = [*self.stack]
        for change in changes:
            match change.action:
                case "switch":
                    self._switch(change)
                case "rename" if change.target in ("", self._branch):
                    self._go_to(change, change.branch)
                case "commit" | "amend":
                    self._commit(change)
                case "move":
                    self._move(change)
                case "rebase":
                    self._rebase(change)
                case "delete" | "push":
                    self._replace_ref(change)
                case "stash" if self.stack and self._has_something_to_stash():
                    self._left.insert(0, None)
                case "pop" | "apply" | "drop" | "clear":
                    self._unstash(change)

    def _switch(self, change: StateChange) -> None:
        head, new_commits = self._resolve(change.target)
        if "may be path" in change.flags and not head and self._is_path(change):
            return
        name = change.branch
        if not name and "detaches" not in change.flags and UNKNOWN not in change.target:
            # An unknown name is a branch that git makes from a remote's.
            name = refs.branch_named(self.root, change.target) if head else change.target
        if name or self._branch or head != self._head:
            self._go_to(change, "" if UNKNOWN in name else name)
        if head != self._head:
            self.jump = None
        self._head, self._new_commits = head or "", new_commits

    def _go_to(self, change: StateChange, branch: str) -> None:
        if not branch or branch != self._branch:
            self.outcomes.append(Switch(change, self._branch, branch))
        self._branch = branch

    def _is_path(self, change: StateChange) -> bool:
        if UNKNOWN in change.target:
            return False
        exists = os.path.lexists(os.path.join(change.folder, change.target))
        return exists or refs.is_tracked(Path(change.folder), change.target)

    def _commit(self, change: StateChange) -> None:
        if change.action == "amend" and not self._new_commits and self._head:
            tip = refs.commits_in(self.root, f"{self._head}^!")
            self.outcomes.append(Rewrite(change, self._branch, tip, {self._head}))
        if self.jump and change.command.startswith("git commit"):
            self._check_jump(change, self.jump)
        self._new_commits = max(self._new_commits + (change.action == "commit"), 1)

    def _move(self, change: StateChange) -> None:
        branch = change.branch or self._branch
        is_current = branch == self._branch
        old = self._head if is_current else self._tip_of(branch)
        new, new_commits = self._resolve(change.target)
        if new is None and "may be path" in change.flags:
            return
        if old and new != "" and new != old:
            self._loses(change, branch, old, new)
        if is_current and new != "":
            keeps_files = "keeps files" in change.flags
            self.jump = (
                Jump(self.jump.old if self.jump else old, new)
                if keeps_files and old and new
                else None
            )
            self._index_counts = "keeps index" in change.flags
            self._head, self._new_commits = new or "", new_commits

    def _rebase(self, change: StateChange) -> None:
        if "by setting" in change.flags and not refs.pull_rebases(
            self.root, self._branch, change.settings
        ):
            return
        upstream = self._resolve(change.target)[0] if change.target else ""
        if not self._head or (change.target and upstream == ""):
            return
        is_up_to_date = upstream and refs.merge_base(self.root, self._head, upstream) == upstream
        if "forced" in change.flags or not is_up_to_date:
            self._loses(change, self._branch, self._head, upstream)

    def _replace_ref(self, change: StateChange) -> None:
        branch = change.branch or self._branch
        if change.action == "delete":
            if tip := self._tip_of(branch):
                self._loses(change, branch, tip, "")
            return
        if UNKNOWN in change.remote + branch:
            return
        ref = f"refs/remotes/{change.remote or 'origin'}/{branch}"
        ref = (not change.remote and refs.tracked_by(self.root, branch, "push")) or ref
        old, new = refs.commit_named(self.root, ref), self._resolve(change.target)[0]
        if old and new:
            rebased = {commit.identity for commit in refs.commits_in(self.root, new, old)}
            lost = [it for it in refs.commits_in(self.root, old, new) if it.identity not in rebased]
            name = ref.removeprefix("refs/remotes/")
            self.outcomes.append(Rewrite(change, name, lost, {commit.id for commit in lost}))

    def _loses(self, change: StateChange, branch: str, old: str, new: str | None) -> None:
        """`new` is None where it is known only when the command runs."""
        if lost := refs.commits_in(self.root, old, new or ""):
            orphaned = refs.on_no_other_ref(self.root, old, branch)
            self.outcomes.append(Rewrite(change, branch, lost, orphaned, new is not None))

    def _unstash(self, change: StateChange) -> None:
        if change.action == "clear":
            positions = list(range(len(self._left)))
        elif named := _STASH_ENTRY.fullmatch(change.target):
            positions = [at for at in [int(named[1] or 0)] if at < len(self._left)]
        else:  # Whoever gives a commit's id has chosen that entry, and it cannot shift.
            positions = []
        taken = [entry for at in positions if (entry := self._left[at])]
        self.outcomes.append(Unstash(change, taken))
        if change.action != "apply":
            self._left = [entry for at, entry in enumerate(self._left) if at not in positions]

    def _has_something_to_stash(self) -> bool:
        """With nothing, `git stash` succeeds too, and the `pop` after it takes an older entry."""
        stashing = [it for it in self.operations if it.subcommand == "stash"]
        return not stashing or any(reach.files for reach in reaches_of(str(self.root), stashing))

    def _check_jump(self, change: StateChange, jump: Jump) -> None:
        behind, reached = files_behind(self.root, jump), set[str]()
        for operation in self.operations if behind else ():
            from_index = operation.action == "commit" and not operation.pathspecs
            if from_index and self._index_counts:
                reached |= refs.differing_from(self.root, jump.new, (), staged=True)
            if operation.action in ("stage", "commit") and "unstaged" in operation.states:
                folder = Path(operation.folder)
                reached |= refs.differing_from(folder, jump.new, operation.pathspecs, staged=False)
        if reached and self._head not in ("", jump.new):  # Those have been committed already.
            reached -= set(commits.paths_between(self.root, jump.new, self._head))
        if paths := [path for path in behind if path in reached]:
            gained = refs.commits_in(self.root, jump.new, jump.old)
            self.outcomes.append(Revert(change, jump, paths, gained))

    def _tip_of(self, branch: str) -> str:
        return "" if UNKNOWN in branch else refs.commit_named(self.root, f"refs/heads/{branch}")

    def _resolve(self, revision: str) -> tuple[str | None, int]:
        """A commit, and how many new ones are on top of it. None is unknown, and "" is none."""
        if revision.startswith(MERGE_BASE):
            (one, _), (other, _) = map(
                self._resolve, revision.removeprefix(MERGE_BASE).split(":", 1)
            )
            return (refs.merge_base(self.root, one, other) if one and other else None), 0
        if UNKNOWN in revision:
            return None, 0
        if below := _BELOW_HEAD.fullmatch(revision):
            steps = sum(int(step or 1) for step in re.split(r"[~^]", below[1])[1:])
            if steps <= self._new_commits or not self._head:
                return self._head, max(self._new_commits - steps, 0)
            revision = f"{self._head}~{steps - self._new_commits}"
        elif _UPSTREAM.fullmatch(revision):
            revision = self._branch and refs.tracked_by(self.root, self._branch)
        return revision and refs.commit_named(self.root, revision), 0


def files_behind(root: Path, jump: Jump) -> list[str]:
    """The files of the checkout that lack a change which HEAD gained in the jump."""
    base = refs.merge_base(root, jump.old, jump.new)
    gained = commits.paths_between(root, base, jump.new) if base and base != jump.new else []
    compared, rest = gained[:_MAX_COMPARED], gained[_MAX_COMPARED:]
    blobs = commits.blobs(root, [f"{it}:{path}" for path in compared for it in (base, jump.new)])
    return rest + [
        path
        for path in compared
        if _lacks(
            read_file(f"{root}/{path}").data,
            blobs.get(f"{base}:{path}"),
            blobs.get(f"{jump.new}:{path}"),
        )
    ]


def _lacks(now: bytes | None, old: bytes | None, new: bytes | None) -> bool:
    if now is None or new is None:
        return (now is None) != (new is None)
    here, before, after = (set((it or b"").splitlines()) for it in (now, old, new))
    return (now == old != new) or bool(after - before - here) or bool((before - after) & here)
