"""Where two versions of a file's bytes differ."""

from collections.abc import Callable

_CHUNK = 4096


def shared_ends(one: bytes, other: bytes) -> tuple[int, int]:
    """How many bytes they have in common at the start, and how many of the rest at the end."""
    limit = min(len(one), len(other))
    start = _longest(limit, lambda at, to: one[at:to] == other[at:to])
    return start, _longest(
        limit - start, lambda at, to: one[-to : -at or None] == other[-to : -at or None]
    )


def _longest(limit: int, agree: Callable[[int, int], bool]) -> int:
    at, step = 0, _CHUNK
    while step:
        if at + step <= limit and agree(at, at + step):
            at += step
        else:
            step //= 2
    return at
