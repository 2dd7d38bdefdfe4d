"""Continuing an answer that was cut. The cursor holds all the state, so it never expires."""

from __future__ import annotations

import re
import zlib
from dataclasses import dataclass
from typing import Annotated

import msgspec

from lain_server.common.errors import LainError
from lain_server.impact.reach import WHOLE, Stretch
from lain_server.index.graph import Graph

CursorText = Annotated[str, msgspec.Meta(description="An earlier answer's nextCursor.")]
_CURSOR = re.compile(r"(\d{0,9})-(\d{0,9})-(\d{1,9})-(\d{1,9})-([0-9a-f]{4})([0-9a-f]{4})")


@dataclass(frozen=True, slots=True)
class Page:
    stretch: Stretch
    skipped: int
    """How many rows of each of the stretch's lists were given before."""
    number: int
    """How many pages came before."""
    seal: str
    """Of the question, and of the checkout's state."""
    caveats: list[str]

    @classmethod
    def at(cls, graph: Graph, cursor: str, question: object) -> Page:
        asked, state = _mark(question), _mark(graph.version)
        if not cursor:
            return cls(WHOLE, 0, 0, asked + state, [])
        found = _CURSOR.fullmatch(cursor.strip())
        if not found or found[5] != asked:
            raise LainError("`cursor` must be the nextCursor of a call with the same arguments.")
        stretch = Stretch(*(int(each) if each else None for each in (found[1], found[2])))
        moved = "Files have changed since the last page, so rows may repeat or be left out."
        return cls(
            stretch, int(found[3]), int(found[4]), asked + state, [moved] * (found[6] != state)
        )

    @property
    def is_first_stretch(self) -> bool:
        return self.stretch.start is None

    def following(
        self, shown: int, longest: int, steps: int, *, exhausted: bool, has_more: bool = False
    ) -> str | None:
        """The rest of this stretch's rows come first, and then the walk goes on.

        `has_more` is for a list that goes by `number`, beside the stretches.
        """
        end = f"{self.number + 1}-{self.seal}"
        if exhausted and self.skipped + shown >= longest:
            return f"{steps}--0-{end}"
        start = "" if self.is_first_stretch else self.stretch.start
        has_more |= self.skipped + shown < longest
        return f"{start}-{steps}-{self.skipped + shown}-{end}" if has_more else None


def _mark(value: object) -> str:
    return f"{zlib.crc32(ascii(value).encode()) & 0xFFFF:04x}"
