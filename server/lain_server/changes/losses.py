"""Which of a write's flips undo work where the writer has no view, and whose work any flip is."""

from bisect import bisect_left
from collections.abc import Container, Iterable, Iterator

from lain_server.agents.relations import OUTSIDER
from lain_server.changes.authorship import Lost
from lain_server.changes.likeness import (
    Wording,
    bare,
    lives_on,
    words_in,
)
from lain_server.changes.lines import can_be_lost, digest_in, is_marker, marker_count
from lain_server.changes.rewrites import (
    Region,
    Rewrite,
)
from lain_server.changes.weave import Pick, Tag, Weave

MAX_SUCCESSORS = 200


def lost_without_view(weave: Weave, rewrite: Rewrite, matters: Pick, *, is_return: bool) -> Lost:
    """For a person or a script: a return to earlier content, or lines gone without a successor."""
    lost: set[int] = set()
    back: dict[int, int] = {}
    replaces_all = _replaces_all(weave, rewrite)
    for region in rewrite.regions:
        relaid = {j for piece in region.pieces if piece.kind == "layout" for j in piece.news}
        news = [j for j in region.news if j not in relaid]
        # A line that was committed before lain looked is in the weave, though it never came.
        again = {j for j in news if j in rewrite.revived and weave.tags[rewrite.revived[j]].flips}
        successors = [rewrite.lines[j] for j in news if j not in again][:MAX_SUCCESSORS]
        for at in (rewrite.revived[j] for j in news if j in rewrite.revived):
            tag = weave.tags[at]
            if not (tag.lost or tag.relaid) and matters(tag) and can_be_lost(weave.lines[at]):
                lost.add(at)
        back |= _back_in_other_layout(weave, rewrite, region, news, matters)
        for piece in region.pieces:
            if piece.kind == "layout" or (
                piece.kind != "other" and not (is_return or replaces_all)
            ):
                continue
            work = [at for at in piece.olds if _is_at_stake(weave.tags[at], matters, is_return)]
            # A bracket goes with the words beside it, whoever a diff once gave it to.
            is_bare = not successors and not any(map(words_in, weave.lines_at(piece.olds)))
            gone = [
                line
                for line in weave.lines_at(work)
                if can_be_lost(line) and (words_in(line) or is_bare)
                if is_return or replaces_all or not successors or not lives_on(line, successors)
            ]
            lost.update(work if gone else ())
    pairs = [(at, j) for j, at in back.items()]
    if is_return:  # It is an old copy, so a line that is back anywhere is no chance.
        deleted = weave.positions(lambda tag: tag.is_work and not tag.lost and matters(tag))
        pairs += back_anywhere(weave, rewrite, set(deleted) - lost)
    come, sources = {j for _, j in pairs}, {at for at, _ in pairs}
    return Lost(lost, come, sources, is_whole=replaces_all or not rewrite.lines)


def back_anywhere(weave: Weave, rewrite: Rewrite, deleted: set[int]) -> Iterator[tuple[int, int]]:
    """Deleted lines whose words are nowhere in the file, and somewhere in the write.

    A diff cannot see that of a line which the writer has moved or wrapped as well.
    """
    deleted = {at for at in deleted if not weave.tags[at].live and words_in(weave.lines[at])}
    deleted = {at for at in deleted if not is_marker(weave.lines[at])}
    if not deleted:
        return
    now, written = Wording(weave.live_lines), Wording(rewrite.lines)
    for at in sorted(deleted)[:MAX_SUCCESSORS]:
        if not now.lines_with(line := weave.lines[at]):
            yield from ((at, j) for j in written.lines_with(line))


def completed(weave: Weave, rewrite: Rewrite, lost: Lost) -> Lost:
    """Add the blank lines and markers that went with the lost lines, so that all come back."""
    if not lost:
        return Lost()
    tags, flipped = weave.tags, list(_flipped(rewrite))
    if lost.is_whole or any(map(digest_in, rewrite.lines[:3])):
        news = {line for region in rewrite.regions for line in region.news}
        return Lost(set(flipped), news)
    edits = {(tags[at].owner, tags[at].flips[-1:]) for at in lost.positions}
    returning = {rewrite.revived[line] for line in lost.news if line in rewrite.revived}
    along = {
        at
        for at in flipped
        if not can_be_lost(weave.lines[at]) and (tags[at].owner, tags[at].flips[-1:]) in edits
    }
    replaced = {
        at for region in rewrite.regions for at in _replaced(weave, rewrite, region, lost.news)
    }
    return Lost({*lost.positions, *along, *returning, *replaced}, lost.news)


def _replaced(weave: Weave, rewrite: Rewrite, region: Region, news: Container[int]) -> list[int]:
    """The old lines that go on in `news`, and so must return when those are taken back."""
    words = {word for j in region.news if j in news for word in words_in(rewrite.lines[j])}
    olds = [at for it in region.pieces if words and it.kind != "layout" for at in it.olds]
    parts = {at for at in olds if (own := words_in(weave.lines[at])) and words.issuperset(own)}
    closing = {at for at in olds if at - 1 in parts and not bare(weave.lines[at])}
    return [*parts, *closing]


def victims_of(tag: Tag) -> set[str]:
    """Whose work it would undo to flip this line."""
    if tag.live and (tag.layout or (tag.in_head and len(tag.flips) > 1)):
        return {OUTSIDER if tag.by_git else tag.actor}  # Who brought it, whoever first wrote it.
    return (
        {tag.owner, tag.actor or tag.owner, *tag.built_on}
        if tag.live and not tag.by_git
        else {tag.owner}
    )


def lost_by_victim(weave: Weave, lost: Lost) -> dict[str, list[int]]:
    """The positions of each victim's undone lines."""
    return by_victim(
        weave, {at for at in [*lost.positions, *lost.sources] if can_be_lost(weave.lines[at])}
    )


def by_victim(weave: Weave, positions: Iterable[int]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for at in sorted(positions):
        for victim in victims_of(weave.tags[at]):
            found.setdefault(victim, []).append(at)
    return found


def as_diff(weave: Weave, positions: list[int]) -> list[str]:
    """The change at these positions, each run headed by its line in the file as it is."""
    diff, previous, markers = [], -2, marker_count(weave.live_lines)
    for at in positions:
        line, rank = weave.lines[at], bisect_left(weave.live, at)
        if is_marker(line):
            return ["(the whole file, which is not compared by line)"]
        if rank > previous + 1:
            diff.append(f"@@ line {max(rank - markers, 0) + 1}")
        diff.append(("+" if weave.tags[at].live else "-") + line.decode().rstrip("\r\n"))
        previous = rank
    return diff


def _flipped(rewrite: Rewrite) -> Iterator[int]:
    yield from rewrite.revived.values()
    for piece in rewrite.pieces():
        yield from piece.olds


def _back_in_other_layout(
    weave: Weave, rewrite: Rewrite, region: Region, news: list[int], matters: Pick
) -> dict[int, int]:
    """New lines that someone had deleted, but for their layout, with their positions."""
    revived = set(rewrite.revived.values())
    deleted = [
        at
        for at in (region.positions if news else ())
        if (tag := weave.tags[at]).is_work and not (tag.live or tag.lost or at in revived)
        if matters(tag) and words_in(weave.lines[at])
    ]
    lines = [rewrite.lines[j] for j in news] if deleted else []
    wording, found = Wording(lines), dict[int, int]()
    for at in deleted[:MAX_SUCCESSORS]:
        span = wording.lines_with(weave.lines[at])
        if bare(b"".join(lines[span.start : span.stop])) == bare(weave.lines[at]):
            found |= dict.fromkeys(news[span.start : span.stop], at)
    return found


def _is_at_stake(tag: Tag, matters: Pick, is_return: bool) -> bool:
    """A committed line is safe from all but a return to what was there before it."""
    return (tag.is_work or is_return) and not tag.layout and not tag.lost and matters(tag)


def _replaces_all(weave: Weave, rewrite: Rewrite) -> bool:
    """No line stays and some have no successor, so the likeness of the others is chance."""
    pieces = [piece for piece in rewrite.pieces() if piece.kind in ("alike", "other")]
    gone = {at for piece in pieces for at in piece.olds}
    dropped = (at for piece in pieces if piece.kind == "other" for at in piece.olds)
    return any(can_be_lost(weave.lines[at]) for at in dropped) and all(
        at in gone for at in weave.live if can_be_lost(weave.lines[at])
    )
