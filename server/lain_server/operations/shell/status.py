"""Which files git sees as uncommitted, and which of those a git command would reach."""

from fnmatch import fnmatchcase
from pathlib import Path

from lain_server.repo.git import GitError, git, git_paths
from lain_server.shell.effects import GitOperation, State

_TIMEOUT_SECS = 5
_UNKNOWN_TO_GIT: dict[str, State] = {"??": "untracked", "!!": "ignored"}

Status = dict[str, str]
"""Git's two status letters for each path, relative to the checkout."""


def status_of(folder: str, *arguments: str) -> Status:
    flags = ("--porcelain", "--no-renames", "--untracked-files=all")
    entries = git_paths(Path(folder), "status", *flags, *arguments, timeout=_TIMEOUT_SECS)
    return {entry[3:]: entry[:2] for entry in entries}


def states_of(letters: str) -> set[State]:
    if letters in _UNKNOWN_TO_GIT:
        return {_UNKNOWN_TO_GIT[letters]}
    columns: tuple[State, State] = ("staged", "unstaged")
    return {state for state, letter in zip(columns, letters, strict=True) if letter != " "}


def matched_by(operation: GitOperation) -> Status:
    """The uncommitted files that its pathspecs name, whatever their state."""
    pathspecs = operation.pathspecs
    if operation.may_name_revision and _is_revision(operation.folder, pathspecs[0]):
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


def _is_revision(folder: str, word: str) -> bool:
    try:
        git(Path(folder), "rev-parse", "--verify", "--end-of-options", f"{word}^{{tree}}")
    except GitError:
        return False
    return True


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
