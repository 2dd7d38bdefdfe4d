"""Which lines of work a repository has, and which of them is the trunk. It all blocks."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from lain_server.common.errors import LainError
from lain_server.common.limits import MAX_BRANCHES
from lain_server.common.text import counted, listed, plain
from lain_server.repo import worktrees
from lain_server.repo.checkout import Checkout
from lain_server.repo.refs import commit_named
from lain_server.repo.worktrees import HEADS, REMOTES, Ref, Worktree, short_name


@dataclass(frozen=True, slots=True)
class Line:
    """A branch's commits, and its worktree's uncommitted changes."""

    name: str
    head: str
    root: str = ""
    has_files: bool = False
    """Whether the files in `root` count. In the middle of a rebase they do not."""


@dataclass(slots=True)
class Lines:
    trunk: Line
    others: list[Line]
    worktrees: list[Worktree]
    ref_files: list[str]
    """One of them changes when a line moves, comes or goes."""
    caveats: list[str] = field(default_factory=list)
    is_partial: bool = False


def lines_of(
    checkout: Checkout,
    base: str = "",
    refs: Sequence[str] = (),
    recent: Collection[str] = (),
    busy_roots: Collection[str] = (),
) -> Lines:
    """Without `refs`: every worktree, and the `recent` branches. `busy_roots` are kept first."""
    if len(set(refs)) > MAX_BRANCHES:
        raise LainError(f"A forecast takes at most {MAX_BRANCHES} branches, not {len(set(refs))}.")
    finder = _Finder(checkout)
    trunk = finder.named(base) if base else finder.trunk()
    if refs:
        found = [finder.named(ref) for ref in refs]
    else:
        found = [line for each in finder.worktrees if (line := finder.in_worktree(each))]
        found += [finder.named(HEADS + name) for name in recent if HEADS + name in finder.branches]
    others = list({line.name: line for line in found if line.name != trunk.name}.values())
    others.sort(key=lambda line: (line.root not in busy_roots, -finder.time_of(line)))
    caveats = list(dict.fromkeys(finder.caveats))
    if left_out := [plain(line.name) for line in others[MAX_BRANCHES:]]:
        caveats.append(
            f"The limit of {MAX_BRANCHES} branches is reached, so "
            f"{counted(len(left_out), 'branch was', 'branches were')} left out: {listed(left_out)}."
        )
    kept = sorted(others[:MAX_BRANCHES], key=lambda line: line.name)
    return Lines(trunk, kept, finder.worktrees, finder.ref_files(), caveats, bool(left_out))


def lines_named(checkout: Checkout, names: Sequence[str]) -> tuple[list[Line], list[str]]:
    """With their caveats."""
    finder = _Finder(checkout)
    return [finder.named(name) for name in names], finder.caveats


class _Finder:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout, self._root = checkout, checkout.root
        self.worktrees = worktrees.worktrees_of(checkout.root)
        self.branches = worktrees.branches_of(checkout.root)
        self.caveats: list[str] = []
        self._trunk_refs = worktrees.trunk_refs(self.branches)
        self._used_refs = set(self._trunk_refs)

    def trunk(self) -> Line:
        """The local branch, unless the remote one has commits that it lacks."""
        if refs := self._trunk_refs:
            local, remote = (self.branches[ref].commit for ref in (refs[0], refs[-1]))
            return self.named(refs[0 if worktrees.is_ancestor(self._root, remote, local) else -1])
        if not (first := next(filter(None, map(self.in_worktree, self.worktrees)), None)):
            raise LainError("This repository has no commit yet, so there is nothing to merge.")
        self.caveats.append(
            f"No remote HEAD or usual name gives the trunk, so {plain(first.name)} stands for it. "
            "Name another with --base."
        )
        return first

    def named(self, name: str) -> Line:
        spellings = (name, HEADS + name, REMOTES + name)
        ref = next((each for each in spellings if each in self.branches), "")
        for worktree in sorted(self.worktrees, key=lambda each: each.root != str(self._root)):
            is_here = name in ("HEAD", "@") and worktree.root == str(self._root)
            is_meant = worktree.ref == ref if ref else name == self._name_of(worktree)
            if (is_here or is_meant) and (line := self.in_worktree(worktree)):
                return line
        if ref:
            self._used_refs.add(ref)
            return Line(short_name(ref), self.branches[ref].commit)
        if commit := commit_named(self._root, name):
            return Line(name, commit)
        is_shallow = os.path.exists(self._checkout.common_dir / "shallow")
        hint = " This is a shallow clone: fetch it with its history." * is_shallow
        raise LainError(f"Unknown ref: git has no branch or commit named '{plain(name)}'.{hint}")

    def in_worktree(self, worktree: Worktree) -> Line | None:
        branch, where = self.branches.get(worktree.ref), plain(worktree.root)
        line = Line(self._name_of(worktree), branch.commit if branch else worktree.head)
        only = f"so only the commits of {plain(line.name)} count"
        self._used_refs.add(worktree.ref)
        if not line.head:
            self.caveats.append(f"{plain(line.name)} has no commit yet, so it is left out.")
            return None
        if not worktree.git_dir:
            self.caveats.append(f"The worktree {where} is gone, {only}.")
            return line
        if worktree.under_way:
            self.caveats.append(f"{where} is in the middle of {worktree.under_way}, {only}.")
        return replace(line, root=worktree.root, has_files=not worktree.under_way)

    def time_of(self, line: Line) -> int:
        return self.branches.get(HEADS + line.name, Ref("", 0, "")).time

    def ref_files(self) -> list[str]:
        common = self._checkout.common_dir
        shared = ("worktrees", "packed-refs", "reftable", "shallow", *filter(None, self._used_refs))
        own = (f"{each.git_dir}/HEAD" for each in self.worktrees if each.git_dir)
        return [*(f"{common}/{name}" for name in shared), *own]

    def _name_of(self, worktree: Worktree) -> str:
        """No branch has a space in its name."""
        if worktree.ref:
            return short_name(worktree.ref)
        folder = Path(worktree.root).name
        is_alone = sum(Path(it.root).name == folder for it in self.worktrees if not it.ref) == 1
        return f"{folder if is_alone else worktree.root} (detached)"
