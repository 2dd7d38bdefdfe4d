"""Whether a revision may have written a use of a changed definition, told from its text alone."""

import re
from dataclasses import dataclass
from functools import cached_property

from lain_server.common.spans import shared_ends
from lain_server.impact.edit_diff import Change

_REACH = 200
_WORD = re.compile(rb"[\w$\x80-\xff]+")
_RENAMINGS = [re.compile(each) for each in (rb" as ", rb"\} = ", rb"= [\w$.:]++;?\r?\n")]
"""Each starts with a literal, to be quick."""


class Renamings:
    """The lines that may give something another name, in any version so far of one file."""

    def __init__(self) -> None:
        self._source, self._lines = b"", set[frozenset[bytes]]()

    def behind(self, words: set[bytes], source: bytes) -> set[bytes]:
        """What these words may stand for. Only the part of `source` that is new is searched."""
        span, self._source = _paragraphs(self._source, source), source
        for at in (found.start() for it in _RENAMINGS for found in it.finditer(source, *span)):
            low, high = max(at - _REACH, 0), at + _REACH
            start, end = source.rfind(b"\n", low, at), source.find(b"\n", at, high)
            line = _WORD.findall(source, max(start, low), high if end < 0 else end)
            self._lines.add(frozenset(line))
        return words.union(*(line for line in self._lines if not words.isdisjoint(line)))


@dataclass
class Written:
    before: bytes
    after: bytes
    renamings: Renamings

    def may_use(self, change: Change) -> bool:
        owner, _, name = change.symbol.rpartition(".")
        word = (owner.rpartition(".")[2] if change.symbol_kind == "constructor" else name).encode()
        # A member's subtypes and literals need not name it nearby.
        if change.symbol_kind == "function" and _WORD.fullmatch(word):
            return word in self._words
        return word in self.after

    @cached_property
    def _words(self) -> set[bytes]:
        words = _WORD.findall(self.after, *_paragraphs(self.before, self.after))
        return self.renamings.behind(set(words), self.after)


def _paragraphs(before: bytes, after: bytes) -> tuple[int, int]:
    """Those of `after` that changed. A call may begin lines above the argument that did."""
    start, tail = shared_ends(before, after)
    end = after.find(b"\n\n", len(after) - tail)
    return after.rfind(b"\n\n", 0, start) + 1, len(after) if end < 0 else end + 1
