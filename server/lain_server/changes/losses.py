"""Which of a write's flips undo work, judged by position as a three-way merge would."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator

from lain_server.agents.relations import OUTSIDER
from lain_server.changes.authorship import Lost
from lain_server.changes.diffs import distance
from lain_server.changes.likeness import bare, in_layout_of, is_version_of, lives_on, words_in
from lain_server.changes.lines import can_be_lost, digest_in, is_marker, marker_count
from lain_server.changes.rewrites import (
    Region,
    Rewrite,
    positions_by_source,
    positions_of,
    rewrite_of,
)
from lain_server.changes.weave import Pick, Tag, Viewer, Weave

_MAX_SUCCESSORS = 200


def unseen_positions(weave: Weave, viewer: Viewer) -> list[int]:
    """What a write from this viewer's copy could undo."""
    believes = weave.belief(viewer)
    positions = weave.positions(lambda tag: believes(tag) != tag.live)
    return [at for at in positions if can_be_lost(weave.lines[at])]


def lost_from_view(
    path: str, weave: Weave, lines: list[bytes], viewer: Viewer
) -> tuple[Rewrite, Lost]:
    """For a whole file that an agent wrote from what it had been shown."""
    unseen = set(unseen_positions(weave, viewer))
    matching = _matched_by_view(path, weave, lines, viewer) if unseen else None
    rewrite = rewrite_of(path, weave, lines, viewer.agent_id, matching[0] if matching else None)
    if not lines:
        deleted = {at for at in unseen if weave.tags[at].live and not weave.tags[at].by_git}
        return rewrite, Lost(deleted, is_whole=True)
    lost: set[int] = set()
    in_other_layout = matching[1] if matching else []
    pairs = [(at, j) for at, j in in_other_layout if at in unseen and not weave.tags[at].live]
    for region in rewrite.regions:
        relaid = {j for piece in region.pieces if piece.kind == "layout" for j in piece.news}
        for piece in region.pieces if matching else ():
            lost |= unseen.intersection(piece.olds if piece.kind != "layout" else ())
        for j in region.news:
            at = rewrite.revived.get(j)
            if (
                at is not None
                and j not in relaid
                and _was_removed_unseen(weave, at, unseen, viewer)
            ):
                lost.add(at)
        pairs += _rewritten_deletions(weave, rewrite, region, unseen) if unseen else ()
        pairs = [(at, j) for at, j in pairs if j not in relaid]
    return rewrite, Lost(lost, {line for _, line in pairs}, {at for at, _ in pairs})


def lost_without_view(weave: Weave, rewrite: Rewrite, matters: Pick, *, is_return: bool) -> Lost:
    """For a person or a script: a return to earlier content, or lines gone without a successor."""
    lost: set[int] = set()
    back: dict[int, int] = {}
    replaces_all = _replaces_all(weave, rewrite)
    for region in rewrite.regions:
        relaid = {j for piece in region.pieces if piece.kind == "layout" for j in piece.news}
        news = [j for j in region.news if j not in relaid]
        successors = [rewrite.lines[j] for j in news if j not in rewrite.revived][:_MAX_SUCCESSORS]
        for at in (rewrite.revived[j] for j in news if j in rewrite.revived):
            tag = weave.tags[at]
            if not tag.lost and matters(tag) and can_be_lost(weave.lines[at]):
                lost.add(at)
        back |= _back_in_other_layout(weave, rewrite, region, news, matters)
        for piece in region.pieces:
            if piece.kind == "layout" or (
                piece.kind != "other" and not (is_return or replaces_all)
            ):
                continue
            work = [at for at in piece.olds if _is_at_stake(weave.tags[at], matters, is_return)]
            gone = [
                line
                for line in weave.lines_at(work)
                if can_be_lost(line) and (words_in(line) or not successors)
                if is_return or replaces_all or not successors or not lives_on(line, successors)
            ]
            lost.update(work if gone else ())
    return Lost(lost, back.keys(), set(back.values()), is_whole=replaces_all or not rewrite.lines)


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
    return Lost({*lost.positions, *along, *returning}, lost.news)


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


def _was_removed_unseen(weave: Weave, at: int, unseen: set[int], viewer: Viewer) -> bool:
    """The writer may have a line from somewhere that lain did not see, such as a backup."""
    tag = weave.tags[at]
    if at in unseen:
        return True
    is_news = not tag.saw_gone & weave.bit_of(viewer) and tag.flips[-1:] > (viewer.started_at,)
    is_others = tag.actor != viewer.agent_id and not (tag.by_git or tag.relaid or tag.lost)
    return (
        is_news and is_others and bool(words_in(weave.lines[at])) and can_be_lost(weave.lines[at])
    )


def _rewritten_deletions(
    weave: Weave, rewrite: Rewrite, region: Region, unseen: set[int]
) -> Iterator[tuple[int, int]]:
    """A line that someone deleted, and a new line that is the writer's own version of it."""
    revived = set(rewrite.revived.values())
    gone = [at for at in region.positions if at in unseen and not weave.tags[at].live]
    gone = [at for at in gone if at not in revived and not weave.tags[at].replaced_by]
    goes_on = {
        j
        for piece in region.pieces
        if piece.kind == "layout" or (piece.kind == "alike" and piece.olds[0] not in unseen)
        for j in piece.news
    }
    added = [j for j in region.news if j not in goes_on and can_be_lost(rewrite.lines[j])]
    for at in gone[:_MAX_SUCCESSORS]:
        for j in added[:_MAX_SUCCESSORS]:
            is_old = j in rewrite.revived and not weave.tags[rewrite.revived[j]].relaid
            if not is_old and is_version_of(weave.lines[at], rewrite.lines[j]):
                yield at, j


def _back_in_other_layout(
    weave: Weave, rewrite: Rewrite, region: Region, news: list[int], matters: Pick
) -> dict[int, int]:
    """New lines that someone had deleted, but for their quotes or spaces, with their positions."""
    deleted = {
        bare(weave.lines[at]): at
        for at in (region.positions if news else ())
        if (tag := weave.tags[at]).is_work and not (tag.live or tag.lost) and matters(tag)
    }
    fresh = (j for j in news if j not in rewrite.revived and words_in(rewrite.lines[j]))
    found = {j: deleted.get(bare(rewrite.lines[j])) for j in fresh} if deleted else {}
    revived = set(rewrite.revived.values())
    return {j: at for j, at in found.items() if at is not None and at not in revived}


def _matched_by_view(
    path: str, weave: Weave, lines: list[bytes], viewer: Viewer
) -> tuple[dict[int, int], list[tuple[int, int]]] | None:
    """The positions of the lines, taking the view first, and of those that differ in layout.

    None if the write keeps every change: the file lies on the shortest way from the view to it.
    """
    view = weave.positions(weave.belief(viewer))
    believed, now = weave.lines_at(view), weave.live_lines
    as_believed, sources = in_layout_of(path, believed, lines)
    if distance(believed, now) + distance(now, as_believed) <= distance(believed, as_believed):
        return None
    return positions_by_source(weave, lines, sources, positions_of(weave, as_believed, view))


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
