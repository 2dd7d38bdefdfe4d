"""A file as git leaves it when it conflicts."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from lain_server.changes.diffs import hunks_between
from lain_server.repo.trials import MARKER_SIZE

Which = Literal[0, 1]
SIDES: tuple[Which, Which] = (0, 1)
_CLASH = re.compile(
    rb"^<{%d} [^\n]*\n(.*?)^\|{%d} [^\n]*\n(.*?)^={%d}\r?\n(.*?)^>{%d} [^\n]*\n"
    % ((MARKER_SIZE,) * 4),
    re.MULTILINE | re.DOTALL,
)


class Clash(NamedTuple):
    sides: tuple[bytes, bytes]
    base: bytes

    @property
    def keeps_both(self) -> bool:
        return not self.base.strip() and all(side.strip() for side in self.sides)


class Marked:
    def __init__(self, content: bytes) -> None:
        self._parts: list[bytes | Clash] = []
        fields = _CLASH.split(content)
        for at in range(0, len(fields) - 1, 4):
            plain, first, base, second = fields[at : at + 4]
            # Only in diff3 style does git mark a change that both sides make alike. At the end
            # of the file, the two may differ by a line end that the markers hide.
            is_alike = first == second and any(fields[at + 4 :])
            self._parts += [plain, first if is_alike else Clash((first, second), base)]
        self._parts.append(fields[-1])
        self.has_markers = len(fields) > 1
        self.clashes = [part for part in self._parts if isinstance(part, Clash)]

    def resolved(self, which: Which, *, adds_both: bool) -> bytes:
        """With this side's lines where they clash. `adds_both` keeps both where both only add."""
        return b"".join(text for text, _ in self._texts(which, adds_both))

    def spans(self, which: Which, *, adds_both: bool) -> list[tuple[Clash, range]]:
        """Each clash with its line numbers in `resolved`."""
        spans, line = [], 1
        for text, clash in self._texts(which, adds_both):
            start, line = line, line + text.count(b"\n")
            spans += [(clash, range(start, line))] if clash else []
        return spans

    def _texts(self, which: Which, adds_both: bool) -> Iterator[tuple[bytes, Clash | None]]:
        for part in self._parts:
            if isinstance(part, bytes):
                yield part, None
            else:
                is_both = adds_both and part.keeps_both
                yield b"".join(part.sides) if is_both else part.sides[which], part


class LineMap:
    """From the line numbers of one version of a file to those of another."""

    def __init__(self, source: Sequence[bytes], target: Sequence[bytes]) -> None:
        self._hunks, self._last = hunks_between(source, target), max(len(target), 1)

    def nearest(self, line: int) -> int:
        return max(min(self._find(line)[0], self._last), 1)

    def exact(self, line: int) -> int | None:
        found, is_same = self._find(line)
        return found if is_same else None

    def _find(self, line: int) -> tuple[int, bool]:
        shift = 0
        for hunk in self._hunks:
            if line <= hunk.old_start:
                break
            if line <= hunk.old_end:
                inside = hunk.new_start + line - hunk.old_start
                return min(inside, max(hunk.new_end, hunk.new_start + 1)), False
            shift = hunk.new_end - hunk.old_end
        return line + shift, True
