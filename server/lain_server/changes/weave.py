"""Every line that a file has had, in order, each with who added it and who removed it.

The file as it is, HEAD, HEAD plus one agent's change, and what an agent believes are each a
filter over the same lines.
"""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, groupby
from operator import attrgetter

import msgspec

from lain_server.agents.relations import OUTSIDER
from lain_server.changes.lines import marker_count


class Tag(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """What is known of one line. It is stored by position, so add fields only at the end."""

    live: bool = True
    in_head: bool = False
    flips: tuple[float, ...] = ()
    """When it came, went, came back and so on."""
    saw_live: int = 0
    saw_gone: int = 0
    """One bit for each of the weave's viewers: how they last saw this line."""
    author: str = OUTSIDER
    remover: str = OUTSIDER
    actor: str = OUTSIDER
    """Who last brought it in or took it out."""
    added_turn: int = 0
    removed_turn: int = 0
    hunk: int = 0
    replaced_by: int = 0
    """The `hunk` of the lines that took its place."""
    committed: bool = False
    """HEAD has agreed with it since it last came or went."""
    by_git: bool = False
    """git made the last flip. The names above are kept for when git takes that back."""
    inferred: bool = False
    layout: bool = False
    """It is a committed line in another layout."""
    relaid: bool = False
    """It is gone only in that it goes on in another layout."""
    covered: bool = False
    """Someone else removed it on purpose while it was uncommitted."""
    lost: int = 0
    """The revision whose flip of it lost someone's work."""
    built_on: tuple[str, ...] = ()
    """The authors of the uncommitted lines that it was made from."""
    revision: int = 0
    """That of its last flip."""
    carried: bool = False
    """It came with a moved file, in which someone else had removed it already."""

    @property
    def is_pending(self) -> bool:
        """The file differs from HEAD here."""
        return self.live != self.in_head

    @property
    def is_work(self) -> bool:
        """Pending, and more than layout or what a merge left behind."""
        is_layout = self.layout if self.live else self.relaid
        return self.live != self.in_head and not is_layout and not self.by_git

    @property
    def owner(self) -> str:
        """Whose change its being there, or being gone, is."""
        return OUTSIDER if self.by_git else self.author if self.live else self.remover

    def was_live_at(self, time: float) -> bool:
        return bisect_right(self.flips, time) % 2 == 1


class Viewer(msgspec.Struct, frozen=True):
    """One agent's context. A new one after compaction has seen nothing."""

    agent_id: str
    context: int
    started_at: float

    @property
    def key(self) -> str:
        return f"{self.agent_id}/{self.context}"


Pick = Callable[[Tag], bool]
_is_live = attrgetter("live")


@dataclass(frozen=True)
class Weave:
    lines: list[bytes]
    tags: list[Tag]
    viewers: tuple[str, ...] = ()
    last_hunk: int = 0

    @cached_property
    def live(self) -> list[int]:
        """The positions of the lines that the file has now."""
        return list(compress(range(len(self.tags)), self._liveness))

    @cached_property
    def live_lines(self) -> list[bytes]:
        return list(compress(self.lines, self._liveness))

    @cached_property
    def runs(self) -> list[tuple[int, Tag]]:
        return [(len(list(run)), tag) for tag, run in groupby(self.tags)]

    @cached_property
    def _liveness(self) -> list[bool]:
        return list(map(_is_live, self.tags))

    def positions(self, pick: Pick) -> list[int]:
        found: list[int] = []
        start = 0
        for count, tag in self.runs:
            if pick(tag):
                found += range(start, start + count)
            start += count
        return found

    def lines_at(self, positions: Sequence[int]) -> list[bytes]:
        return list(map(self.lines.__getitem__, positions))

    def work_at(self, line: int) -> Tag | None:
        """The tag of a line of the file as it is, if that is someone's uncommitted work."""
        at = self.live[line - 1 + marker_count(self.live_lines) :][:1]
        return self.tags[at[0]] if at and self.tags[at[0]].is_work else None

    def bit_of(self, viewer: Viewer | None) -> int:
        """Zero for one who has seen nothing here."""
        return 1 << self.viewers.index(viewer.key) if viewer and viewer.key in self.viewers else 0

    def with_viewer(self, viewer: Viewer) -> "Weave":
        if viewer.key in self.viewers:
            return self
        weave = self.without_viewers(lambda key: key.startswith(f"{viewer.agent_id}/"))
        slot = (*weave.viewers, "").index("")
        viewers = (*weave.viewers[:slot], viewer.key, *weave.viewers[slot + 1 :])
        return replace(weave, viewers=viewers)

    def without_viewers(self, is_gone: Callable[[str], bool]) -> "Weave":
        viewers = tuple("" if key and is_gone(key) else key for key in self.viewers)
        if viewers == self.viewers:
            return self
        kept = sum(1 << slot for slot, key in enumerate(viewers) if key)
        weave = self.retagged(
            lambda tag: amended(tag, saw_live=tag.saw_live & kept, saw_gone=tag.saw_gone & kept)
        )
        return replace(weave, viewers=viewers)

    def belief(self, viewer: Viewer) -> Pick:
        """Which lines the viewer takes the file to have, wherever being wrong could lose work."""
        bit = self.bit_of(viewer)

        def believes(tag: Tag) -> bool:
            if tag.relaid:
                return False
            if (tag.saw_live | tag.saw_gone) & bit:
                return bool(tag.saw_live & bit)
            if tag.actor == viewer.agent_id and not tag.built_on:
                return tag.live
            return tag.in_head if tag.is_work else tag.was_live_at(viewer.started_at)

        return believes

    def retagged(self, retag: Callable[[Tag], Tag]) -> "Weave":
        tags: list[Tag] = []
        for count, tag in self.runs:
            tags += [retag(tag)] * count
        return replace(self, tags=tags)

    def edited(
        self, changed: Mapping[int, Tag | None], inserted: Mapping[int, Sequence[tuple[bytes, Tag]]]
    ) -> "Weave":
        """None drops a line for good. Insertions go before the position that they are under."""
        lines: list[bytes] = []
        tags: list[Tag] = []
        done = 0
        for at in sorted({*changed, *inserted}):
            lines += self.lines[done:at]
            tags += self.tags[done:at]
            done = at + (at in changed)
            tag = changed.get(at)
            for entry in [*inserted.get(at, ()), *([(self.lines[at], tag)] if tag else [])]:
                lines.append(entry[0])
                tags.append(entry[1])
        lines += self.lines[done:]
        tags += self.tags[done:]
        return replace(self, lines=lines, tags=tags)


amended = msgspec.structs.replace


def seen(tag: Tag, bit: int) -> Tag:
    """As it is after the viewer with this bit was shown its place."""
    sees, forgets = (tag.saw_live, tag.saw_gone) if tag.live else (tag.saw_gone, tag.saw_live)
    if sees & bit == bit:
        return tag
    if tag.live:
        return amended(tag, saw_live=sees | bit, saw_gone=forgets & ~bit)
    return amended(tag, saw_gone=sees | bit, saw_live=forgets & ~bit)


def committed_weave(lines: list[bytes]) -> Weave:
    return Weave(lines, [Tag(in_head=True, flips=(0,), committed=True)] * len(lines))
