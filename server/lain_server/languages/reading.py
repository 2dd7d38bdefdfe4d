"""Read a checkout's file without being led outside it, or into a pipe that never ends."""

import os
import stat
from pathlib import Path

from lain_server.common.links import resolved

MAX_BYTES = 2 * 1024 * 1024
TOO_LARGE = "it is larger than 2 MiB"


class Skipped(Exception):
    """Its message completes "skipped because"."""


def read_inside(root: Path, path: str, limit: int = MAX_BYTES) -> bytes:
    return _read(str(root), resolved(f"{root}/{path}", inside=str(root)), limit)


class BatchReader:
    """`read_inside` for many files in a row. It looks at each folder's links only once."""

    def __init__(self, root: Path) -> None:
        self._root = str(root)
        self._folders = {"": self._root}

    def read(self, path: str) -> bytes:
        folder, _, name = path.rpartition("/")
        if (real := self._folders.get(folder)) is None:
            real = self._folders[folder] = resolved(f"{self._root}/{folder}", inside=self._root)
        return _read(self._root, resolved(f"{real}/{name}", inside=real), MAX_BYTES)


def _read(root: str, real: str, limit: int) -> bytes:
    if not real.startswith(root.rstrip("/") + "/"):
        raise Skipped("it is a link that leaves the checkout")
    try:
        descriptor = os.open(real, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise Skipped("it is not a regular file")
            if status.st_size > limit:
                raise Skipped(TOO_LARGE)
            # Each system call hands the interpreter to another thread, so the usual case makes one.
            source = os.read(descriptor, status.st_size + 1)
            if len(source) == status.st_size:
                return source
            with open(descriptor, "rb", buffering=0, closefd=False) as stream:
                return source + stream.readall()
        finally:
            os.close(descriptor)
    except OSError as error:
        raise Skipped(f"it cannot be read ({error.strerror})") from None
