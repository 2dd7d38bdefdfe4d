"""Changed lines as the board draws them: in hunks, numbered, each with its author."""

from collections.abc import Iterable
from itertools import groupby
from typing import Literal

import msgspec

from lain_server.changes.lines import EXISTS, is_marker, is_whole_file
from lain_server.changes.weave import Pick, Weave
from lain_server.common.text import counted

MAX_LINES, MAX_BYTES = 2000, 400_000
"""Of one file's excerpt."""
_CONTEXT = 3
_MAX_LINE_CHARS = 1000


class Line(msgspec.Struct, array_like=True):
    sign: Literal["+", "-", " "]
    old: int
    new: int
    """Line numbers, of which a changed line has only one."""
    text: str
    author: str = ""
    """An agent's id. Empty for context, and for a person, a tool or git."""


class Excerpt(msgspec.Struct):
    path: str
    added: int = 0
    removed: int = 0
    notes: list[str] = []
    """What no line shows, such as that the file is new."""
    hunks: list[list[Line]] | None = []
    """None when they are too large to draw."""
    deferred: bool = False
    """Its hunks were left out, to be asked for."""


def excerpt_of(path: str, weave: Weave, before: Pick, after: Pick) -> Excerpt:
    """What lies between two filters over a weave."""
    old, new = set(weave.positions(before)), set(weave.positions(after))
    excerpt, numbers = Excerpt(path), [0, 0]
    rows: list[tuple[int, int, int]] = []
    for at in sorted(old | new):
        line, sides = weave.lines[at], (at in old, at in new)
        if not is_marker(line):
            numbers = [numbers[0] + sides[0], numbers[1] + sides[1]]
            rows.append((at, numbers[0] * sides[0], numbers[1] * sides[1]))
        elif not all(sides) and (note := _note(line, is_added=sides[1])) not in excerpt.notes:
            excerpt.notes.append(note)
    changed = [row for row, (_, was, now) in enumerate(rows) if not (was and now)]
    excerpt.added = sum(not rows[row][1] for row in changed)
    excerpt.removed = len(changed) - excerpt.added
    spans: list[range] = []
    for row in changed:
        start, stop = max(row - _CONTEXT, 0), min(row + _CONTEXT + 1, len(rows))
        spans.append(range(spans.pop().start if spans and start <= spans[-1].stop else start, stop))
    shown = [weave.lines[rows[row][0]] for span in spans for row in span]
    if len(shown) > MAX_LINES or sum(min(len(it), _MAX_LINE_CHARS) for it in shown) > MAX_BYTES:
        excerpt.hunks = None
        return excerpt
    is_mixed = len({line.endswith(b"\r\n") for line in shown if line.endswith(b"\n")}) > 1

    def drawn(at: int, was: int, now: int) -> Line:
        text = _text(weave.lines[at], shows_ending=is_mixed)
        if was and now:
            return Line(" ", was, now, text)
        return Line("+" if now else "-", was, now, text, weave.tags[at].owner)

    excerpt.hunks = [_removals_first(drawn(*rows[row]) for row in span) for span in spans]
    return excerpt


def _removals_first(lines: Iterable[Line]) -> list[Line]:
    """A weave puts each new line beside the old one most like it. A reader expects two blocks."""
    runs = groupby(lines, lambda line: (line.sign == " ", line.author))
    return [line for _, run in runs for line in sorted(run, key=lambda line: line.sign != "-")]


def _note(marker: bytes, *, is_added: bool) -> str:
    if marker == EXISTS:
        return "new file" if is_added else "deleted"
    if is_whole_file(marker):
        return "not text, or too large to keep by line"
    return "notebook: cell text only" if marker.startswith(b"\0notebook") else "mode changed"


def _text(line: bytes, *, shows_ending: bool) -> str:
    text = line.decode(errors="replace").removesuffix("\n")
    if text.endswith("\r"):
        text = text[:-1] + "␍" * shows_ending
    if (extra := len(text) - _MAX_LINE_CHARS) > 0:
        text = f"{text[:_MAX_LINE_CHARS]}… and {counted(extra, 'more character')}"
    return text.expandtabs(4)
