"""Resolve symbolic links, quickly where there are none."""

import os


def resolved(path: str, inside: str = "") -> str:
    """`os.path.realpath`, which is several times slower on the usual, plain path.

    `inside` is a folder above `path` that is known to be resolved.
    """
    if not path.startswith("/") or "//" in path or os.path.normpath(path) != path:
        return os.path.realpath(path)
    rest = path
    while len(rest) > len(inside):
        if os.path.islink(rest):
            return os.path.realpath(path)
        rest = rest.rpartition("/")[0]
    return path
