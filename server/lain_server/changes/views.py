"""Which lines an agent was really shown, from what its tool printed."""

import codecs
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import msgspec

from lain_server.changes.diffs import Lines, hunks_between, kept_runs
from lain_server.changes.lines import digest_in, is_marker, marker_count
from lain_server.changes.weave import Viewer, Weave, seen

_DRIFT_LINES = 500
"""How far a read's lines may have moved before its hook came."""
_MAX_PLACES = 200
_TELLING_LINES = 5
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_ESCAPE = re.compile(rb'\\(?:[0-3][0-7]{2}|[abtnvfr"\\])')
_LEADING_DOTS = re.compile(r"^(?:\.{0,2}/)+")
_NUMBERED = re.compile(rb" *(\d+)(?:[:\t-]|\xe2\x86\x92)(.*)", re.DOTALL)


class Excerpt(msgspec.Struct, frozen=True):
    """What one read returned."""

    first_line: int = 1
    text: str | None = None
    count: int | None = None
    """How many lines, from a client that does not give their text. With neither, the rest."""
    to_end: bool = True


Span = range
"""Adjacent lines, by index among the text lines. -1 and one past the last are the file's ends."""


def shown_whole(weave: Weave, viewer: Viewer) -> Weave:
    weave = weave.with_viewer(viewer)
    bit = weave.bit_of(viewer)
    return weave.retagged(lambda tag: seen(tag, bit))


def shown(weave: Weave, viewer: Viewer, spans: Iterable[Span]) -> Weave:
    """A deleted line is seen to be gone when both its neighbours, or its successor, are shown."""
    weave, markers = weave.with_viewer(viewer), marker_count(weave.live_lines)
    live, tags, bit = weave.live[markers:], list(weave.tags), weave.bit_of(viewer)
    for span in spans:
        if span.start < 0 and span.stop > len(live):
            return shown_whole(weave, viewer)
        if span.start >= len(live) or span.stop <= max(span.start, 0):
            continue
        start = live[span.start] if span.start >= 0 else 0
        while (
            start
            and not tags[start - 1].live
            and tags[start - 1].replaced_by == tags[live[span.start]].hunk != 0
        ):
            start -= 1
        end = live[span.stop - 1] + 1 if span.stop <= len(live) else len(tags)
        for at in range(start, end):
            tags[at] = tags[at] if is_marker(weave.lines[at]) else seen(tags[at], bit)
    return weave if tags == weave.tags else Weave(weave.lines, tags, weave.viewers, weave.last_hunk)


def spans_read(weave: Weave, excerpt: Excerpt) -> list[Span]:
    have, start = _text_of(weave), max(excerpt.first_line, 1) - 1
    if excerpt.text is None:
        end = len(have) if excerpt.count is None else min(start + excerpt.count, len(have))
        return [range(start or -1, end + (excerpt.to_end and end == len(have)))]
    given = _split(excerpt.text.encode(errors="replace"))
    if not have:  # It is empty, or is not text and so is seen whole or not at all.
        return [range(-1, 1)] if not start and excerpt.to_end else []
    if have[start : start + len(given)] == given:
        runs = [(start, 0, len(given))]
    else:  # Long lines were cut, or the file has changed since.
        offset = max(start - _DRIFT_LINES, 0)
        near = have[offset : start + len(given) + _DRIFT_LINES]
        found = kept_runs(hunks_between(near, given), len(near))
        runs = [(offset + i, j, length) for i, j, length in found]
    return [
        range(
            i - (i == j == start == 0),
            i + length + (excerpt.to_end and (i + length, j + length) == (len(have), len(given))),
        )
        for i, j, length in runs
    ]


def spans_quoted(weave: Weave, text: bytes, content: bytes | None = None) -> list[Span]:
    """The lines that an edit's old text holds whole. The file's `content` saves joining them."""
    if content is None or any(map(digest_in, weave.live_lines[:3])):
        content = _body_of(weave)
    whole, text = _plain(content) + b"\n", text.replace(b"\r\n", b"\n")
    spans: list[Span] = []
    start = whole.find(text) if text.strip() else -1
    while start >= 0 and len(spans) < _MAX_PLACES:
        end = start + len(text)
        cut_before = whole[whole.rfind(b"\n", 0, start) + 1 : start].strip()
        cut_after = text.endswith(b"\n") or whole[end : whole.find(b"\n", end)].strip()
        first = whole.count(b"\n", 0, start)
        spans.append(range(first + bool(cut_before), first + text.count(b"\n") + (not cut_after)))
        start = whole.find(text, end)
    return spans


def spans_printed(weave: Weave, file: str, output: str, *, was_named: bool) -> list[Span]:
    """The lines that a command's output has, bare or as grep, `cat -n` and diffs print them.

    Files share many lines, so a short run counts only if the command or its output names the file.
    """
    have, printed = _text_of(weave), _printed_lines(output)
    labelled = list(_labelled_lines(file, printed))
    spans = list(_numbered_spans(have, printed + labelled))
    spans += (it for it in _unique_runs(have, printed) if was_named or len(it) >= _TELLING_LINES)
    spans += _unique_runs(have, labelled)
    for path, lines in diffs_in(output).items():
        spans += _unique_runs(have, lines) if _names(path, file) else ()
    covered = {at for span in spans for at in span}
    if have and covered.issuperset(range(len(have))):
        return [range(-1, len(have) + 1)]
    return spans


def diffs_in(output: str) -> dict[str, list[bytes]]:
    """The new side of each diff in a command's output, by its path."""
    diffs: dict[str, list[bytes]] = {}
    lines: list[bytes] = []
    for above, line in pairwise(_printed_lines(output) if "+++ " in output else ()):
        if above.startswith(b"--- ") and line.startswith(b"+++ "):
            name = line[4:].partition(b"\t")[0]
            lines = diffs.setdefault(_unquoted(name).removeprefix("b/"), [])
        elif not line.startswith(b"-"):
            lines.append(line[1:])
    return diffs


def _printed_lines(output: str) -> list[bytes]:
    return _split(_COLOUR.sub("", output).encode(errors="replace"))


def _unquoted(name: bytes) -> str:
    """git quotes a name with unusual bytes as C does."""
    if name.startswith(b'"'):
        name = _ESCAPE.sub(lambda it: it[0].decode("unicode_escape").encode("latin-1"), name[1:-1])
    return os.fsdecode(name)


def _names(path: str, file: str) -> bool:
    """Whether `path`, printed in a folder that is not known, can be this file."""
    return f"/{file}".endswith("/" + _LEADING_DOTS.sub("", path))


def _labelled_lines(file: str, printed: Lines) -> Iterator[bytes]:
    """What follows the file's path, on the lines that begin with it."""
    name = os.fsencode(os.path.basename(file))
    labelled = re.compile(rb"(.*?" + re.escape(name) + rb")[:-](.*)", re.DOTALL)
    for line in printed:
        if name in line and (match := labelled.match(line)) and _names(os.fsdecode(match[1]), file):
            yield match[2]


def _numbered_spans(have: Lines, printed: Lines) -> Iterator[Span]:
    numbers = set()
    for match in filter(None, map(_NUMBERED.fullmatch, printed)):
        at = int(match[1][:9]) - 1
        if 0 <= at < len(have) and have[at] == match[2]:
            numbers.add(at)
    for start in (at for at in numbers if at - 1 not in numbers):
        end = start
        while end in numbers:
            end += 1
        yield range(start or -1, end)


def _unique_runs(have: Lines, printed: Sequence[bytes]) -> Iterator[Span]:
    """A run counts where it can be nowhere else, or was printed as often as the file has it."""
    places: dict[bytes, list[int]] = defaultdict(list)
    for at, line in enumerate(have):
        places[line].append(at)
    times, done = Counter(printed), 0
    while done < len(printed):
        line, length = printed[done], 1
        starts = places.get(line, [])
        if line.strip() and times[line] >= len(starts):
            yield from (range(start, start + 1) for start in starts)
            times[line] = 0
        starts = starts if len(starts) <= _MAX_PLACES else []
        while done + length < len(printed) and (
            longer := [
                s for s in starts if have[s + length : s + length + 1] == [printed[done + length]]
            ]
        ):
            starts, length = longer, length + 1
        if len(starts) == 1:
            yield range(starts[0], starts[0] + length)
        done += length


def _text_of(weave: Weave) -> list[bytes]:
    return _split(_body_of(weave))


def _body_of(weave: Weave) -> bytes:
    return b"".join(weave.live_lines[marker_count(weave.live_lines) :])


def _split(data: bytes) -> list[bytes]:
    return _plain(data).split(b"\n") if data.removeprefix(codecs.BOM_UTF8) else []


def _plain(data: bytes) -> bytes:
    """As clients show text, without the last line's end."""
    data = data.replace(b"\r\n", b"\n") if b"\r" in data else data  # One byte is found far sooner.
    return data.removeprefix(codecs.BOM_UTF8).removesuffix(b"\n")
