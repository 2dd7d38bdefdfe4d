"""The command that does the same to one's own work alone."""

import os
import shlex
from collections.abc import Sequence

from lain_server.common.text import listed, plain
from lain_server.repo.status import Status
from lain_server.shell.effects import GitOperation

_MAX_CHARS = 600


def own_work_only(
    operation: GitOperation, own: Status, shared: Sequence[str], root: str, cwd: str
) -> str:
    """Of the files that `operation` reaches, `own` are the caller's and `shared` partly so."""
    if operation.autostash != "no":
        merging = "pull --no-rebase" if operation.subcommand == "pull" else "merge"
        return (
            f"That is its autostash. `git {merging} --no-autostash` leaves others' work in place, "
            "and stops if that is in the way."
        )
    if not own and not shared:
        return "None of what it reaches is yours, so leave it as it is."
    inside = os.path.commonpath([root, cwd]) == root
    there = "" if inside else f"cd {shlex.quote(root)} && "
    is_commit = operation.action == "commit" and not operation.amends
    if is_commit or (shared and operation.action in ("commit", "stage")):
        message = shlex.quote(_subject(operation) or "your message")
        command = f"{there}lain commit -m {message}"
        files = plain(listed([*shared, *own], 3), 240)
        return f"To commit only your own lines, in {files}, run `{plain(command, _MAX_CHARS)}`."
    if shared:
        paths = [os.path.relpath(f"{root}/{it}", cwd if inside else root) for it in [*shared, *own]]
        command = f"{there}lain undo -- {shlex.join(paths)}"
        command = command if plain(command, _MAX_CHARS) == command else "lain undo PATH..."
        return (
            f"To take out only your own lines, run `{command}`. "
            "`lain run -- COMMAND` runs on HEAD plus those alone."
        )
    return _own_files_only(operation, own, root, cwd, inside=inside)


def _own_files_only(
    operation: GitOperation, own: Status, root: str, cwd: str, *, inside: bool
) -> str:
    base = cwd if inside else root
    git = ["git"] if inside else ["git", "-C", root]
    command = " && ".join(
        shlex.join([*git, *words, "--", *(_pathspec(root, path, base) for path in paths)])
        for words, paths in _steps(operation, own)
        if paths
    )
    if plain(command, _MAX_CHARS) != command:
        words = next(words for words, paths in reversed(_steps(operation, own)) if paths)
        return f"Name only your own files: `{shlex.join(['git', *words])} -- <files>`."
    return f"To {operation.action} only your own work, run `{command}`."


def _steps(operation: GitOperation, own: Status) -> list[tuple[list[str], list[str]]]:
    new = [path for path, letters in own.items() if letters in ("??", "!!")]
    # `git add` refuses a path whose deletion is staged already.
    add = (["add"], [path for path, letters in own.items() if letters != "D "])
    match operation.action:
        case "stash":
            return [(["stash", "push", *(["-u"] if new else [])], list(own))]
        case "discard":
            both = ["--staged", "--worktree"] if "staged" in operation.states else []
            clean = ["clean", "-fx" if "ignored" in operation.states else "-f"]
            return [(["restore", *both], [path for path in own if path not in new]), (clean, new)]
        case "stage":
            return [add]
        case _:
            message = ["-m", subject] if (subject := _subject(operation)) else ["--no-edit"]
            return [add, (["commit", "--amend", *message], list(own))]


def _subject(operation: GitOperation) -> str:
    """Nothing where it cannot be quoted in a message."""
    subject = operation.message.strip().partition("\n")[0]
    return subject if "`" not in subject and plain(subject) == subject else ""


def _pathspec(root: str, path: str, base: str) -> str:
    relative = os.path.relpath(os.path.join(root, path), base)
    is_pattern = relative.startswith(":") or any(mark in relative for mark in "*?[\\")
    return f":(literal){relative}" if is_pattern else relative
