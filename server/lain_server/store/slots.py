"""Scratch folders in lain's home, which no kill can leave behind for long.

A slot is `busy-N` while a process holds its lock, and waits as `idle-N` to be used again.
"""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from lain_server.common.limits import DAY


class Slot(NamedTuple):
    folder: Path
    lock: int
    """A descriptor. A child that inherits it keeps the slot, should its parent be killed."""


def slots_of(home: Path, root: Path) -> Path:
    home.mkdir(0o700, parents=True, exist_ok=True)
    (home / "copies").mkdir(0o700, exist_ok=True)
    folder = home.resolve() / "copies" / hashlib.sha256(os.fsencode(root)).hexdigest()[:12]
    folder.mkdir(exist_ok=True)
    return folder


@contextmanager
def free_slot(slots: Path) -> Iterator[Slot]:
    _clear(slots, idle_before=0)
    for number in count():
        busy, idle = slots / f"busy-{number}", slots / f"idle-{number}"
        with _if_free(slots / f"{number}.lock") as lock:
            if lock is None or busy.exists():
                continue
            idle.mkdir(exist_ok=True)
            idle.rename(busy)
            try:
                yield Slot(busy, lock)
            finally:
                with suppress(OSError):  # Whatever stays busy is cleared by the next process.
                    os.utime(busy.rename(idle))
            return


def clear_unused(home: Path, now: float) -> None:
    for slots in home.glob("copies/*"):
        _clear(slots, idle_before=now - DAY)


def _clear(slots: Path, idle_before: float) -> None:
    for folder in slots.glob("*-*"):
        state, _, number = folder.name.partition("-")
        with suppress(OSError):
            if state == "busy" or folder.stat().st_mtime < idle_before:
                with _if_free(slots / f"{number}.lock") as lock:
                    if lock is not None:
                        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _if_free(file: Path) -> Iterator[int | None]:
    with file.open("ab") as stream:
        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            yield None
            return
        try:
            yield stream.fileno()
        finally:
            fcntl.flock(stream, fcntl.LOCK_UN)  # Also for a daemon that a child has left.
