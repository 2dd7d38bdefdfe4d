"""A repository's worktrees, its refs and its trunk. It all blocks."""

import os
from pathlib import Path
from typing import NamedTuple

from lain_server.repo.checkout import Checkout, checkout_at
from lain_server.repo.git import git

HEADS, REMOTES = "refs/heads/", "refs/remotes/"
_USUAL_TRUNKS = ("main", "master", "trunk", "develop")
BISECTION = "a bisection"
_UNDER_WAY = {
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase or `git am`",
    "MERGE_HEAD": "a merge",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
    "BISECT_START": BISECTION,
}


def under_way(checkout: Checkout) -> str:
    """Such as "a merge", if git is in the middle of one."""
    marks = (name for name in _UNDER_WAY if os.path.lexists(checkout.git_dir / name))
    return _UNDER_WAY.get(next(marks, ""), "")


class Worktree(NamedTuple):
    root: str
    ref: str
    """The full name of its branch, also while that is being rebased. Empty when detached."""
    head: str
    """Empty on a branch that has no commit yet."""
    git_dir: str = ""
    """Empty when its folder is gone."""
    under_way: str = ""
    """What git is in the middle of there, such as `a rebase`."""


class Ref(NamedTuple):
    commit: str
    time: int
    points_to: str


def worktrees_of(root: Path) -> list[Worktree]:
    """The main one first. A bare repository is not one."""
    listing = os.fsdecode(git(root, "worktree", "list", "--porcelain", "-z"))
    entries = (
        dict(field.partition(" ")[::2] for field in entry.split("\0"))
        for entry in listing.split("\0\0")
    )
    return [_worktree(root, entry) for entry in entries if "HEAD" in entry]


def branches_of(root: Path) -> dict[str, Ref]:
    """Local and remote ones, by full name."""
    fields = "--format=%(refname) %(objectname) %(committerdate:unix) %(symref)"
    listing = os.fsdecode(git(root, "for-each-ref", fields, HEADS, REMOTES))
    rows = (row.split(" ") for row in listing.split("\n") if row)
    return {name: Ref(commit, int(time or 0), target) for name, commit, time, target in rows}


def short_name(ref: str) -> str:
    return ref.removeprefix(HEADS) if ref.startswith(HEADS) else ref.removeprefix(REMOTES)


def trunk_refs(branches: dict[str, Ref]) -> list[str]:
    """The trunk's local branch and its remote one, as far as they exist."""
    names = dict.fromkeys(short_name(it).partition("/")[0] for it in branches if REMOTES in it)
    remotes = [f"{REMOTES}{name}/" for name in sorted(names, key=lambda name: name != "origin")]
    heads = ((branches.get(f"{remote}HEAD"), remote) for remote in remotes)
    choices = [(head.points_to.removeprefix(remote), [remote]) for head, remote in heads if head]
    for name, places in [*choices, *((name, remotes) for name in _USUAL_TRUNKS)]:
        local, *others = (f"{place}{name}" for place in (HEADS, *places))
        if found := [local] * (local in branches) + [it for it in others if it in branches][:1]:
            return found
    return []


def is_ancestor(root: Path, older: str, newer: str) -> bool:
    return older == newer or not git(root, "rev-list", "-n1", older, f"^{newer}", "--")


def _worktree(asked_in: Path, entry: dict[str, str]) -> Worktree:
    root, ref = os.path.realpath(entry["worktree"]), entry.get("branch", "")
    head = entry["HEAD"] if entry["HEAD"].strip("0") else ""
    checkout = checkout_at(root)
    if checkout is None and (here := checkout_at(str(asked_in))) and str(here.git_dir) == root:
        root, checkout = str(here.root), here  # Git lists a submodule by its git folder.
    if checkout is None:
        return Worktree(root, ref, head)
    marks = [name for name in _UNDER_WAY if os.path.lexists(checkout.git_dir / name)]
    if marks and (name := checkout.git_dir / marks[0] / "head-name").is_file():
        rebased = os.fsdecode(name.read_bytes()).strip()
        ref = rebased if rebased.startswith(HEADS) else ref
    return Worktree(root, ref, head, str(checkout.git_dir), _UNDER_WAY[marks[0]] if marks else "")
