"""git as the user has set it up: their identity, filters and signing."""

import os
import signal
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from lain_server.common.errors import LainError

COPY_OF = "LAIN_COPY_OF"
"""Set for whatever runs in a scratch copy, to the checkout that it is a copy of."""
# git sets these for its hooks. They would turn every command to that repository.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_PREFIX", "GIT_COMMON_DIR")


class GitFailedError(LainError):
    pass


@dataclass(frozen=True, slots=True)
class Git:
    folder: Path
    variables: Mapping[str, str] = field(default_factory=dict)

    def __call__(
        self, *arguments: str | Path, stdin: bytes = b"", also_fine: int = 0, whole: bool = False
    ) -> bytes:
        """With `whole` it finishes even if our process group is killed, and so leaves no lock."""
        try:
            done = subprocess.run(
                ["git", "--literal-pathspecs", *arguments],
                cwd=self.folder,
                env={**outside_hooks(), **self.variables},
                input=stdin,
                capture_output=True,
                check=False,
                start_new_session=whole,
            )
        except FileNotFoundError:
            raise LainError("git is not installed, or not on PATH.") from None
        if done.returncode not in (0, also_fine):
            status = done.returncode
            ending = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            reason = os.fsdecode(done.stderr).strip() or ending
            command = next(it for it in map(str, arguments) if it != "-c" and "=" not in it)
            raise GitFailedError(f"git {command} failed: {reason}")
        return done.stdout

    def word(self, *arguments: str | Path, stdin: bytes = b"", also_fine: int = 0) -> str:
        return os.fsdecode(self(*arguments, stdin=stdin, also_fine=also_fine)).removesuffix("\n")

    def fields(self, command: str, *arguments: str | Path) -> list[str]:
        return os.fsdecode(self(command, "-z", *arguments)).split("\0")[:-1]

    def having(self, **variables: str | Path) -> "Git":
        return Git(self.folder, {**self.variables, **{k: str(v) for k, v in variables.items()}})


def outside_hooks() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}


def as_input(fields: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{each}\0" for each in fields))
