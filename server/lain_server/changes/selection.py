"""Agents' changes as filters over a weave: commit them, take them out, or bring them back."""

from bisect import bisect_left
from collections.abc import Collection, Container, Iterator
from itertools import groupby

import msgspec

from lain_server.changes.diffs import Lines, indent_of
from lain_server.changes.lines import EXISTS, digest_in, is_marker, marker_count
from lain_server.changes.rewrites import exact_positions, positions_of
from lain_server.changes.weave import Pick, Tag, Weave, amended


class Dependency(msgspec.Struct, frozen=True):
    """One author's change rewrites, or sits inside, another's uncommitted lines."""

    author: str
    on: str
    line: int
    """In the file as it is."""


def head_plus(weave: Weave, authors: Container[str]) -> Pick:
    """HEAD with these authors' changes and no others."""
    is_covered = _covered_work(weave)

    def pick(tag: Tag) -> bool:
        if tag.is_pending:
            return tag.live if tag.owner in authors else tag.in_head
        if is_covered(tag):
            return tag.author in authors and tag.remover not in authors
        return tag.in_head

    return pick


def without(authors: Container[str], *, turn: int | None = None, since: float = 0) -> Pick:
    """The file without these authors' changes, or without those of one turn.

    Others' uncommitted lines that they removed after `since`, the last commit, come back.
    """

    def pick(tag: Tag) -> bool:
        if not tag.in_head and tag.author in authors and turn in (None, tag.added_turn):
            return tag.live and tag.by_git
        if tag.live or tag.owner not in authors or turn not in (None, tag.removed_turn):
            return tag.live
        was_own = turn is not None and tag.author in authors
        is_recent = tag.flips[-1:] > (since,) and not tag.committed
        return tag.in_head or (is_recent and (tag.covered or bool(tag.lost) or was_own))

    return pick


def recovered(weave: Weave, revisions: Container[int], others: Collection[str] = ()) -> Pick:
    """The file with what these revisions lost put back, and all else as it is.

    `others` are victims who did not ask, as when one rewound its own edit over a peer's. Their
    lines stay lost, unless they adjoin lines that come back and so may be needed by them.
    """
    stretches = groupby((tag for _, tag in weave.runs), lambda tag: tag.live and not tag.lost)
    owners = [{_loser(tag) for tag in run if tag.lost in revisions} for _, run in stretches]
    left_out = set(others)
    while needed := {it for each in owners if not each <= left_out for it in each & left_out}:
        left_out -= needed
    return lambda tag: tag.live != (tag.lost in revisions and _loser(tag) not in left_out)


def authors_of(weave: Weave) -> set[str]:
    """Who has a change in the file, be it only layout."""
    is_covered = _covered_work(weave)
    covered = [tag for _, tag in weave.runs if is_covered(tag)]
    owners = {tag.owner for _, tag in weave.runs if tag.is_pending and not tag.by_git}
    return owners | {name for tag in covered for name in (tag.author, tag.remover)}


def authors_in(weave: Weave, lines: Lines) -> set[str]:
    """Whose work another version, such as the staged one, would add to HEAD."""
    kept, is_covered = set(_placed(weave, lines).values()), _covered_work(weave)
    differing = kept.symmetric_difference(weave.positions(lambda tag: tag.in_head))
    tags = (weave.tags[at] for at in differing if not weave.lines[at].isspace())
    return {
        tag.owner if tag.is_work else tag.author for tag in tags if tag.is_work or is_covered(tag)
    }


def dependencies(weave: Weave) -> list[Dependency]:
    found: dict[tuple[str, str], int] = {}
    for author, on, position in _dependencies(weave):
        if author != on:
            found.setdefault((author, on), position)
    markers = marker_count(weave.live_lines)
    return [
        Dependency(author, on, max(bisect_left(weave.live, position) - markers, 0) + 1)
        for (author, on), position in found.items()
    ]


def on_head(weave: Weave, lines: Lines) -> Weave:
    """The weave once HEAD has these lines. Authors stay, so a soft reset gives work back."""
    positions = _placed(weave, lines)
    held = set(positions.values())
    changed: dict[int, Tag | None] = {}
    for at in held.symmetric_difference(weave.positions(lambda tag: tag.in_head)):
        # It either agreed with the last HEAD, or agrees with this one.
        changed[at] = amended(weave.tags[at], in_head=at in held, committed=True)
    inserted: dict[int, list[tuple[bytes, Tag]]] = {}
    position, never_here = 0, Tag(live=False, in_head=True, committed=True, by_git=True)
    for number, line in enumerate(lines):
        if number in positions:
            position = positions[number] + 1
        else:
            inserted.setdefault(position, []).append((line, never_here))
    return weave.edited(changed, inserted)


def _loser(tag: Tag) -> str:
    """Whose change the line's last flip undid."""
    return tag.remover if tag.live else tag.author


def _placed(weave: Weave, lines: Lines) -> dict[int, int]:
    """Where the lines of a commit are. Most commits hold all of the file, or whole changes."""
    authors = sorted(authors_of(weave))
    groups: list[Collection[str]] = [(), *([each] for each in authors), list(filter(None, authors))]
    guesses = [lambda tag: tag.live, *(head_plus(weave, group) for group in groups)]
    return exact_positions(weave, lines, guesses) or positions_of(weave, lines, weave.live)


def _covered_work(weave: Weave) -> Pick:
    """Lines that are still their author's to commit, though someone has since built over them."""
    tags = {tag for _, tag in weave.runs}
    standing = {tag.hunk for tag in tags if tag.live and tag.is_pending}
    rewrites = {tag.replaced_by for tag in tags if not tag.live and tag.is_pending} - {0}
    covered, found = {tag for tag in tags if tag.covered and not tag.in_head}, set[Tag]()
    while more := {
        tag
        for tag in covered - found
        if tag.hunk in rewrites or (tag.replaced_by and tag.replaced_by in standing)
    }:
        found |= more
        standing |= {tag.hunk for tag in more}
    return found.__contains__


def _dependencies(weave: Weave) -> Iterator[tuple[str, str, int]]:
    for at in weave.positions(_covered_work(weave)):
        yield weave.tags[at].remover, weave.tags[at].author, at
    replacing = {tag.replaced_by for _, tag in weave.runs if not tag.live and tag.in_head}
    enclosing: list[tuple[int, Tag]] = []
    whole_file = [
        tag.owner
        for line, tag in zip(weave.lines, weave.tags, strict=True)
        if digest_in(line) and tag.is_pending
    ]
    for at in weave.live:
        line, tag = weave.lines[at], weave.tags[at]
        if line.isspace():
            continue
        indent = -1 if line == EXISTS else 0 if is_marker(line) else indent_of(line)
        while enclosing and enclosing[-1][0] >= indent:
            enclosing.pop()
        if tag.is_pending and not tag.by_git:
            yield from ((tag.owner, owner, at) for owner in whole_file)
            parent = enclosing[-1][1] if enclosing else None
            if parent and parent.is_work and (not parent.hunk or parent.hunk not in replacing):
                yield tag.owner, parent.owner, at
        enclosing.append((indent, tag))
