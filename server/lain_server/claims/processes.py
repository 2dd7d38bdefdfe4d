"""Tell whether a process is still the one that it was."""

import msgspec
import psutil

_MAX_PID = 2**31 - 1
_GONE = (psutil.Error, OSError)


class Process(msgspec.Struct, frozen=True):
    pid: int
    started: float
    started_after_boot: float
    """Setting the clock moves `started` on Linux, and this figure on macOS."""


def running_process(pid: int) -> Process | None:
    if not 1 < pid <= _MAX_PID:
        return None
    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        started = process.create_time()
    except _GONE:
        return None
    return Process(pid, started, started - psutil.boot_time())


def is_running(known: Process) -> bool:
    now = running_process(known.pid)
    return now is not None and (
        abs(now.started - known.started) < 1
        or abs(now.started_after_boot - known.started_after_boot) < 0.005
    )


def ancestors(pid: int) -> list[int]:
    """The parent of `pid`, its parent, and so on."""
    try:
        return [parent.pid for parent in psutil.Process(pid).parents()] if pid > 1 else []
    except (*_GONE, OverflowError):
        return []
