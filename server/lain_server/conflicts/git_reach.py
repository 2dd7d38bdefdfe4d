"""The uncommitted files that git commands would take hold of. It all blocks."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from lain_server.repo import refs
from lain_server.repo.branches import branch_at
from lain_server.repo.checkout import find_checkout
from lain_server.repo.status import (
    Status,
    is_revision,
    recurses_by_default,
    status_of,
    submodules_of,
)
from lain_server.shell.effects import GitOperation, State

_UNKNOWN_TO_GIT: dict[str, State] = {"??": "untracked", "!!": "ignored"}


@dataclass(slots=True)
class Reach:
    operation: GitOperation
    root: str
    files: Status
    as_staged: frozenset[str]
    """Those that it takes as the index has them now, whatever the checkout has."""


def in_each_checkout(operations: Sequence[GitOperation]) -> Iterator[tuple[str, GitOperation]]:
    """An operation that recurses counts once for each submodule too."""
    for operation in operations:
        if not (checkout := find_checkout(operation.folder)):
            continue
        root, submodules = str(checkout.root), operation.submodules
        if submodules != "only":
            yield root, operation
        inside = submodules_of(root) if submodules != "no" else []
        if inside and (submodules != "by setting" or recurses_by_default(root)):
            named = [
                os.path.realpath(os.path.join(operation.folder, it)) for it in operation.pathspecs
            ]
            for folder in inside:
                if not named or any(f"{folder}/".startswith(f"{each}/") for each in named):
                    yield (
                        folder,
                        replace(operation, folder=folder, pathspecs=(), may_name_revision=False),
                    )


def reaches_of(root: str, operations: Sequence[GitOperation]) -> list[Reach]:
    """Each operation meets the index as the earlier ones in the same command leave it."""
    reaches: list[Reach] = []
    left_as: dict[str, set[State]] = {}
    for operation in operations:
        if operation.autostash == "by setting" and not _stashes_by_setting(root, operation):
            continue
        files = {
            path: letters
            for path, letters in _matched_by(operation).items()
            if left_as.get(path, _states_of(letters)) & operation.states
        }
        from_index = operation.action == "commit" and operation.states == {"staged"}
        as_staged = frozenset(files.keys() - left_as.keys() if from_index else ())
        if operation.autostash == "no":
            left_as |= {path: _left_by(operation, letters) for path, letters in files.items()}
        if operation.action != "unstage":
            reaches.append(Reach(operation, root, files, as_staged))
    return reaches


def _stashes_by_setting(root: str, operation: GitOperation) -> bool:
    rebases, is_pull = operation.rebases, operation.subcommand == "pull"
    if rebases is None and is_pull:
        rebases = refs.pull_rebases(Path(root), branch_at(root), operation.settings)
    keys = ["pull.autoStash"] * is_pull + ["rebase.autoStash" if rebases else "merge.autoStash"]
    return refs.is_set(Path(root), keys, operation.settings)


def _left_by(operation: GitOperation, letters: str) -> set[State]:
    if operation.action == "stage":
        return {"staged"}
    if operation.action == "unstage":
        return {"untracked" if letters[0] in "A?" else "unstaged"}
    return _states_of(letters) - operation.states if operation.action == "discard" else set()


def _states_of(letters: str) -> set[State]:
    if letters in _UNKNOWN_TO_GIT:
        return {_UNKNOWN_TO_GIT[letters]}
    columns: tuple[State, State] = ("staged", "unstaged")
    return {state for state, letter in zip(columns, letters, strict=True) if letter != " "}


def _matched_by(operation: GitOperation) -> Status:
    """The uncommitted files that its pathspecs name, whatever their state."""
    pathspecs = operation.pathspecs
    if operation.may_name_revision and is_revision(operation.folder, pathspecs[0]):
        pathspecs = pathspecs[1:]
        if not pathspecs and operation.action == "discard":
            return {}
    ignored = ["--ignored=matching"] if "ignored" in operation.states else []
    status = status_of(operation.folder, *ignored, "--", *pathspecs)
    spared = () if operation.enters_new_folders else _new_folders(operation.folder)
    return {
        path: letters
        for path, letters in status.items()
        if not path.startswith(spared) and not _is_excluded(path, operation.excluded)
    }


def _new_folders(folder: str) -> tuple[str, ...]:
    paths = status_of(folder, "--untracked-files=normal", "--", ".")
    return tuple(path for path in paths if path.endswith("/"))


def _is_excluded(path: str, patterns: tuple[str, ...]) -> bool:
    names = [path, *path.split("/")]
    return any(
        fnmatchcase(name, pattern.strip("/")) or path.startswith(pattern.strip("/") + "/")
        for pattern in patterns
        for name in names
    )
