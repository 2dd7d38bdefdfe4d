"""Run a repository's commit hooks in a scratch copy, where no peer's work is within their reach."""

import os
import subprocess
import sys
from pathlib import Path

from lain_client.child import exit_status
from lain_client.sharing.copies import Copy
from lain_client.sharing.git import Git
from lain_client.sharing.trees import FileVersion
from lain_server.changes.contents import read_file, stands_for

_NAMES = "pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"


def hooks_folder(git: Git) -> Path | None:
    """None if no hook would run."""
    folder = git.folder / git.word("rev-parse", "--git-path", "hooks")
    has_files = any(os.access(folder / name, os.X_OK) for name in _NAMES)
    return folder if has_files or _has_hooks_in_settings(git) else None


def _has_hooks_in_settings(git: Git) -> bool:
    return bool(git("config", "--get-regexp", r"^hook\..*\.event$", also_fine=1))


class Hooks:
    def __init__(self, copy: Copy, folder: Path) -> None:
        in_copy = Path(copy.root, os.path.relpath(folder, copy.original))
        is_there = folder.is_relative_to(copy.original) and in_copy.is_dir()
        self._copy, self._folder = copy, in_copy if is_there else folder
        self._message = copy.root / ".git" / "COMMIT_EDITMSG"
        self._has_some_in_settings = _has_hooks_in_settings(copy.git)

    def refusal(self, message: bytes) -> str:
        """Runs those that come before a commit. Gives the one that refused, if any."""
        self._message.write_bytes(message)
        file = str(self._message)
        calls = ["pre-commit"], ["prepare-commit-msg", file, "message"], ["commit-msg", file]
        return next((call[0] for call in calls if self._run(*call)), "")

    def message(self) -> bytes:
        return self._message.read_bytes()

    def fixed_files(self, tree: str) -> list[FileVersion]:
        """Those that the hooks have made differ from `tree`."""
        flags = "--name-only", "--no-renames", "--ignore-submodules=all"
        paths = self._copy.git.fields("diff", *flags, tree)
        found = {path: read_file(str(self._copy.root / path)) for path in paths}
        return [
            FileVersion(at, it.mode, it.data) for at, it in found.items() if not stands_for(it.data)
        ]

    def staged_tree(self, given: str, into: Git) -> str:
        """What the hooks have left staged, with its objects sent to the real repository."""
        tree = self._copy.git.word("write-tree")
        if tree != given:
            wanted = f"{tree}\n^{given}\n".encode()
            pack = self._copy.git("pack-objects", "--revs", "--stdout", "-q", stdin=wanted)
            into("unpack-objects", "-q", stdin=pack)
        return tree

    def after(self, commit: str) -> None:
        if self._has_some_in_settings or os.access(self._folder / "post-commit", os.X_OK):
            self._copy.git("-c", f"core.hooksPath={os.devnull}", "update-ref", "HEAD", commit)
            self._run("post-commit")

    def _run(self, name: str, *arguments: str) -> int:
        """`git hook run` is missing before git 2.36, and needed only for hooks in the settings."""
        if self._has_some_in_settings:
            folder = f"core.hooksPath={self._folder}"
            command = ["git", "-c", folder, "hook", "run", "--ignore-missing", name, "--"]
        else:
            command = ["sh", "-c", '[ ! -x "$0" ] || exec "$0" "$@"', str(self._folder / name)]
        variables = {"GIT_EDITOR": ":", "PWD": str(self._copy.root)}
        process = subprocess.Popen(
            [*command, *arguments],
            cwd=self._copy.root,
            env=self._copy.environment() | variables,
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
        )
        return exit_status(process)
