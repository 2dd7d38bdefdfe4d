"""Tell from one system call that a file has not changed."""

import os
import time
from typing import NamedTuple

_TICK_NS = 20_000_000


class Stamp(NamedTuple):
    inode: int
    size: int
    modified_ns: int
    changed_ns: int

    @property
    def is_settled(self) -> bool:
        """Files are stamped from a coarse clock, so a fresh stamp may hide a second write."""
        in_whole_seconds = self.changed_ns % 10**9 == 0
        return time.time_ns() - self.changed_ns > (2 * 10**9 if in_whole_seconds else _TICK_NS)


def stamp_of(file: str) -> Stamp:
    """A missing file has the times of the nearest folder above it, where it was last removed."""
    path = file
    while True:
        try:
            status = os.lstat(path)
        except (OSError, ValueError):
            if path == (path := os.path.dirname(path)):
                return Stamp(0, 0, 0, 0)
            continue
        inode, size = (status.st_ino, status.st_size) if path == file else (0, 0)
        return Stamp(inode, size, status.st_mtime_ns, status.st_ctime_ns)


def arrived_ns(root: str, path: str) -> int:
    """The latest that a file can have come to its place. Moving its folder does not stamp it."""
    parts = path.split("/")
    return max(stamp_of("/".join([root, *parts[: at + 1]])).changed_ns for at in range(len(parts)))
