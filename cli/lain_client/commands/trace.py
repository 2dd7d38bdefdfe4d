"""`lain trace`."""

from typing import Annotated

import typer

from lain_client.coordinator import Coordinator
from lain_client.here import root_here
from lain_client.output import warn
from lain_client.progress import wait_for_index
from lain_client.tracer.run import Trace, run_traced
from lain_hook import Unavailable
from lain_server.common.errors import LainError
from lain_server.common.text import counted, listed, plain

_CALLS_PER_REQUEST = 50_000
_INDEX_PATIENCE_SECONDS = 600


def trace(
    command: Annotated[list[str], typer.Argument(help="What to run, as in: lain trace -- pytest")],
) -> None:
    """Run a command and record the Python calls that really happen."""
    root = root_here()
    try:
        traced = run_traced(command, root)
    except OSError as error:
        raise LainError(f"{plain(command[0])} cannot be run: {error.strerror}.") from None
    try:
        _record(traced)
    except (LainError, Unavailable) as error:
        warn(f"The trace was not saved. {error}")
        raise typer.Exit(traced.exit_code or 1) from None
    raise typer.Exit(traced.exit_code)


def _record(traced: Trace) -> None:
    if not traced.calls:
        warn(
            "No call within this checkout was seen. The command must run Python 3.7 or later,"
            " without -I, -E or -S, on this checkout's files and not on an installed copy."
        )
        return
    lain = Coordinator()
    wait_for_index(lain, _INDEX_PATIENCE_SECONDS)
    seen = traced.calls + traced.during
    batches = (
        seen[start : start + _CALLS_PER_REQUEST]
        for start in range(0, len(seen), _CALLS_PER_REQUEST)
    )
    results = [lain.call("record_trace", calls=each, started=traced.started) for each in batches]
    calls, cross_file = (sum(each[field] for each in results) for field in ("calls", "cross_file"))
    warn(f"Recorded {counted(calls, 'call')}, {cross_file} of them between files.")
    if changed := sorted({plain(path) for each in results for path in each["changed_files"]}):
        warn(f"Left out, because they changed during the run: {listed(changed)}.")
    if traced.displaced:
        processes = counted(traced.displaced, "process", "processes")
        warn(f"Recording ended early in {processes}, by a profiler or a RecursionError.")
