"""Definitions that two branches have both changed since they parted."""

import os
from pathlib import Path

import msgspec

from lain_server.common.errors import LainError
from lain_server.common.text import plain
from lain_server.impact.edits.differences import compare, differences
from lain_server.impact.edits.version import Version
from lain_server.index.graph import Graph
from lain_server.languages.registry import is_indexed
from lain_server.repo.git import GitError, git, git_paths

_MAX_BLOB_BYTES = 4 * 1024 * 1024
_ABSENT_MODES = ("000000", "160000")


class Contested(msgspec.Struct, frozen=True):
    """A file that both sides changed, and not in the same way."""

    path: str
    versions: tuple[bytes | None, ...]
    """The ancestor's, base's and head's. Empty when it is not source that can be compared."""


class Fork(msgspec.Struct, frozen=True):
    merge_base: str
    contested: list[Contested]


class _Touch(msgspec.Struct, frozen=True):
    path: str
    old: str | None
    new: str | None


def read_fork(root: Path, base: str, head: str) -> Fork:
    """The part that runs git, which needs no hold on the graph."""
    commits = [_commit(root, "base", base), _commit(root, "head", head)]
    try:
        ancestor = git(root, "merge-base", *commits).decode().strip()
    except GitError:
        raise LainError(
            f"{plain(base)} and {plain(head)} share no commit. "
            "In a shallow clone, run `git fetch --unshallow` first."
        ) from None
    theirs, ours = (_touches(root, ancestor, commit) for commit in commits)
    contested = []
    for origin in sorted(theirs.keys() & ours.keys()):
        path, blobs = ours[origin].path, (ours[origin].old, theirs[origin].new, ours[origin].new)
        if len(set(blobs)) == len(blobs) or (not blobs[0] and blobs[1] != blobs[2]):
            contested.append(Contested(path, _contents(root, blobs) if is_indexed(path) else ()))
    return Fork(ancestor, contested)


def overlapping_symbols(graph: Graph, file: Contested) -> list[str] | None:
    """None when the file cannot be read as source.

    Comments and layout do not count, and nor does a change that both sides made alike.
    """
    versions = [Version(graph, file.path, source) for source in file.versions]
    if not versions or any(version.file.packed.skipped for version in versions):
        return None
    ancestor, theirs, ours = versions
    their_changes = {each.name: each.new for each in differences(ancestor, theirs)}
    names = []
    for difference in differences(ancestor, ours):
        other = their_changes.get(difference.name)
        if other is None or difference.is_embedded(ancestor, ours):
            continue
        both_kept = other and difference.new
        if compare(theirs, other, ours, difference.new) if both_kept else other or difference.new:
            names.append(difference.name)
    return names


def _commit(root: Path, argument: str, ref: str) -> str:
    try:
        found = git(root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    except (GitError, ValueError):
        raise LainError(
            f"{argument} must name a commit, and {plain(ref)} does not. Fetch it or check the name."
        ) from None
    return found.decode().strip()


def _touches(root: Path, ancestor: str, commit: str) -> dict[str, _Touch]:
    """By each file's path in the ancestor, so that a renamed file still meets its other half."""
    fields = iter(git_paths(root, "diff-tree", "-r", "--raw", "-M", ancestor, commit))
    touches = {}
    for record in fields:
        old_mode, new_mode, old, new, status = record.removeprefix(":").split()
        origin = next(fields)
        touches[origin] = _Touch(
            next(fields) if status.startswith("R") else origin,
            None if old_mode in _ABSENT_MODES else old,
            None if new_mode in _ABSENT_MODES else new,
        )
    return touches


def _contents(root: Path, blobs: tuple[str | None, ...]) -> tuple[bytes | None, ...]:
    request = os.fsencode("".join(f"{blob}\n" for blob in blobs if blob))
    sizes = git(root, "cat-file", "--batch-check=%(objectsize)", stdin=request).split()
    if not all(size.isdigit() and int(size) <= _MAX_BLOB_BYTES for size in sizes):
        return ()
    return tuple(git(root, "cat-file", "blob", blob) if blob else None for blob in blobs)
