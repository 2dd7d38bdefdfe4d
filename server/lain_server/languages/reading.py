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
    real = resolved(f"{root}/{path}", inside=str(root))
    if not real.startswith(os.path.join(root, "")):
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
