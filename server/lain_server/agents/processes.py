"""Tell whether a process is still the one that it was. psutil is slow to import."""

import os

import msgspec

_MAX_PID = 2**31 - 1
_MAX_SHELLS_BETWEEN = 2


class Process(msgspec.Struct, frozen=True):
    pid: int
    started: float
    started_after_boot: float
    """Setting the clock moves `started` on Linux, and this figure on macOS."""


def running_process(pid: int) -> Process | None:
    if not 1 < pid <= _MAX_PID:
        return None
    import psutil

    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        started = process.create_time()
    except (psutil.Error, OSError):
        return None
    return Process(pid, started, started - psutil.boot_time())


def is_running(known: Process) -> bool:
    now = running_process(known.pid)
    return now is not None and (
        abs(now.started - known.started) < 1
        or abs(now.started_after_boot - known.started_after_boot) < 0.005
    )


def enclosing_program(pid: int, name: str) -> int:
    """The process of the client called `name` that started the hook `pid`, or 0."""
    import psutil

    try:
        process = psutil.Process(pid) if 1 < pid <= _MAX_PID else None
        for _ in range(_MAX_SHELLS_BETWEEN + 1):
            process = process and process.parent()
            words = process.cmdline() if process else []
            programs = [os.path.basename(word) for word in words if not word.startswith("-")][:2]
            if process and {name, f"{name}.js"}.intersection(programs):
                return process.pid
    except (psutil.Error, OSError):
        pass
    return 0


def ancestors(pid: int) -> list[int]:
    """The parent of `pid`, its parent, and so on."""
    import psutil

    try:
        return [parent.pid for parent in psutil.Process(pid).parents()] if pid > 1 else []
    except (psutil.Error, OSError, OverflowError):
        return []
