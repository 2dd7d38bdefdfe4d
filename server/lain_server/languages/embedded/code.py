"""The code that was taken out of a file."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Code:
    text: bytes
    """What the grammar reads. A definition's span points into it."""
    extension: str
    """Of a file that would hold just this code."""
    lines: Sequence[int] = ()
    """The file's line for each line of `text`, where the two are not the same."""
    unread: Sequence[tuple[int, str]] = ()
    """Text that may hold code and could not be taken apart, each piece after its line."""
