"""Run a repository's smoke command, with live output and a time limit."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lain_client.sharing.git import outside_hooks
from lain_server.common.text import plain

_GRACE_SECONDS = 2
_ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@dataclass(frozen=True, slots=True)
class Outcome:
    command: str
    exit_code: int | None
    """None when the time ran out."""
    seconds: float

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    def __str__(self) -> str:
        if self.exit_code is None:
            return f"timed out after {self.seconds:.0f} s (LAIN_SMOKE_TIMEOUT_SECS sets the limit)"
        verdict = "passed" if self.passed else f"failed with exit code {self.exit_code}"
        return f"{verdict} in {self.seconds:.1f} s"


def run_smoke(command: str, root: Path, limit: float, *, to_stderr: bool = False) -> Outcome:
    """A `limit` of 0 is no limit. Whatever cuts the run short ends all that it started."""
    print(f"lain smoke: {plain(command, 1000)}", file=sys.stderr, flush=True)
    # A signal in the middle of Popen would leave the command running, so it waits until after.
    interruptions: list[int] = []
    for number in _ENDING_SIGNALS:
        signal.signal(number, lambda received, _: interruptions.append(received))
    started, exit_code = time.monotonic(), None
    process = subprocess.Popen(
        command,
        shell=True,
        cwd=root,
        env=outside_hooks(),
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr if to_stderr else None,
        start_new_session=True,
    )
    try:
        for number in _ENDING_SIGNALS:
            signal.signal(number, signal.default_int_handler)
        if interruptions:
            raise KeyboardInterrupt
        with suppress(subprocess.TimeoutExpired):
            exit_code = process.wait(limit or None)
        return Outcome(command, exit_code, round(time.monotonic() - started, 2))
    finally:
        if exit_code is None:
            _end_group(process)


def _end_group(process: subprocess.Popen[bytes]) -> None:
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
            os.killpg(process.pid, number)
            process.wait(_GRACE_SECONDS)
