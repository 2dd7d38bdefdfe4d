"""Some authors' uncommitted change to one file: what diff, commit and run are made of. Pure."""

import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from lain_server.changes.contents import Content
from lain_server.changes.diffs import hunks_between
from lain_server.changes.lines import content_of, is_marker, lines_of, marker_count
from lain_server.changes.selection import Dependency, authors_of, dependencies, head_plus, on_head
from lain_server.changes.weave import Pick, Weave, amended
from lain_server.repo.locations import Location

_HEADING = re.compile(rb"#{1,6} |([-=~^])\1{2,}\s*$")
Load = Callable[[str], bytes | None]
_UNDONE = -1
"""No revision's number, so it marks lines while the weave changes around them."""


@dataclass(frozen=True)
class Share:
    place: Location
    weave: Weave
    pick: Pick
    """The lines of HEAD plus this change."""
    load: Load

    @cached_property
    def before(self) -> Content:
        """The file as HEAD has it, in the form of a checkout."""
        return self._content(self.weave.positions(lambda tag: tag.in_head))

    @cached_property
    def after(self) -> Content:
        """HEAD plus this change."""
        return self._content(self._positions)

    @cached_property
    def now(self) -> Content:
        """The file with everyone's changes."""
        return self._content(self.weave.live)

    @property
    def lines(self) -> list[bytes]:
        """Those of `after`."""
        return self.weave.lines_at(self._positions)

    @property
    def is_empty(self) -> bool:
        return all(self.pick(tag) == tag.in_head for _, tag in self.weave.runs)

    @property
    def added(self) -> int:
        return self._text_lines(lambda tag: self.pick(tag) and not tag.in_head)

    @property
    def removed(self) -> int:
        return self._text_lines(lambda tag: tag.in_head and not self.pick(tag))

    @property
    def is_inferred(self) -> bool:
        """Some of it was found after a command that did not name the file."""
        return any(tag.inferred and self.pick(tag) != tag.in_head for _, tag in self.weave.runs)

    def needs(self, authors: frozenset[str]) -> list[Dependency]:
        """Others' uncommitted lines that those of `authors` rewrite, or sit inside."""
        found = [] if authors_of(self.weave) <= authors else dependencies(self.weave)
        return [it for it in found if it.author in authors and it.on not in authors]

    def under_new_headings(self, authors: frozenset[str]) -> dict[str, int]:
        """In prose: whose uncommitted headings its lines are under, and a line for each."""
        weave, found, heading = self.weave, dict[str, int](), None
        is_prose = self.place.path.lower().endswith((".md", ".rst", ".markdown"))
        for rank, at in enumerate(weave.live if is_prose else (), 1):
            line, tag = weave.lines[at], weave.tags[at]
            if _HEADING.match(line):
                heading = tag if tag.is_work and tag.owner not in authors else None
            elif heading and tag.is_work and tag.owner in authors and line.strip():
                found.setdefault(heading.owner, rank - marker_count(weave.live_lines))
        return found

    def adds_line(self, number: int) -> bool:
        """`number` counts in `after`."""
        lines = self._positions[marker_count(self.weave.lines_at(self._positions[:3])) :]
        return 0 < number <= len(lines) and not self.weave.tags[lines[number - 1]].in_head

    def line_in_checkout(self, number: int) -> int:
        """Where a line of `after` is among everyone's changes."""
        at = number - 1 + marker_count(self.weave.lines_at(self._positions[:3]))
        if not 0 <= at < len(self._positions):
            return number
        rank = bisect_left(self.weave.live, self._positions[at])
        return max(rank - marker_count(self.weave.live_lines), 0) + 1

    def onto(self, other: Content, authors: frozenset[str]) -> Content:
        """Their change made to another version than HEAD's, such as the staged one."""
        weave = on_head(self.weave, lines_of(self.place.path, other))
        return Share(self.place, weave, head_plus(weave, authors), self.load).after

    def taken_out_of(self, other: Content) -> Content:
        """For an undo: another version, such as the staged one, without the lines that go."""
        marked = self.weave.retagged(
            lambda tag: tag if self.pick(tag) == tag.live else amended(tag, revision=_UNDONE)
        )
        weave = on_head(marked, lines_of(self.place.path, other))
        kept = weave.positions(lambda tag: not tag.live if tag.revision == _UNDONE else tag.in_head)
        return content_of(self.place.path, weave.lines_at(kept), self.load)

    def with_fixes(self, fixed: Content) -> tuple[Content, bool]:
        """The checkout's file with what a git hook made of `after`, and whether that is all.

        A fix to lines that someone else has since changed is left out.
        """
        weave, positions, lines = self.weave, self._positions, lines_of(self.place.path, fixed)
        olds, is_whole = self.lines, True
        dropped: set[int] = set()
        inserted: dict[int, list[bytes]] = {}
        for old, new in _replacements(olds, lines):
            replaced = [positions[at] for at in old]
            if not all(weave.tags[at].live for at in replaced) or (not olds and weave.live):
                is_whole = False
                continue
            dropped.update(replaced)
            place = replaced[0] if old else positions[old.start - 1] + 1 if old.start else 0
            inserted.setdefault(place, []).extend(lines[at] for at in new)
        kept = set(weave.live) - dropped
        result = [
            line
            for at in range(len(weave.lines) + 1)
            for line in [*inserted.get(at, ()), *(weave.lines[at : at + 1] if at in kept else ())]
        ]
        return content_of(self.place.path, result, self.load), is_whole

    @cached_property
    def _positions(self) -> list[int]:
        return self.weave.positions(self.pick)

    def _content(self, positions: list[int]) -> Content:
        return content_of(self.place.path, self.weave.lines_at(positions), self.load)

    def _text_lines(self, pick: Pick) -> int:
        return sum(not is_marker(line) for line in self.weave.lines_at(self.weave.positions(pick)))


def _replacements(old: list[bytes], new: list[bytes]) -> list[tuple[range, range]]:
    """Line by line where the counts agree, so that others' lines in between keep their places."""
    found = []
    for hunk in hunks_between(old, new):
        olds, news = range(hunk.old_start, hunk.old_end), range(hunk.new_start, hunk.new_end)
        if len(olds) == len(news):
            found += [(olds[at : at + 1], news[at : at + 1]) for at in range(len(olds))]
        else:
            found.append((olds, news))
    return found
