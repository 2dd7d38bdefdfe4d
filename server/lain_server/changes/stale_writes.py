"""What a whole-file write undoes of the changes that its writer was never shown."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lain_server.changes.authorship import Lost
from lain_server.changes.diffs import distance, hunks_between
from lain_server.changes.likeness import bare, in_layout_of, is_version_of, words_in
from lain_server.changes.lines import can_be_lost
from lain_server.changes.losses import MAX_SUCCESSORS, back_anywhere
from lain_server.changes.rewrites import (
    Piece,
    Region,
    Rewrite,
    positions_by_source,
    positions_of,
    rewrite_of,
)
from lain_server.changes.weave import Tag, Viewer, Weave


class _Matching(NamedTuple):
    """Where a write's lines are in the weave, taking the writer's view first."""

    same: dict[int, int]
    relaid: list[tuple[int, int]]
    """Positions, each with a line that is another layout of it."""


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
    matching = _matched_by_view(path, weave, lines, viewer, unseen) if unseen else None
    rewrite = rewrite_of(path, weave, lines, viewer.agent_id, matching and matching.same)
    if not lines:
        deleted = {at for at in unseen if weave.tags[at].live and not weave.tags[at].by_git}
        return rewrite, Lost(deleted, is_whole=True)
    lost: set[int] = set()
    pairs: list[tuple[int, int]] = []
    relaid = {j: piece for piece in rewrite.pieces() if piece.kind == "layout" for j in piece.news}
    for region in rewrite.regions:
        for piece in region.pieces if matching else ():
            lost |= unseen.intersection(piece.olds if piece.kind != "layout" else ())
        back = (rewrite.revived[j] for j in region.news if j in rewrite.revived and j not in relaid)
        lost |= {at for at in back if _was_removed_unseen(weave, at, unseen, viewer)}
        pairs += _rewritten_deletions(weave, rewrite, region, unseen) if unseen else ()
    pairs = [(at, j) for at, j in pairs if j not in relaid]
    if matching:
        pairs += _back_in_place(weave, matching, relaid, unseen)
        lost |= _moved_back(weave, matching, relaid, unseen)
    if not pairs and all(_is_stray_bracket(weave, at) for at in lost):
        lost = set()
    if lost or pairs:  # It is from an old copy, and so is whatever else it brings back.
        deleted = set(weave.positions(lambda tag: _is_anothers_deletion(tag, viewer))) | unseen
    else:  # One that keeps a line which it was not shown knows the file from somewhere else.
        deleted = set() if any(_is_telling(weave, at) for at in unseen) else unseen
    pairs += back_anywhere(weave, rewrite, deleted - lost - {at for at, _ in pairs})
    return rewrite, Lost(lost, {line for _, line in pairs}, {at for at, _ in pairs})


def _matched_by_view(
    path: str, weave: Weave, lines: list[bytes], viewer: Viewer, unseen: set[int]
) -> _Matching | None:
    """None if the write keeps every change: the file lies on the shortest way from the view."""
    view = _view_of(weave, viewer)
    believed, now = weave.lines_at(view), weave.live_lines
    as_believed, sources = in_layout_of(path, believed, lines)
    if distance(believed, now) + distance(now, as_believed) <= distance(believed, as_believed):
        return None
    if _leaves_alone(path, weave, lines, unseen):
        return None
    positions = positions_of(weave, as_believed, view)
    return _Matching(*positions_by_source(weave, lines, sources, positions))


def _view_of(weave: Weave, viewer: Viewer) -> list[int]:
    """Each line once, though it may have had several layouts."""
    believes = weave.belief(viewer)
    layouts = {tag.hunk for _, tag in weave.runs if tag.layout and believes(tag)} - {0}

    def is_superseded(tag: Tag) -> bool:
        return not tag.live and tag.replaced_by in layouts and tag.replaced_by != tag.hunk

    return weave.positions(lambda tag: believes(tag) and not is_superseded(tag))


def _leaves_alone(path: str, weave: Weave, lines: list[bytes], unseen: set[int]) -> bool:
    """Whether the write moves nothing, and no line like an unseen one comes or goes."""
    now, (as_now, _) = weave.live_lines, in_layout_of(path, weave.live_lines, lines)
    hunks = hunks_between(now, as_now)
    removed = {bare(line) for it in hunks for line in now[it.old_start : it.old_end]}
    added = [line for it in hunks for line in as_now[it.new_start : it.new_end]]
    text = bare(b"".join(added))
    keys = {(key, weave.tags[at].live) for at in unseen if (key := bare(weave.lines[at]))}
    moves = any(key in text if key else not all(map(bare, added)) for key in removed)
    if moves or (removed and any((key, not is_live) in keys for key, is_live in keys)):
        return False  # Around a move, a diff may take any line for the one that went.
    return not any(key in (removed if is_live else text) for key, is_live in keys)


def _was_removed_unseen(weave: Weave, at: int, unseen: set[int], viewer: Viewer) -> bool:
    """The writer may have a line from somewhere that lain did not see, such as a backup."""
    tag = weave.tags[at]
    if at in unseen:
        return True
    is_news = not tag.saw_gone & weave.bit_of(viewer) and _is_anothers_deletion(tag, viewer)
    return is_news and bool(words_in(weave.lines[at])) and can_be_lost(weave.lines[at])


def _is_anothers_deletion(tag: Tag, viewer: Viewer) -> bool:
    is_recent = not tag.live and tag.flips[-1:] > (viewer.started_at,)
    return is_recent and tag.actor != viewer.agent_id and not (tag.by_git or tag.relaid or tag.lost)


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
    for at in gone[:MAX_SUCCESSORS]:
        for j in added[:MAX_SUCCESSORS]:
            is_old = j in rewrite.revived and not weave.tags[rewrite.revived[j]].relaid
            if not is_old and is_version_of(weave.lines[at], rewrite.lines[j]):
                yield at, j


def _back_in_place(
    weave: Weave, matching: _Matching, relaid: Mapping[int, Piece], unseen: set[int]
) -> Iterator[tuple[int, int]]:
    """Deleted lines that the write has where the view has them, in another layout."""
    for at, j in matching.relaid:
        is_deleted = at in unseen and not weave.tags[at].live
        if is_deleted and (j not in relaid or _is_displaced(weave, matching, relaid[j], at)):
            yield at, j


def _moved_back(
    weave: Weave, matching: _Matching, relaid: Mapping[int, Piece], unseen: set[int]
) -> set[int]:
    """Lines that someone moved, which only seem to stay because the write relays them."""
    places = {j: at for at, j in matching.relaid} | matching.same
    return {
        old
        for j, piece in relaid.items()
        if j in places and places[j] in unseen and _is_displaced(weave, matching, piece, places[j])
        for old in unseen.intersection(piece.olds)
    }


def _is_displaced(weave: Weave, matching: _Matching, piece: Piece, at: int) -> bool:
    """Whether a line that stays lies between the piece's old lines and their place in the view."""
    low, high = sorted([at, piece.olds[0] if piece.olds else at])
    kept = [*matching.same.values(), *(position for position, _ in matching.relaid)]
    return any(
        low < it < high and weave.tags[it].live and not weave.lines[it].isspace()
        for it in kept
        if it not in piece.olds
    )


def _is_stray_bracket(weave: Weave, at: int) -> bool:
    """It closes a wrapped call. Without the rest of that call, a diff has only mixed up two."""
    above, tag = weave.tags[at - 1], weave.tags[at]
    is_one_change = (above.live, above.flips[-1:]) == (tag.live, tag.flips[-1:])
    return is_one_change and not bare(weave.lines[at]) and bool(words_in(weave.lines[at - 1]))


def _is_telling(weave: Weave, at: int) -> bool:
    return weave.tags[at].live and bool(words_in(weave.lines[at]))
