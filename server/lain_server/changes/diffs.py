"""Where two lists of lines differ."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

Lines = Sequence[bytes]
_EXACT_LINES = 6000
"""An exact match takes a bit of memory for each pair of lines, so longer stretches are split."""
_MAX_SLIDE = 100
_STRIDE = 64


class Hunk(NamedTuple):
    old_start: int
    old_end: int
    new_start: int
    new_end: int

    def shifted(self, old: int, new: int) -> "Hunk":
        return Hunk(
            self.old_start + old, self.old_end + old, self.new_start + new, self.new_end + new
        )


def hunks_between(old: Lines, new: Lines) -> list[Hunk]:
    hunks: list[Hunk] = []
    for hunk in _hunks(old, new):
        _append(hunks, hunk)
    return hunks


def distance(old: Lines, new: Lines) -> int:
    """How many lines must be removed and added."""
    return sum(h.old_end - h.old_start + h.new_end - h.new_start for h in _hunks(old, new))


def kept_runs(hunks: Sequence[Hunk], old_length: int) -> Iterator[tuple[int, int, int]]:
    """What lies between the hunks: a start in each list, and a length."""
    old = new = 0
    for hunk in hunks:
        if hunk.old_start > old:
            yield old, new, hunk.old_start - old
        old, new = hunk.old_end, hunk.new_end
    if old_length > old:
        yield old, new, old_length - old


def matched_pairs(old: Lines, new: Lines) -> list[tuple[int, int]]:
    runs = kept_runs(hunks_between(old, new), len(old))
    return [(i + step, j + step) for i, j, length in runs for step in range(length)]


def slid(hunks: Sequence[Hunk], old: Lines, new: Lines, cost: Callable[[Hunk], int]) -> list[Hunk]:
    """Among repeated lines, an insertion or a deletion fits in several places. Take the cheapest.

    Otherwise a new function can seem to begin with the first line of its neighbour.
    """
    placed: list[Hunk] = []
    for number, hunk in enumerate(hunks):
        floor = placed[-1].old_end if placed else 0
        ceiling = hunks[number + 1].old_start if number + 1 < len(hunks) else len(old)
        places = _places(hunk, old, new, hunk.old_start - floor, ceiling - hunk.old_end)
        if len(places) > 1:
            joining = {floor if placed else -1, ceiling if number + 1 < len(hunks) else -1}
            hunk = min(
                reversed(places),
                key=lambda it: (cost(it), joining.isdisjoint(it[:2]), _raggedness(it, old, new)),
            )
        _append(placed, hunk)
    return placed


def indent_of(line: bytes) -> int:
    return len(line) - len(line.lstrip(b" \t"))


def _append(hunks: list[Hunk], hunk: Hunk) -> None:
    if hunks and hunks[-1].old_end == hunk.old_start:
        hunks[-1] = hunks[-1]._replace(old_end=hunk.old_end, new_end=hunk.new_end)
    else:
        hunks.append(hunk)


def _hunks(old: Lines, new: Lines) -> Iterator[Hunk]:
    start = _common_length(old, new)
    end = _common_length(old[start:][::-1], new[start:][::-1])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if not old or not new:
        found = [Hunk(0, len(old), 0, len(new))] if old or new else []
    elif len(old) * len(new) <= _EXACT_LINES**2:
        found = [
            Hunk(step.src_start, step.src_end, step.dest_start, step.dest_end)
            for step in LCSseq.opcodes(old, new)
            if step.tag != "equal"
        ]
    else:
        found, cuts = [], _cuts(old, new)
        for (i, j), (i_end, j_end) in zip([(0, 0), *cuts], [*cuts, (len(old), len(new))]):  # noqa: B905
            found += [hunk.shifted(i, j) for hunk in _hunks(old[i:i_end], new[j:j_end])]
    return (hunk.shifted(start, start) for hunk in found)


def _common_length(old: Lines, new: Lines) -> int:
    length, limit = 0, min(len(old), len(new))
    while (
        length + _STRIDE <= limit
        and old[length : length + _STRIDE] == new[length : length + _STRIDE]
    ):
        length += _STRIDE
    while length < limit and old[length] == new[length]:
        length += 1
    return length


def _cuts(old: Lines, new: Lines) -> list[tuple[int, int]]:
    """Places where the lists agree: some of the longest ordered run of lines that are unique."""
    in_old, in_new = Counter(old), Counter(new)
    unique = {line: j for j, line in enumerate(new) if in_new[line] == in_old[line] == 1}
    pairs = [(i, unique[line]) for i, line in enumerate(old) if line in unique]
    ends: list[int] = []
    ranks = []
    for _, j in pairs:
        ranks.append(rank := bisect_left(ends, j))
        ends[rank : rank + 1] = [j]
    run: list[tuple[int, int]] = []
    for pair, rank in zip(reversed(pairs), reversed(ranks), strict=True):
        if rank == len(ends) - len(run) - 1:
            run.append(pair)
    return run[::-_STRIDE] or [(len(old) // 2, len(new) // 2)]


def _places(hunk: Hunk, old: Lines, new: Lines, above: int, below: int) -> list[Hunk]:
    if hunk.old_start == hunk.old_end:
        lines, start, end = new, hunk.new_start, hunk.new_end
    elif hunk.new_start == hunk.new_end:
        lines, start, end = old, hunk.old_start, hunk.old_end
    else:
        return [hunk]
    up = down = 0
    while up < min(above, _MAX_SLIDE) and lines[start - up - 1] == lines[end - up - 1]:
        up += 1
    while down < min(below, _MAX_SLIDE) and lines[start + down] == lines[end + down]:
        down += 1
    return [hunk.shifted(step, step) for step in range(-up, down + 1)]


def _raggedness(hunk: Hunk, old: Lines, new: Lines) -> int:
    """A block starts, and is followed, at the margin."""
    lines, edges = (new, hunk[2:]) if hunk.old_start == hunk.old_end else (old, hunk[:2])
    firsts = (next(filter(bytes.strip, lines[at : at + 5]), b"") for at in edges)
    return sum(indent_of(line) + line.lstrip().startswith((b"}", b")", b"]")) for line in firsts)
