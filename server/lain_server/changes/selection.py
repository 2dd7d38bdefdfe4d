"""Agents' changes as filters over a weave: commit them, take them out, or bring them back."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Container, Iterator
from itertools import combinations, groupby, takewhile

import msgspec

from lain_server.changes.diffs import Lines, indent_of
from lain_server.changes.likeness import bare
from lain_server.changes.lines import EXISTS, digest_in, is_marker, marker_count
from lain_server.changes.rewrites import exact_positions, positions_of
from lain_server.changes.weave import Pick, Tag, Weave, amended

_MAX_AUTHORS_COMBINED = 6
_NEARBY_LINES = 50
_DECORATOR = re.compile(rb"\s*(@[\w.]+\s*(\(.*)?|#\[.*)\s*\Z")

Work = Callable[[str, int], bool]
"""Whether what an author did in one of its turns is meant."""


class Dependency(msgspec.Struct, frozen=True):
    """One author's change rewrites, or sits inside, another's uncommitted lines."""

    author: str
    on: str
    line: int
    """In the file as it is."""
    turn: int
    """The one in which `on` wrote those lines."""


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


def without(work: Work, since: float) -> Pick:
    """The file as it would be had this work not been done.

    Uncommitted lines that it removed after `since`, the last commit, come back.
    """

    def pick(tag: Tag) -> bool:
        if not tag.in_head and work(tag.author, tag.added_turn):
            return tag.live and tag.by_git
        if tag.live or not work(tag.owner, tag.removed_turn):
            return tag.live
        return can_be_undone(tag, since)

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


def can_be_undone(tag: Tag, since: float) -> bool:
    """Whether its last flip is still a change. `since` is when the file was last committed."""
    if tag.live or tag.in_head:
        return tag.is_pending
    is_own = tag.author == tag.remover and tag.added_turn != tag.removed_turn
    is_recent = tag.flips[-1:] > (since,) and not tag.committed
    return is_recent and (tag.covered or bool(tag.lost) or is_own)


def before(revision: int) -> Pick:
    """The file with one revision taken back, as far as nobody has changed those lines since."""
    return lambda tag: tag.live != (tag.revision == revision)


def authors_of(weave: Weave) -> set[str]:
    """Who has a change in the file, be it only layout."""
    is_covered = _covered_work(weave)
    covered = [tag for _, tag in weave.runs if is_covered(tag)]
    owners = {tag.owner for _, tag in weave.runs if tag.is_pending and not tag.by_git}
    return owners | {name for tag in covered for name in (tag.author, tag.remover)}


def authors_in(weave: Weave, lines: Lines) -> set[str]:
    """Whose work another version, such as the staged one, would add to HEAD."""
    kept, is_covered = set(_placed(weave, lines).values()), _covered_work(weave)
    differing = kept.symmetric_difference(weave.positions(_is_in_head))
    tags = (weave.tags[at] for at in differing if not weave.lines[at].isspace())
    return {
        tag.owner if tag.is_work else tag.author for tag in tags if tag.is_work or is_covered(tag)
    }


def dependencies(weave: Weave) -> list[Dependency]:
    found: dict[tuple[str, str, int], int] = {}
    for author, on, position in _dependencies(weave):
        if author != on.author:
            found.setdefault((author, on.author, on.added_turn), position)
    markers = marker_count(weave.live_lines)
    return [
        Dependency(author, on, max(bisect_left(weave.live, position) - markers, 0) + 1, turn)
        for (author, on, turn), position in found.items()
    ]


def on_head(weave: Weave, lines: Lines) -> Weave:
    """The weave once HEAD has these lines. Authors stay, so a soft reset gives work back."""
    positions = _placed(weave, lines)
    held = set(positions.values())
    changed: dict[int, Tag | None] = {}
    for at in held.symmetric_difference(weave.positions(_is_in_head)):
        # It either agreed with the last HEAD, or agrees with this one.
        changed[at] = amended(weave.tags[at], in_head=at in held, committed=True)
    inserted: dict[int, list[tuple[bytes, Tag]]] = {}
    position = 0
    for number, line in enumerate(lines):
        if number in positions:
            position = positions[number] + 1
        else:
            inserted.setdefault(position, []).append((line, _unmet(weave, position, held, line)))
    weave = weave.edited(changed, inserted)
    is_work = _covered_work(weave)
    if all(is_work(tag) for _, tag in weave.runs if tag.covered):
        return weave
    return weave.retagged(lambda tag: amended(tag, covered=is_work(tag)) if tag.covered else tag)


def _loser(tag: Tag) -> str:
    """Whose change the line's last flip undid."""
    return tag.remover if tag.live else tag.author


def absorbed(weave: Weave, authors: Container[str]) -> Weave:
    """With their change counted as committed, if it makes no difference to HEAD's lines."""
    pick = head_plus(weave, authors)
    if weave.lines_at(weave.positions(pick)) != weave.lines_at(weave.positions(_is_in_head)):
        return weave
    return weave.retagged(
        lambda tag: (
            tag if pick(tag) == tag.in_head else amended(tag, in_head=pick(tag), committed=True)
        )
    )


def _is_in_head(tag: Tag) -> bool:
    return tag.in_head


def _unmet(weave: Weave, position: int, held: Container[int], line: bytes) -> Tag:
    """For a line of HEAD's that the file never had.

    If it is only another layout of one that an agent has removed, that agent has removed it too.
    """
    nearby = range(len(weave.tags))[position : position + _NEARBY_LINES]
    for at in takewhile(lambda at: at not in held, nearby):
        tag = weave.tags[at]
        if tag.in_head and tag.is_work and bare(weave.lines[at]) == bare(line):
            return tag
    return Tag(live=False, in_head=True, committed=True, by_git=True)


def _placed(weave: Weave, lines: Lines) -> dict[int, int]:
    """Where the lines of a commit are. Most commits hold all of the file, or whole changes."""
    authors = sorted(authors_of(weave))
    sizes = range(len(authors) + 1 if len(authors) <= _MAX_AUTHORS_COMBINED else 2)
    groups: list[Collection[str]] = [it for size in sizes for it in combinations(authors, size)]
    groups.append(list(filter(None, authors)))
    guesses = [lambda tag: tag.live, *(head_plus(weave, group) for group in groups)]
    return exact_positions(weave, lines, guesses) or positions_of(weave, lines, weave.live)


def _covered_work(weave: Weave) -> Pick:
    """Lines that are still their author's to commit, though someone has since built over them."""
    tags = {tag for _, tag in weave.runs}
    standing = {tag.hunk for tag in tags if tag.live and tag.is_pending}
    rewrites = {tag.replaced_by for tag in tags if not tag.live and tag.is_pending} - {0}
    covered, found = {tag for tag in tags if tag.covered and not tag.in_head}, set[Tag]()
    is_new = bool(covered) and not any(tag.in_head for tag in tags)
    while more := {
        tag
        for tag in covered - found
        if tag.hunk in rewrites
        or (tag.replaced_by and tag.replaced_by in standing)
        or (tag.carried and is_new)
    }:
        found |= more
        standing |= {tag.hunk for tag in more}
    return found.__contains__


def _dependencies(weave: Weave) -> Iterator[tuple[str, Tag, int]]:
    """Who depends on which line, and where."""
    for at in weave.positions(_covered_work(weave)):
        yield weave.tags[at].remover, weave.tags[at], at
    yield from _after_new_commas(weave)
    replacing = {tag.replaced_by for _, tag in weave.runs if not tag.live and tag.in_head}

    def is_new(tag: Tag) -> bool:
        return tag.is_work and (not tag.hunk or tag.hunk not in replacing)

    enclosing: list[tuple[int, Tag]] = []
    whole_file = [
        tag
        for line, tag in zip(weave.lines, weave.tags, strict=True)
        if tag.is_pending and tag.live and digest_in(line)
    ]
    decorators: list[int] = []
    for at in weave.live:
        line, tag = weave.lines[at], weave.tags[at]
        if line.isspace():
            decorators = []
            continue
        if _DECORATOR.match(line):
            decorators += [at] * tag.is_work
        elif decorators and indent_of(line) <= indent_of(weave.lines[decorators[-1]]):
            # Without the new definition, they would land on the next one.
            if is_new(tag):
                yield from ((weave.tags[it].owner, tag, it) for it in decorators)
            decorators = []
        indent = -1 if line == EXISTS else 0 if is_marker(line) else indent_of(line)
        while enclosing and enclosing[-1][0] >= indent:
            enclosing.pop()
        if tag.is_pending and not tag.by_git:
            yield from ((tag.owner, whole, at) for whole in whole_file)
            parent = enclosing[-1][1] if enclosing else None
            if parent and is_new(parent):
                yield tag.owner, parent, at
        enclosing.append((indent, tag))


def _after_new_commas(weave: Weave) -> Iterator[tuple[str, Tag, int]]:
    """Items added to a list need the comma that someone put after its last committed one."""
    ending, comma = b"", None
    for at in weave.positions(lambda tag: tag.live or tag.in_head):
        line, tag = weave.lines[at].strip(), weave.tags[at]
        if tag.in_head and line:
            ending, comma = b"" if tag.live else line + b",", None
        elif ending and line and not tag.by_git:
            if comma:
                yield tag.owner, comma, at
            elif line == ending:
                comma = tag
