"""Tell whether a process is still the one that it was. psutil is slow to import."""

import os
import select
import sys
from contextlib import suppress

import msgspec

_MAX_PID = 2**31 - 1
_MAX_SHELLS_BETWEEN = 2
_MAX_HANDLES = 64


class Process(msgspec.Struct, frozen=True):
    pid: int
    started: float
    started_after_boot: float
    """Setting the clock moves `started` on Linux, and this figure on macOS."""


_handles: dict[Process, int] = {}
"""Descriptors that turn readable when their process ends."""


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
    """A hook asks this of every peer, many times. On Linux, asking again is one system call."""
    if (handle := _handles.get(known)) is not None:
        ended = select.poll()
        ended.register(handle, select.POLLIN)
        if not ended.poll(0):
            return True
        os.close(_handles.pop(known))
        return False
    # Opened first, so that it is not of a later process with this id.
    handle, is_there = _handle_of(known.pid), _is_found(known)
    if handle is not None and is_there:
        _handles[known] = handle
    elif handle is not None:
        os.close(handle)
    if len(_handles) > _MAX_HANDLES:
        os.close(_handles.pop(next(iter(_handles))))
    return is_there


def _handle_of(pid: int) -> int | None:
    if sys.platform == "linux":
        with suppress(OSError, AttributeError):  # An older kernel, or a Python built for one.
            return os.pidfd_open(pid)
    return None


def _is_found(known: Process) -> bool:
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
