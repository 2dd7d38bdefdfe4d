"""Move the index and HEAD to a commit that was made aside."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from lain_client.sharing.git import Git, GitFailedError, as_input
from lain_client.sharing.trees import FileVersion, tree_with
from lain_client.sharing.workbench import Workbench
from lain_server.common.errors import LainError
from lain_server.repo.checkout import Checkout
from lain_server.repo.worktrees import BISECTION, under_way

_MODES = {"100755": "executable", "120000": "link"}
_LOCK_WAIT_SECS = 5
_FROM_INPUT = "--pathspec-from-file=-", "--pathspec-file-nul"

Merge = Callable[[list[FileVersion]], list[FileVersion]]
"""Staged files, with the change made to them too."""


def refuse_if_under_way(checkout: Checkout, *, moves_head: bool) -> None:
    """A bisection leaves the files alone, but its next step would strand a new commit."""
    operation = under_way(checkout)
    if operation and (moves_head or operation != BISECTION):
        raise LainError(
            f"{operation.capitalize()} is under way in this checkout. Finish or abort it first."
        )


def new_commit(git: Git, head: str, tree: str, message: bytes) -> str:
    signs = git.word("config", "--type=bool", "commit.gpgSign", also_fine=1) == "true"
    parent = ["-p", head] if head else []
    return git.word("commit-tree", *["-S"] * signs, *parent, tree, stdin=message)


def land(bench: Workbench, head: str, commit: str, subject: str, merge: Merge) -> bool:
    """False, with nothing changed, if HEAD is no longer at `head`.

    The index goes first. Stopped in between, the change is then merely staged. The other way
    round, the index would hold its reverse, for the next plain `git commit` to take in.
    """
    git, base = bench.git, head or bench.empty_tree()
    made = _entries(git.fields("diff-tree", "-r", base, commit))
    staged = {at: entry for at, entry in _staged_entries(git, base).items() if at in made}
    if files := [_staged_version(git, at, it) for at, it in staged.items() if it != made[at]]:
        merged = tree_with(bench, git, commit, merge(files))
        made |= _entries(git.fields("diff-tree", "-r", commit, merged))
    if head_now(git) != head:
        return False
    _stage(git, made)
    reason = f"commit{'' if head else ' (initial)'}: {subject}"
    try:
        _patiently(git, "update-ref", "-m", reason, "HEAD", commit, head)
    except GitFailedError:
        with suppress(GitFailedError):
            reset_index(git, head_now(git) or base, list(made))
            _stage(git, staged)
        if head_now(git) == head:
            raise
        return False
    with suppress(GitFailedError):  # Only so that scripts which compare times see them as clean.
        present = as_input(path for path, entry in made.items() if int(entry.split()[0]))
        git(
            "-c",
            "core.preloadIndex=false",
            "add",
            "--refresh",
            *_FROM_INPUT,
            stdin=present,
            whole=True,
        )
    return True


def head_now(git: Git) -> str:
    return git.word("rev-parse", "-q", "--verify", "HEAD", also_fine=1)


def reset_index(git: Git, tree: str, paths: Sequence[str]) -> None:
    if paths:
        _patiently(git, "reset", "-q", *_FROM_INPUT, tree, stdin=as_input(paths))


def _staged_entries(git: Git, tree: str) -> dict[str, str]:
    return _entries(git.fields("diff-index", "--cached", tree))


def _stage(git: Git, entries: Mapping[str, str]) -> None:
    removals_first = sorted(f"{entry}\t{path}" for path, entry in entries.items())
    _patiently(git, "update-index", "-z", "--index-info", stdin=as_input(removals_first))


def _entries(fields: Sequence[str]) -> dict[str, str]:
    """Each path's new mode and blob, from a raw diff. A removed one has zeros."""
    entries = {}
    for facts, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, _, blob, letter = facts.split()
        if letter == "U":
            raise LainError(
                f"{path} has an unresolved conflict. Resolve it and `git add` it first."
            )
        entries[path] = f"{mode} {blob}"
    return entries


def _staged_version(git: Git, path: str, entry: str) -> FileVersion:
    mode, blob = entry.split()
    if not int(mode):
        return FileVersion(path, "", None)
    data = git("cat-file", "--filters", f"--path={path}", blob)
    return FileVersion(path, _MODES.get(mode, ""), data)


def _patiently(git: Git, *arguments: str, stdin: bytes = b"") -> None:
    """Any agent's `git status` takes the index's lock for a moment."""
    deadline = time.monotonic() + _LOCK_WAIT_SECS
    while True:
        try:
            git(*arguments, stdin=stdin, whole=True)
        except GitFailedError as error:
            if ".lock'" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
        else:
            return
