"""Write a new version into the weave, and decide whose each changed line is."""

from bisect import bisect_left
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property, reduce
from itertools import groupby
from operator import and_, or_
from typing import Literal

import msgspec

from lain_server.agents.relations import OUTSIDER
from lain_server.changes.likeness import words_in
from lain_server.changes.rewrites import Piece, Region, Rewrite
from lain_server.changes.weave import Pick, Tag, Viewer, Weave, amended, seen

_MAX_FLIPS = 8


class Hand(msgspec.Struct, frozen=True):
    """Who made one revision, and how."""

    author: str = OUTSIDER
    at: float = 0
    kind: Literal["typed", "script", "git", "restore", "undo", "redo"] = "script"
    viewer: Viewer | None = None
    """Who knows of this revision without having to be shown it."""
    turn: int = 0
    inferred: bool = False
    follows_head: bool = False
    """git moved HEAD meanwhile, so whatever now agrees with HEAD is git's doing."""
    revision: int = 0

    @property
    def is_lains(self) -> bool:
        """It only brings lines back or takes them out again, so it makes none its own."""
        return self.kind in ("restore", "undo", "redo")


class Lost(msgspec.Struct, frozen=True):
    """The flips of one revision that undo someone's work."""

    positions: Collection[int] = frozenset()
    news: Collection[int] = frozenset()
    """New lines that bring back a deleted one in another form."""
    sources: Collection[int] = frozenset()
    """Those deleted lines."""
    is_whole: bool = False
    """Nothing of the file stayed, so the way back is the file as it was."""

    def __bool__(self) -> bool:
        return bool(self.positions or self.news)


def revised(weave: Weave, rewrite: Rewrite, hand: Hand, lost: Lost) -> Weave:
    return _Revising(
        weave.with_viewer(hand.viewer) if hand.viewer else weave, rewrite, hand, lost
    ).run()


def taken_back(weave: Weave, pick: Pick, hand: Hand) -> Weave:
    """For an undo, or the way back from one. Lines come and go, and keep their authors."""
    layouts = {tag.hunk for _, tag in weave.runs if tag.layout and pick(tag)}

    def retag(old: Tag) -> Tag:
        if pick(old) == old.live:
            return old
        tag = amended(
            old,
            live=not old.live,
            flips=_with_flip(old, hand.at),
            actor=hand.author,
            revision=hand.revision,
            lost=0,
            committed=False,
            relaid=False,
            covered=False,
        )
        if tag.live:
            return tag
        if hand.kind == "undo":  # As though it had never been written.
            return amended(tag, remover=old.author, removed_turn=old.added_turn, replaced_by=0)
        is_covered = old.is_work and old.author != old.remover
        return amended(tag, covered=is_covered, relaid=old.replaced_by in layouts)

    return weave.retagged(retag)


def _without_echoes(weave: Weave) -> Weave:
    """A layout that has come round to the committed one again is no change."""
    gone = weave.positions(lambda tag: tag.relaid and tag.is_pending and not tag.by_git)
    if not gone:
        return weave
    shown = weave.positions(lambda tag: tag.live or tag.in_head)
    changed: dict[int, Tag | None] = {}
    for _, run in groupby(gone, lambda at: weave.tags[at].replaced_by):
        olds = list(run)
        start = bisect_left(shown, olds[0])
        news = shown[start + len(olds) : start + 2 * len(olds)]
        is_layout = all(weave.tags[at].layout and not weave.tags[at].in_head for at in news)
        is_adjacent = shown[start : start + len(olds)] == olds
        if is_layout and is_adjacent and weave.lines_at(olds) == weave.lines_at(news):
            changed |= dict.fromkeys(olds)
            changed |= {at: amended(weave.tags[at], in_head=True, committed=True) for at in news}
    return weave.edited(changed, {}) if changed else weave


def _with_layouts_joined(weave: Weave) -> Weave:
    """A committed line and its new layout are one change, whoever has since had a hand in it.

    Otherwise one agent's commit would drop the line, and another's would add it.
    """
    relaid = {tag for _, tag in weave.runs if tag.relaid and tag.is_pending and not tag.by_git}
    if not relaid:
        return weave
    hunks = {tag.replaced_by for tag in relaid} - {0}
    places = weave.positions(lambda tag: tag.hunk in hunks and not (tag.relaid or tag.in_head))
    heirs = {weave.tags[at] for at in places if words_in(weave.lines[at])}
    latest = {
        tag.hunk: tag for tag in sorted(heirs, key=lambda it: (it.live, it.revision, it.owner))
    }
    joined = {
        tag: amended(
            tag,
            remover=heir.owner,
            removed_turn=heir.added_turn if heir.live else heir.removed_turn,
        )
        for tag in relaid
        if (heir := latest.get(tag.replaced_by)) and not heir.by_git and heir.owner != tag.remover
    }
    return weave.retagged(lambda tag: joined.get(tag, tag)) if joined else weave


def _with_flip(tag: Tag, at: float) -> tuple[float, ...]:
    flips = (*tag.flips, at)
    return flips[:1] + flips[3:] if len(flips) > _MAX_FLIPS else flips


class _Revising:
    def __init__(self, weave: Weave, rewrite: Rewrite, hand: Hand, lost: Lost) -> None:
        self._weave, self._rewrite, self._hand, self._lost = weave, rewrite, hand, lost
        self._bit, self._last_hunk = weave.bit_of(hand.viewer), weave.last_hunk
        self._actor = hand.author if hand.viewer or hand.is_lains else OUTSIDER
        self._changed: dict[int, Tag | None] = {}
        self._fresh: dict[int, Tag] = {}
        self._taken_over: set[int] = set()

    def run(self) -> Weave:
        inserted: dict[int, list[tuple[bytes, Tag]]] = {}
        for position in self._rewrite.revived.values():
            self._changed[position] = self._flipped(position)
        for region in self._rewrite.regions:
            for piece in region.pieces:
                if piece.kind == "layout" and self._is_stashed_move(piece):
                    self._replace(Piece("other", piece.olds, []))
                elif piece.kind == "layout":
                    self._relay(piece, region)
                elif piece.kind == "moved" and piece.olds[0] not in self._lost.positions:
                    self._move(piece)
                else:
                    self._replace(piece)
            for line, position in self._places(region):
                entry = self._rewrite.lines[line], self._fresh[line]
                inserted.setdefault(position, []).append(entry)
        weave = replace(self._weave.edited(self._changed, inserted), last_hunk=self._last_hunk)
        weave = weave.retagged(self._take_over) if self._taken_over else weave
        return weave if self._hand.kind == "git" else _with_layouts_joined(_without_echoes(weave))

    def _is_stashed_move(self, piece: Piece) -> bool:
        """git swaps a moved line with HEAD's, and they must not become one line by that."""
        back = list(map(self._rewrite.revived.get, piece.news))
        if self._hand.kind != "git" or None in back:
            return False
        tags = (self._weave.tags[at] for at in [*piece.olds, *back] if at is not None)
        return any(not (tag.layout or tag.in_head or tag.committed) for tag in tags)

    def _replace(self, piece: Piece) -> None:
        lines, tags, hand = self._weave.lines, self._weave.tags, self._hand
        olds = {at: tags[at] for at in piece.olds if at not in self._lost.positions}
        pending = [tag for tag in olds.values() if tag.is_pending and not tag.by_git]
        if hand.kind != "git":
            # Someone else's layout is not worth waiting for, so it becomes this author's.
            self._taken_over |= {tag.hunk for tag in pending if tag.layout}
        own = (tag.hunk for tag in pending if tag.author == hand.author or tag.layout)
        hunk = next(own, 0) or (self._next_hunk() if piece.news else 0)
        for at in piece.olds:
            tag = self._flipped(at, is_rewritten=bool(piece.news))
            # Blank lines that make way for one's own lines are still needed without those.
            is_replaced = at in olds and (piece.news or (tag.covered and lines[at].isspace()))
            self._changed[at] = amended(tag, replaced_by=hunk) if is_replaced and hunk else tag
        fresh = self._new_tag(hunk)
        if piece.kind == "alike":
            fresh = self._built_on(fresh, olds.values())
        for line in piece.news:
            is_lost = line in self._lost.news
            self._fresh[line] = amended(fresh, lost=self._hand.revision) if is_lost else fresh

    def _built_on(self, fresh: Tag, olds: Collection[Tag]) -> Tag:
        """To rewrite a line unseen is not to have seen it."""
        hand = self._hand
        authors = [each for old in olds if old.is_work for each in (*old.built_on, old.author)]
        fresh = amended(fresh, built_on=tuple(sorted(set(authors) - {hand.author})))
        if hand.viewer and not all(map(self._weave.belief(hand.viewer), olds)):
            return amended(fresh, saw_live=0, saw_gone=self._bit)
        return fresh

    def _move(self, piece: Piece) -> None:
        old, hand = self._weave.tags[piece.olds[0]], self._hand
        self._changed[piece.olds[0]] = amended(self._flipped(piece.olds[0]), covered=False)
        knows = hand.viewer and self._weave.belief(hand.viewer)(old)
        self._fresh[piece.news[0]] = amended(
            old,
            flips=(hand.at,),
            actor=self._actor if knows else OUTSIDER,
            saw_live=self._bit if knows else 0,
            saw_gone=0,
            lost=0,
            revision=hand.revision,
        )

    def _relay(self, piece: Piece, region: Region) -> None:
        """Uncommitted lines keep their author. Committed ones become this hand's layout."""
        revived, olds = self._rewrite.revived, {at: self._weave.tags[at] for at in piece.olds}
        returning = [revived[line] for line in piece.news if line in revived]
        is_all_back = len(returning) == len(piece.news)
        pending = [
            tag
            for tag in olds.values()
            if tag.is_pending and not is_all_back and (tag.is_work or not returning)
        ]
        if not olds and self._hand.kind == "script":
            pending = self._work_beside(region)
        if pending:
            tag = max(pending, key=lambda each: (not each.layout, each.flips[-1:]))
        else:
            tag = amended(self._new_tag(self._next_hunk()), layout=True)
            if newest := max(olds.values(), key=lambda each: each.flips[-1:], default=None):
                tag = amended(tag, flips=newest.flips, actor=newest.actor)
        views = {
            "saw_live": reduce(and_, (old.saw_live for old in olds.values()), -1 if olds else 0),
            "saw_gone": reduce(or_, (old.saw_gone for old in olds.values()), 0),
        }
        # A deleted line that came back is a loss in any layout.
        is_lost = self._hand.kind != "git" and all(old.lost for old in olds.values())
        first = next(iter(olds.values()), None)
        loss = {"lost": first.lost, "remover": first.remover} if first and is_lost else {}
        for at, old in olds.items():
            if pending and old.is_pending and old.author == tag.author:
                self._changed[at] = None
                continue
            heir = self._weave.tags[returning[0]] if returning and old.in_head else tag
            gone = amended(self._flipped(at), relaid=True, replaced_by=heir.hunk, actor=old.actor)
            if not old.saw_live & self._bit:  # To run a formatter is not to see the lines.
                gone = amended(gone, saw_gone=old.saw_gone)
            self._changed[at] = amended(gone, remover=tag.author) if pending else gone
        for at in returning if olds else ():
            back = amended(self._flipped(at), **views, **loss)
            self._changed[at] = (
                back
                if self._hand.kind == "git"
                else amended(back, flips=tag.flips, actor=tag.actor)
            )
        self._fresh |= dict.fromkeys(
            piece.news, amended(tag, revision=self._hand.revision, **views, **loss)
        )

    def _work_beside(self, region: Region) -> list[Tag]:
        """The blank lines that a formatter puts around a new function belong with it."""
        tags, positions = self._weave.tags, region.positions
        beside = tags[max(positions.start - 1, 0) : positions.start] + tags[positions.stop :][:1]
        return [tag for tag in beside if tag.live and tag.is_work]

    def _new_tag(self, hunk: int) -> Tag:
        hand = self._hand
        if hand.kind == "git":
            return Tag(flips=(hand.at,), hunk=hunk, by_git=True, revision=hand.revision)
        return Tag(
            flips=(hand.at,),
            saw_live=self._bit,
            author=hand.author,
            actor=self._actor,
            added_turn=hand.turn,
            hunk=hunk,
            inferred=hand.inferred,
            revision=hand.revision,
        )

    def _flipped(self, position: int, *, is_rewritten: bool = False) -> Tag:
        old, hand = self._weave.tags[position], self._hand
        lost = self._hand.revision if position in self._lost.positions else 0
        flips = _with_flip(old, hand.at)
        tag = amended(
            old,
            live=not old.live,
            flips=flips,
            lost=lost,
            revision=hand.revision,
            committed=False,
            relaid=False,
            covered=False,
        )
        is_gits = hand.kind == "git" or (hand.follows_head and not tag.is_pending and not lost)
        is_put_back = old.by_git and tag.is_pending != old.committed  # As a stash is, or a pull.
        if is_gits or (is_put_back and hand.kind != "typed" and not lost):
            goes_back = old.by_git and bool(old.flips)
            tag = amended(tag, by_git=not goes_back, flips=old.flips[:-1] if goes_back else flips)
            tag = amended(tag, committed=old.committed and not tag.is_pending)
            # An agent knows where its own stash or switch leaves its own work.
            is_own = hand.viewer and hand.viewer.agent_id in (old.author, old.remover)
            return seen(tag, self._bit) if is_own else tag
        tag = amended(tag, by_git=False, actor=self._actor)
        is_put_right = old.lost and not (old.committed or lost or is_rewritten)
        if is_put_right and not tag.live and not hand.is_lains:  # Or is it a new deletion?
            is_whole = not old.replaced_by or old.replaced_by in self._returning_hunks
            is_put_right = is_whole and hand.author in (OUTSIDER, old.actor, old.remover)
        if is_put_right and (hand.kind != "typed" or old.actor == hand.author):
            return seen(amended(tag, actor=tag.owner), self._bit)
        if not tag.live:
            covered = old.is_work and old.author != hand.author and not lost and not hand.is_lains
            tag = amended(tag, remover=hand.author, removed_turn=hand.turn, covered=covered)
            tag = amended(tag, replaced_by=0, inferred=hand.inferred)
        elif self._adopts(old):
            tag = amended(tag, author=hand.author, added_turn=hand.turn, inferred=hand.inferred)
            tag = amended(tag, layout=False)
        return seen(tag, self._bit)

    @cached_property
    def _returning_hunks(self) -> set[int]:
        tags = self._weave.tags
        there = {tag.hunk for _, tag in self._weave.runs if tag.live}
        return there | {tags[at].hunk for at in self._rewrite.revived.values()}

    def _adopts(self, gone: Tag) -> bool:
        """Whether to write a line again makes it one's own, or only brings it back."""
        hand = self._hand
        if gone.committed and not gone.in_head:
            return True
        if hand.author == OUTSIDER or hand.is_lains:
            return False
        return not gone.flips or not (gone.by_git or gone.in_head or gone.actor == hand.author)

    def _take_over(self, tag: Tag) -> Tag:
        if tag.layout and tag.hunk in self._taken_over:
            return amended(tag, author=self._hand.author, added_turn=self._hand.turn)
        if tag.relaid and tag.replaced_by in self._taken_over:
            gone = amended(tag, remover=self._hand.author, removed_turn=self._hand.turn)
            return seen(amended(gone, relaid=False, actor=self._actor), self._bit)
        return tag

    def _places(self, region: Region) -> list[tuple[int, int]]:
        """Each new line goes just after those that it replaces, as far as order allows."""
        revived = self._rewrite.revived
        wishes = {
            line: piece.olds[-1] + 1
            for piece in region.pieces
            if piece.olds and piece.kind != "moved"
            for line in piece.news
        }
        limits = [
            region.positions.stop,
            *(revived[j] for j in reversed(region.news) if j in revived),
        ]
        places, position = [], region.positions.start
        for line in region.news:
            if line in revived:
                position = limits.pop() + 1
            else:
                position = min(max(position, wishes.get(line, 0)), limits[-1])
                places.append((line, position))
        return places

    def _next_hunk(self) -> int:
        self._last_hunk += 1
        return self._last_hunk
