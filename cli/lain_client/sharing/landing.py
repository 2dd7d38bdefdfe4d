"""Move the index and HEAD to a commit that was made aside."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from lain_client.sharing.git import Git, GitFailedError, as_input
from lain_client.sharing.workbench import FileVersion, Workbench
from lain_server.common.errors import LainError
from lain_server.repo.checkout import Checkout

_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase or `git am`",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_MODES = {"100755": "executable", "120000": "link"}
_LOCK_WAIT_SECS = 5

Merge = Callable[[list[FileVersion]], list[FileVersion]]
"""Staged files, with the change made to them too."""


def refuse_if_under_way(checkout: Checkout) -> None:
    for name, operation in _UNDER_WAY.items():
        if (checkout.git_dir / name).exists():
            raise LainError(
                f"A {operation} is under way in this checkout. Finish or abort it first."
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
    paths = set(git.fields("diff-tree", "-r", "--name-only", base, commit))
    staged = {path: entry for path, entry in staged_entries(git, base).items() if path in paths}
    unlike = [path for path in staged_entries(git, commit) if path in staged] if staged else []
    index = commit
    if unlike:
        files = [_staged_version(git, path, staged[path]) for path in unlike]
        index = bench.tree_with(git, commit, merge(files))
    if head_now(git) != head:
        return False
    reset_index(git, index, sorted(paths))
    reason = f"commit{'' if head else ' (initial)'}: {subject}"
    try:
        _patiently(git, "update-ref", "-m", reason, "HEAD", commit, head)
    except GitFailedError:
        with suppress(GitFailedError):
            reset_index(git, head_now(git) or base, sorted(paths))
            entries = as_input(f"{entry}\t{path}" for path, entry in staged.items())
            _patiently(git, "update-index", "-z", "--index-info", stdin=entries)
        if head_now(git) == head:
            raise
        return False
    return True


def head_now(git: Git) -> str:
    return git.word("rev-parse", "-q", "--verify", "HEAD", also_fine=1)


def staged_entries(git: Git, tree: str) -> dict[str, str]:
    """The mode and blob of each path where the index differs from `tree`."""
    fields = git.fields("diff-index", "--cached", "--no-renames", tree)
    entries = {}
    for facts, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, _, blob, letter = facts.split()
        if letter == "U":
            raise LainError(
                f"{path} has an unresolved conflict. Resolve it and `git add` it first."
            )
        entries[path] = f"{mode} {blob}"
    return entries


def reset_index(git: Git, tree: str, paths: Sequence[str]) -> None:
    if paths:
        from_input = "--pathspec-from-file=-", "--pathspec-file-nul"
        _patiently(git, "reset", "-q", *from_input, tree, stdin=as_input(paths))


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
