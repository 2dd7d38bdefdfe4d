"""Whether a revision may have written a use of a changed definition, told from its text alone."""

import re
from functools import cached_property

from lain_server.common.spans import shared_ends
from lain_server.impact.edit_diff import Change

_WORD = re.compile(rb"[\w$]+")


class Written:
    def __init__(self, before: bytes, after: bytes) -> None:
        self._before, self._after = before, after

    def may_use(self, change: Change) -> bool:
        owner, _, name = change.symbol.rpartition(".")
        word = (owner.rpartition(".")[2] if change.symbol_kind == "constructor" else name).encode()
        if change.symbol_kind != "function":  # Subtypes and literals need not name it nearby.
            return word in self._after
        return word in self._paragraphs or any(map(self._has_a_word_of, self._namings(word)))

    @cached_property
    def _paragraphs(self) -> bytes:
        """Around the changed bytes, since a call may begin lines above its argument."""
        after, (start, tail) = self._after, shared_ends(self._before, self._after)
        end = after.find(b"\n\n", len(after) - tail)
        return after[after.rfind(b"\n\n", 0, start) + 1 : end if end >= 0 else None]

    @cached_property
    def _words(self) -> set[bytes]:
        return set(_WORD.findall(self._paragraphs))

    def _has_a_word_of(self, line: bytes) -> bool:
        return not self._words.isdisjoint(_WORD.findall(line))

    def _namings(self, word: bytes) -> list[bytes]:
        """The lines that name it without calling it, and so may give it another name."""
        after, lines = self._after, []
        at = after.find(word)
        while at >= 0:
            end = at + len(word)
            if not after.startswith(b"(", end):
                line = after[after.rfind(b"\n", 0, at) + 1 : end + 200]
                lines += [line.partition(b"\n")[0]] * (word in _WORD.findall(line))
            at = after.find(word, end)
        return lines
