"""Run a command under the recorder, and gather what its processes wrote."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lain_client.child import exit_status

Call = tuple[str, int, str, int, str, bool]
"""The caller's file and line; the callee's file, first line and name; whether it was direct."""


@dataclass(frozen=True, slots=True)
class Trace:
    exit_code: int
    started: float
    calls: list[Call]
    displaced: int
    """How many processes lost the recorder on the way, to a profiler or a RecursionError."""
    during: list[Call]
    """With line 0. The caller is the test file that was running, or else the callee's own file."""


def run_traced(command: Sequence[str], root: Path) -> Trace:
    """The command keeps our stdin, stdout and stderr. Raises OSError if it cannot start."""
    with tempfile.TemporaryDirectory(prefix="lain-trace-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        for name in ("sitecustomize.py", "lain_recorder.py"):
            shutil.copyfile(Path(__file__).with_name(name), folder / name)
        (folder / "root").write_bytes(os.fsencode(root.resolve()))
        search_path = os.pathsep.join(filter(None, [scratch, os.environ.get("PYTHONPATH")]))
        started = time.time()
        status = exit_status(
            subprocess.Popen(command, env={**os.environ, "PYTHONPATH": search_path})
        )
        calls, during = (
            sorted({call for file in folder.glob(kind) for call in _calls_in(file)})
            for kind in ("*.calls", "*.during")
        )
        displaced = len(list(folder.glob("*.displaced")))
    return Trace(status, started, calls, displaced, during)


def _calls_in(file: Path) -> Iterator[Call]:
    for record in file.read_bytes().decode(errors="replace").split("\0\n"):
        match record.split("\0"):
            case [caller, line, callee, first_line, name, direct] if line.isdigit():
                yield caller, int(line), callee, int(first_line), name, direct == "1"
