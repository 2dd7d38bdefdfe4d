"""How a new version of a file lines up with its weave: what stays, goes, comes back or is new."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from lain_server.agents.relations import OUTSIDER
from lain_server.changes.diffs import (
    Hunk,
    Lines,
    distance,
    hunks_between,
    kept_runs,
    matched_pairs,
    slid,
)
from lain_server.changes.likeness import Layout, bare, in_layout_of, likeness, words_in
from lain_server.changes.lines import is_marker
from lain_server.changes.weave import Pick, Tag, Weave

_LOOKAHEAD = 20
_MOVE_PASSES = 4


@dataclass(slots=True)
class Alignment:
    hunks: list[Hunk]
    """Between the lines that were tried first and the new ones."""
    found: dict[int, int]
    """New lines inside those hunks that the weave has anyway, with their positions."""


@dataclass(slots=True)
class Piece:
    """Old lines, by position in the weave, and the new lines that take their place."""

    kind: Literal["layout", "moved", "alike", "other"]
    olds: list[int]
    news: list[int]


@dataclass(slots=True)
class Region:
    """A stretch of the weave between two lines that stay."""

    positions: range
    news: range
    pieces: list[Piece] = field(default_factory=list)


@dataclass(slots=True)
class Rewrite:
    lines: list[bytes]
    regions: list[Region]
    revived: dict[int, int]
    """New lines that are removed ones come back, with their positions."""

    def pieces(self) -> Iterator[Piece]:
        return (piece for region in self.regions for piece in region.pieces)


def align(weave: Weave, lines: Lines, first: Sequence[int], writer: str = OUTSIDER) -> Alignment:
    """Match `lines` with the weave's lines at `first`, and what is left with those in between."""
    old = weave.live_lines if first is weave.live else weave.lines_at(first)

    def found_in(hunk: Hunk) -> dict[int, int]:
        tried = set(first[hunk.old_start : hunk.old_end])
        others = [at for at in _around(weave, first, hunk) if at not in tried]
        return _found_among(weave, others, lines, range(hunk.new_start, hunk.new_end))

    def splits_work(gap: int) -> bool:
        if not 0 < gap < len(first):
            return False
        above, below = weave.tags[first[gap - 1]], weave.tags[first[gap]]
        is_one_edit = (above.author, above.flips[:1]) == (below.author, below.flips[:1])
        return is_one_edit and not above.in_head and not below.in_head

    def cost(hunk: Hunk) -> int:
        removed = (weave.tags[at] for at in first[hunk.old_start : hunk.old_end])
        likelier = sum(1 + (tag.author == writer) for tag in removed if not tag.in_head)
        splits = sum(map(splits_work, {hunk.old_start, hunk.old_end}))
        return splits - likelier - 2 * len(found_in(hunk))

    hunks = slid(hunks_between(old, lines), old, lines, cost)
    return Alignment(hunks, {j: at for hunk in hunks for j, at in found_in(hunk).items()})


def positions_of(
    weave: Weave, lines: Lines, first: Sequence[int], writer: str = OUTSIDER
) -> dict[int, int]:
    """The position of each of `lines` that the weave has."""
    alignment = align(weave, lines, first, writer)
    runs = kept_runs(alignment.hunks, len(first))
    return {j + n: first[i + n] for i, j, length in runs for n in range(length)} | alignment.found


def positions_by_source(
    weave: Weave, lines: Lines, sources: Sequence[range], positions: dict[int, int]
) -> tuple[dict[int, int], list[tuple[int, int]]]:
    """From the positions of relaid lines, those of `lines`, and the pairs that differ in layout."""
    same, relaid = {}, []
    for index, at in positions.items():
        if len(sources[index]) == 1 and lines[sources[index][0]] == weave.lines[at]:
            same[sources[index][0]] = at
        else:
            relaid += [(at, line) for line in sources[index]]
    return same, relaid


def exact_positions(weave: Weave, lines: Lines, guesses: Iterable[Pick]) -> dict[int, int] | None:
    """For a version that is one of these filters, which repeated lines cannot confuse."""
    for pick in guesses:
        if sum(count for count, tag in weave.runs if pick(tag)) == len(lines):
            positions = weave.positions(pick)
            if weave.lines_at(positions) == lines:
                return dict(enumerate(positions))
    return None


def positions_from_reordered(
    weave: Weave, lines: Lines, guesses: Iterable[Pick]
) -> dict[int, int] | None:
    """For a version that moves lines back to where a filter has them, and changes others too.

    Of two swapped lines a diff may move either, and so miss that the old order has returned.
    """
    now = weave.live_lines
    hunks = hunks_between(now, lines)
    removed = {line for hunk in hunks for line in now[hunk.old_start : hunk.old_end]}
    added = (line for hunk in hunks for line in lines[hunk.new_start : hunk.new_end])
    if not any(map(words_in, removed.intersection(added))):
        return None
    versions = [weave.live, *map(weave.positions, guesses)]
    nearest = min(versions, key=lambda it: distance(weave.lines_at(it), lines))
    return None if nearest is weave.live else positions_of(weave, lines, nearest)


def rewrite_of(
    path: str,
    weave: Weave,
    lines: list[bytes],
    writer: str = OUTSIDER,
    positions: dict[int, int] | None = None,
) -> Rewrite:
    """`positions` gives the matching of lines, where the caller knows better than a diff."""
    if positions is None:
        alignment = align(weave, lines, weave.live, writer)
        if _may_be_misled(weave.live_lines, lines, alignment.hunks):
            as_now, sources = in_layout_of(path, weave.live_lines, lines)
            found = positions_of(weave, as_now, weave.live, writer)
            positions, _ = positions_by_source(weave, lines, sources, found)
    if positions is not None:
        alignment = _against_live(weave, lines, positions)
    rewrite = Rewrite(lines, [], alignment.found)
    layout, leftovers = Layout(path, weave.live_lines, lines), []
    for hunk in alignment.hunks:
        region = Region(_around(weave, weave.live, hunk), range(hunk.new_start, hunk.new_end))
        rewrite.regions.append(region)
        i, j = hunk.old_start, hunk.new_start
        for group in [*layout.groups(hunk), Hunk(hunk.old_end, 0, hunk.new_end, 0)]:
            news = [at for at in range(j, group.new_start) if at not in rewrite.revived]
            leftovers.append((region, weave.live[i : group.old_start], news))
            if group.old_end:
                olds = weave.live[group.old_start : group.old_end]
                region.pieces.append(Piece("layout", olds, list(range(*group[2:]))))
                _keep_only_true_returns(weave, rewrite, region.pieces[-1])
                i, j = group.old_end, group.new_end
    moves = _moves(weave, lines, leftovers) if len(rewrite.regions) > 1 else {}
    moved_away = set(moves.values())
    for region, olds, news in leftovers:
        region.pieces += [Piece("moved", [moves[j]], [j]) for j in news if j in moves]
        olds, news = [i for i in olds if i not in moved_away], [j for j in news if j not in moves]
        region.pieces += _paired(weave, lines, olds, news)
    return rewrite


def _may_be_misled(old: Lines, new: Lines, hunks: Sequence[Hunk]) -> bool:
    """Among rewrapped lines a diff matches stray brackets, and parts a line from its new form."""
    if len(hunks) < 2:
        return False
    starts = {bare(line)[:6]: hunk for hunk in hunks for line in old[hunk.old_start : hunk.old_end]}
    added = (
        (bare(line)[:6], hunk) for hunk in hunks for line in new[hunk.new_start : hunk.new_end]
    )
    return any(start and starts.get(start, hunk) is not hunk for start, hunk in added)


def _keep_only_true_returns(weave: Weave, rewrite: Rewrite, piece: Piece) -> None:
    """A line in another layout is the same line still, and not some earlier one come back."""
    tags = [weave.tags[rewrite.revived[j]] for j in piece.news if j in rewrite.revived]
    if not all(tag.by_git or tag.in_head for tag in tags):
        for line in piece.news:
            rewrite.revived.pop(line, None)


def _around(weave: Weave, first: Sequence[int], hunk: Hunk) -> range:
    start = first[hunk.old_start - 1] + 1 if hunk.old_start else 0
    return range(start, first[hunk.old_end] if hunk.old_end < len(first) else len(weave.tags))


def _found_among(weave: Weave, others: list[int], lines: Lines, news: range) -> dict[int, int]:
    """A lone `}` or blank line that was once there is chance, unless it is all that is new."""
    others = [at for at in others if not _is_old_layout(weave.tags[at])] if news else []
    if not others:
        return {}
    # Of several equal lines, take one that is there now, or is in HEAD, before the rest.
    likely = [at for at in others if weave.tags[at].live or weave.tags[at].in_head]
    wanted = lines[news.start : news.stop]
    pairs = max(
        (
            [(news[j], among[i]) for i, j in matched_pairs(weave.lines_at(among), wanted)]
            for among in (likely, others)
        ),
        key=len,
    )
    if len(pairs) == len(news):
        return dict(pairs)
    sizes = Counter(weave.tags[at].flips for at in others)
    found: dict[int, int] = {}
    for flips, run in groupby(pairs, lambda pair: weave.tags[pair[1]].flips):
        group = dict(run)
        tag, has_words = weave.tags[min(group.values())], any(words_in(lines[j]) for j in group)
        if tag.live or (has_words and (tag.in_head or len(group) * 2 >= sizes[flips])):
            found |= group
    return found


def _is_old_layout(tag: Tag) -> bool:
    """Its successor stands for it."""
    return tag.relaid and not tag.in_head and not tag.by_git


def _against_live(weave: Weave, lines: Lines, positions: dict[int, int]) -> Alignment:
    ranks = {at: rank for rank, at in enumerate(weave.live)}
    kept = sorted((ranks[at], j) for j, at in positions.items() if at in ranks)
    hunks, i, j = [], 0, 0
    for old, new in [*kept, (len(ranks), len(lines))]:
        if (old, new) != (i, j):
            hunks.append(Hunk(i, old, j, new))
        i, j = old + 1, new + 1
    found = {j: at for j, at in positions.items() if at not in ranks}
    for hunk in hunks:
        news = range(hunk.new_start, hunk.new_end)
        if not any(line in found for line in news):
            gone = [at for at in _around(weave, weave.live, hunk) if at not in ranks]
            found |= _found_among(weave, gone, lines, news)
    return Alignment(hunks, found)


def _moves(
    weave: Weave, lines: Lines, leftovers: Sequence[tuple[Region, list[int], list[int]]]
) -> dict[int, int]:
    """Uncommitted lines that leave one region and turn up in another."""
    olds = {i: region for region, each, _ in leftovers for i in each if weave.tags[i].is_work}
    news = {j: region for region, _, each in leftovers for j in each} if olds else {}
    moves: dict[int, int] = {}
    for _ in range(_MOVE_PASSES):
        sources, targets = list(olds), list(news)
        keys = [bare(weave.lines[i]) for i in sources], [bare(lines[j]) for j in targets]
        for old, new, length in kept_runs(hunks_between(*keys), len(sources)):
            run = dict(zip(targets[new : new + length], sources[old : old + length], strict=True))
            is_telling = any(words_in(lines[j]) for j in run)
            for j, i in run.items():
                if olds.pop(i) is not news.pop(j) and is_telling:
                    moves[j] = i
    return moves


def _paired(weave: Weave, lines: Lines, olds: list[int], news: list[int]) -> Iterator[Piece]:
    """Each old line with the new one most like it, so that each can be committed by itself."""
    i = j = 0
    for at, position in enumerate(olds):
        old = weave.lines[position]
        scores = [likeness(old, lines[each]) for each in news[j : j + _LOOKAHEAD]]
        if any(scores) and not old.isspace():
            partner = j + scores.index(max(scores))
            yield from _unlike(weave, lines, olds[i:at], news[j:partner])
            yield Piece("alike", [position], [news[partner]])
            i, j = at + 1, partner + 1
    yield from _unlike(weave, lines, olds[i:], news[j:])


def _unlike(weave: Weave, lines: Lines, olds: list[int], news: list[int]) -> Iterator[Piece]:
    for markers in (True, False):
        gone = [i for i in olds if is_marker(weave.lines[i]) == markers]
        come = [j for j in news if is_marker(lines[j]) == markers]
        if gone or come:
            is_blank = all(map(bytes.isspace, [*weave.lines_at(gone), *(lines[j] for j in come)]))
            yield Piece("layout" if is_blank else "other", gone, come)
