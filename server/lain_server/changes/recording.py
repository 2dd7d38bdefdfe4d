"""Record one step in a file's weave, and find what it lost."""

from collections.abc import Callable, Collection, Container, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from lain_server.agents.relations import OUTSIDER
from lain_server.changes import losses, stale_writes, views
from lain_server.changes.attribution import Step
from lain_server.changes.authorship import Hand, Lost, revised, taken_back
from lain_server.changes.lines import is_whole_file, lines_of
from lain_server.changes.rewrites import (
    Rewrite,
    exact_positions,
    positions_from_reordered,
    rewrite_of,
)
from lain_server.changes.selection import before
from lain_server.changes.weave import Pick, Tag, Weave, amended

Keeper = Literal["stash", "commit"]


@dataclass(frozen=True, slots=True)
class Circumstances:
    """What the weave does not say about one step."""

    path: str
    revision: int
    live_agents: Container[str]
    own_ids: Mapping[str, Collection[str]]
    """For each agent with an open call, the authors whose work is its own."""
    returns_to: float | None = None
    """When the file last had this very content, if it ever had."""
    head_moved: bool = False
    moved_by_git: bool = False
    """Not only by commits, so that git itself may have changed the file."""
    keeper: Callable[[Weave, Collection[int]], Keeper | None] = lambda *_: None
    """What has the change at these positions."""


@dataclass(frozen=True, slots=True)
class Recorded:
    weave: Weave
    step: Step
    """As it turned out: an agent's script may have been git's doing after all."""
    lost: dict[str, list[str]] = field(default_factory=dict)
    """For each victim, the undone change as a diff."""
    stashed: set[str] = field(default_factory=set)
    """Whose uncommitted work git took out of the file, and keeps."""
    is_layout: bool = False


def recorded(weave: Weave, step: Step, known: Circumstances) -> Recorded:
    lines, write, viewer = lines_of(known.path, step.content), step.write, step.hand.viewer
    stashed: set[str] = set()
    pick = write.pick if write and write.how in ("undo", "redo") else None
    if pick and exact_positions(weave, lines, [pick]) is not None:
        return Recorded(taken_back(weave, pick, amended(step.hand, revision=known.revision)), step)
    if write and viewer and write.quoted:
        spans = [span for text in write.quoted for span in views.spans_quoted(weave, text)]
        told = views.shown(weave, viewer, spans)
        weave = told if told is not weave and _has_news(weave, step) else weave
    is_from_view = (
        write is not None and viewer is not None and write.how in ("replace", "edit cell")
    )
    if viewer and is_from_view:
        rewrite, lost = stale_writes.lost_from_view(known.path, weave, lines, viewer)
        if not lost and _is_head(weave, lines):
            rewrite = _rewrite(weave, lines, step, known)
    else:
        rewrite, lost = _rewrite(weave, lines, step, known), Lost()
    if step.kind == "aftermath" and _lost(weave, rewrite, _by_nobody(step), known):
        step = _by_nobody(step)
    if step.kind != "named":
        work = _lost_work(weave, rewrite, known)
        if work and (keeper := known.keeper(weave, work)):
            stashed = {weave.tags[at].owner for at in work} if keeper == "stash" else set()
            step = _by_git(step)
        elif not (lost := _lost(weave, rewrite, step, known)) and _is_gits(step, known):
            step = _by_git(step)
        elif known.moved_by_git:
            step = replace(step, hand=amended(step.hand, follows_head=True))
    elif write and write.how not in ("edit", "move", "undo", "redo") and not is_from_view:
        lost = _lost(weave, rewrite, step, known)
    by_victim = losses.lost_by_victim(weave, lost)
    after = revised(
        weave,
        rewrite,
        amended(step.hand, revision=known.revision),
        losses.completed(weave, rewrite, lost),
    )
    if write and viewer and write.how == "replace" and write.result:
        after = views.shown_whole(after, viewer)
    if step.hand.follows_head and not by_victim and not _has_flips_by(after, step.hand):
        step = _by_git(step)
    return Recorded(
        after,
        step,
        {victim: losses.as_diff(weave, positions) for victim, positions in by_victim.items()},
        stashed,
        all(piece.kind == "layout" for piece in rewrite.pieces()) and not _only_revives(rewrite),
    )


def _rewrite(weave: Weave, lines: list[bytes], step: Step, known: Circumstances) -> Rewrite:
    guesses: list[Pick] = [step.write.pick] if step.write and step.write.pick else []
    guesses.append(lambda tag: tag.in_head)
    if step.hand.kind != "typed":  # As a popped stash or an editor's undo leaves the file.
        latest = max((tag.revision for _, tag in weave.runs), default=0)
        latest_by_git = max((tag.revision for _, tag in weave.runs if tag.by_git), default=0)
        guesses += map(before, {latest, latest_by_git} - {0})
        if (then := known.returns_to) is not None:
            guesses.append(lambda tag: tag.was_live_at(then))
    positions = exact_positions(weave, lines, guesses)
    if positions is None and step.hand.kind != "typed":
        positions = positions_from_reordered(weave, lines, guesses)
    return rewrite_of(known.path, weave, lines, step.hand.author, positions)


def _lost(weave: Weave, rewrite: Rewrite, step: Step, known: Circumstances) -> Lost:
    """What the step undid of anyone else's, by the rule for writers with no view."""
    how, viewer = step.write.how if step.write else None, step.hand.viewer
    own = known.own_ids.get(step.call.agent_id, ()) if step.call else {OUTSIDER}
    believes = weave.belief(viewer) if viewer and how == "in place" else None
    if believes and any(map(is_whole_file, weave.live_lines[:3])):
        return Lost()

    def matters(tag: Tag) -> bool:
        if tag.by_git or _left_by_head(tag, known):
            return False
        victims = losses.victims_of(tag).difference(own)
        if believes and believes(tag) == tag.live:
            return False
        return bool(victims) if tag.is_work else any(it in known.live_agents for it in victims)

    is_return = known.returns_to is not None or how == "restore"
    return losses.lost_without_view(weave, rewrite, matters, is_return=is_return)


def _lost_work(weave: Weave, rewrite: Rewrite, known: Circumstances) -> Collection[int]:
    def matters(tag: Tag) -> bool:
        return tag.is_work and not _left_by_head(tag, known)

    if _is_head(weave, rewrite.lines):
        return weave.positions(
            lambda tag: tag.is_pending and not tag.by_git and not _left_by_head(tag, known)
        )
    return losses.lost_without_view(weave, rewrite, matters, is_return=False).positions


def _left_by_head(tag: Tag, known: Circumstances) -> bool:
    """It was committed, and differs from HEAD only because HEAD has just moved."""
    return known.head_moved and tag.committed and tag.is_pending


def _is_gits(step: Step, known: Circumstances) -> bool:
    reach = step.call.reach if step.call and step.kind == "unnamed" else ""
    return reach == "git" or (reach == "merge and more" and not known.moved_by_git)


def _is_head(weave: Weave, lines: list[bytes]) -> bool:
    return exact_positions(weave, lines, [lambda tag: tag.in_head]) is not None


def _has_news(weave: Weave, step: Step) -> bool:
    return step.hand.viewer is not None and bool(
        stale_writes.unseen_positions(weave, step.hand.viewer)
    )


def _has_flips_by(weave: Weave, hand: Hand) -> bool:
    return any(tag.flips[-1:] == (hand.at,) and not tag.by_git for _, tag in weave.runs)


def _only_revives(rewrite: Rewrite) -> bool:
    relaid = {line for piece in rewrite.pieces() for line in piece.news}
    return not relaid.issuperset(rewrite.revived)


def _by_git(step: Step) -> Step:
    return replace(step, hand=Hand(OUTSIDER, step.hand.at, "git", step.hand.viewer), suspects=())


def _by_nobody(step: Step) -> Step:
    return Step(step.content, Hand(OUTSIDER, step.hand.at))
