"""The git command that does the same to one's own files alone."""

import os
import shlex

from lain_server.common.text import plain
from lain_server.repo.status import Status
from lain_server.shell.effects import GitOperation

_MAX_CHARS = 600


def own_files_only(operation: GitOperation, own: Status, root: str, cwd: str) -> str:
    """One sentence. `own` holds the caller's files among those that `operation` reaches."""
    if not own:
        return "None of the files that it reaches is yours alone, so leave them as they are."
    inside = os.path.commonpath([root, cwd]) == root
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
        case "commit":
            return [add, (["commit", *_commit_options(operation)], list(own))]
        case "stash":
            return [(["stash", "push", *(["-u"] if new else [])], list(own))]
        case "discard":
            both = ["--staged", "--worktree"] if "staged" in operation.states else []
            clean = ["clean", "-fx" if "ignored" in operation.states else "-f"]
            return [(["restore", *both], [path for path in own if path not in new]), (clean, new)]
        case _:
            return [add]


def _commit_options(operation: GitOperation) -> list[str]:
    subject = operation.message.strip().partition("\n")[0]
    usable = subject and "`" not in subject and plain(subject) == subject
    if operation.amends:
        return ["--amend", *(["-m", subject] if usable else ["--no-edit"])]
    return ["-m", subject if usable else "your message"]


def _pathspec(root: str, path: str, base: str) -> str:
    relative = os.path.relpath(os.path.join(root, path), base)
    is_pattern = relative.startswith(":") or any(mark in relative for mark in "*?[\\")
    return f":(literal){relative}" if is_pattern else relative
