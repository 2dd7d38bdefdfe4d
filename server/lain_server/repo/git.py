"""Run git for reading, in a repository whose configuration is not trusted."""

import os
import subprocess
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from lain_server.common.errors import LainError

# Each of these settings can name a program that a reading command would start.
_INERT = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "log.showSignature": "false",
    "submodule.recurse": "false",
    "diff.submodule": "short",
    "status.submoduleSummary": "false",
    "core.splitIndex": "false",  # Half of a private index would be written into the repository.
}
_DIFF_FLAGS = ("--no-ext-diff", "--no-textconv", "--ignore-submodules=all")
_FLAGS = {
    "status": ("--ignore-submodules=all",),
    "diff": _DIFF_FLAGS,
    "diff-tree": _DIFF_FLAGS,
    "log": _DIFF_FLAGS,
    "show": _DIFF_FLAGS,
}
_RUNS_FILTERS = {"status", "diff", "ls-files", "update-index", "write-tree"}


class GitError(LainError):
    """Git is missing, too slow, or refused the command."""


def git(
    root: Path,
    command: str,
    *arguments: str,
    stdin: bytes = b"",
    timeout: float = 20,
    also_fine: int = 0,
    variables: Mapping[str, str] | None = None,
) -> bytes:
    """The output of a reading git command. It blocks, so keep it off the event loop.

    `also_fine` is an exit status that only means that nothing matched. `variables` are for
    its environment, and can point a command that writes at a store of lain's own.
    """
    settings = _INERT | (_disabled_filters(root) if command in _RUNS_FILTERS else {})
    words = [command, *_FLAGS.get(command, ()), *arguments]
    result = _run(root, words, settings, stdin, timeout, variables)
    if result.returncode not in (0, also_fine):
        reason = result.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise GitError(f"git {command} failed in {root}: {reason or 'no reason given'}")
    return result.stdout


def git_paths(root: Path, command: str, *arguments: str, timeout: float = 20) -> list[str]:
    """The NUL-separated fields that a command prints with `-z`."""
    output = git(root, command, "-z", *arguments, timeout=timeout)
    return [os.fsdecode(field) for field in output.split(b"\0") if field]


def _disabled_filters(root: Path) -> dict[str, str]:
    arguments = ["config", "-z", "--name-only", "--get-regexp", r"^filter\."]
    keys = os.fsdecode(_run(root, arguments, {}, b"", 5).stdout).split("\0")
    return {key: "false" if key.endswith(".required") else "" for key in keys if key}


@cache
def _safe_directories(given: tuple[tuple[str, str], ...]) -> list[str]:
    """All that is kept of what `GIT_CONFIG_*` variables configure. Containers set it that way."""
    if not given:
        return []
    environment = {**os.environ, "GIT_DIR": os.devnull}  # No repository has a say in this.
    command = "git", "config", "-z", "--get-all", "safe.directory"
    try:
        done = subprocess.run(command, capture_output=True, env=environment, timeout=5, check=False)
    except (subprocess.TimeoutExpired, OSError):
        return []
    return os.fsdecode(done.stdout).split("\0")[:-1]


def _run(
    root: Path,
    arguments: list[str],
    settings: dict[str, str],
    stdin: bytes,
    timeout: float,
    variables: Mapping[str, str] | None = None,
) -> subprocess.CompletedProcess[bytes]:
    given = tuple(each for each in os.environ.items() if each[0].startswith("GIT_CONFIG_"))
    pairs = [*settings.items(), *(("safe.directory", it) for it in _safe_directories(given))]
    # A coordinator started from a git hook inherits GIT_DIR and GIT_INDEX_FILE.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_NO_LAZY_FETCH": "1",
        "GIT_ALLOW_PROTOCOL": "none",
        "GIT_CONFIG_COUNT": str(len(pairs)),
        "LC_ALL": "C",
        **(variables or {}),
    }
    for number, (key, value) in enumerate(pairs):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    try:
        return subprocess.run(
            ["git", "--no-pager", "-C", root, *arguments],
            input=stdin,
            capture_output=True,
            env=environment,
            timeout=timeout,
            check=False,
        )
    except FileNotFoundError:
        raise GitError("git is not installed, or not on the coordinator's PATH.") from None
    except (subprocess.TimeoutExpired, OSError) as error:
        raise GitError(f"git {arguments[0]} did not finish in {root}: {error}") from None
