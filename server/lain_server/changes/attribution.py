"""Who made a change that was found in a file, judging by the calls that were open. Pure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

from lain_server.agents.relations import OUTSIDER
from lain_server.changes.authorship import Hand
from lain_server.changes.calls import OpenCall, Reach, Target, Write
from lain_server.changes.contents import Content, stands_for
from lain_server.changes.diffs import distance
from lain_server.changes.likeness import bare
from lain_server.changes.lines import is_marker, is_whole_file, lines_of
from lain_server.repo.locations import Location


@dataclass(frozen=True, slots=True)
class Step:
    """One revision to record. A change can be several, such as an edit and then a formatter."""

    content: Content
    hand: Hand
    call: OpenCall | None = None
    write: Write | None = None
    kind: Literal["named", "unnamed", "aftermath"] = "unnamed"
    """An aftermath is what the client's other hooks did to a file just after an edit."""
    suspects: tuple[str, ...] = ()
    """For an outsider's step, the agents that had commands running."""


@dataclass(frozen=True, slots=True)
class Found:
    place: Location
    before: Content
    after: Content
    changed_ns: int
    changed_at: float
    now: float
    last_revised_at: float


def steps_of(found: Found, calls: Sequence[OpenCall], reporting: OpenCall | None) -> list[Step]:
    """`reporting` is the call whose own hook is looking, if any."""
    named = [
        (call, target)
        for call in sorted(calls, key=lambda call: call is not reporting)
        if (target := call.target_at(found.place))
    ]
    waiting = [(call, it) for call, it in named if not it.done]
    is_changed = found.before != found.after
    for call, target in waiting if is_changed else ():
        write = call.write_of(target)
        is_exact = write.result and write.result(found.before.data) == found.after.data
        if is_exact and _start_of(found, call, write) == found.before:
            return [_own(found, call, target, found.after)]
    for call, target in waiting:
        if steps := _around_an_edit(found, calls, call, target):
            return steps
    if not is_changed:
        return []
    for call, target in named:
        if not call.may_have_written(found.changed_ns):
            continue
        if target.done and not call.is_command:
            if call is reporting:
                return [_aftermath(found, call)]
        elif _is_sure_of(call, target, found, calls, reporting):
            return [_own(found, call, target, found.after)]
    return [_unnamed(found, calls)]


def may_be_anyones(place: Location, changed_ns: int, calls: Sequence[OpenCall]) -> OpenCall | None:
    """A call that may have changed a file which lain has not seen before."""
    covering = (c for c in calls if place.root in c.heads or c.target_at(place))
    timely = (
        c for c in covering if c.may_have_written(changed_ns) or place.file in (c.moved_in or ())
    )
    return next((c for c in timely if place.file not in c.unread), None)


def _own(found: Found, call: OpenCall, target: Target, content: Content) -> Step:
    write = call.write_of(target)
    if write.how in ("restore", "undo", "redo"):
        author = call.agent_id if write.author is None else write.author
        hand = Hand(author, found.now, write.how, turn=call.turn)
        return Step(content, hand, call, write, "named")
    is_typed = write.how in ("edit", "edit cell") or (
        write.how == "replace" and write.result is not None
    )
    hand = _hand_of(call, found.now, "typed" if is_typed else "script", inferred=False)
    return Step(content, hand, call, write, "named")


def _aftermath(found: Found, call: OpenCall) -> Step:
    return Step(found.after, _hand_of(call, found.now, "script"), call, kind="aftermath")


def _around_an_edit(
    found: Found, calls: Sequence[OpenCall], call: OpenCall, target: Target
) -> list[Step]:
    """For a known write whose result is not what is there: others wrote before or after it."""
    write, path = call.write_of(target), found.place.path
    if not write.result or not call.may_have_written(found.changed_ns):
        return []
    if found.after.mode == "link":  # What was foreseen is the text of the file that it points to.
        return []
    was_watched = call.started_ns and found.last_revised_at < call.started_at
    if write.original and found.before == found.after and not was_watched:  # It may be recorded.
        original = Content(write.original(found.after.data), found.after.mode)
        if _has_change(path, original, _result(write, original, found), found.after):
            return []
    start = _start_of(found, call, write)
    written = _result(write, start, found)
    is_there = _has_change(path, start, written, found.after)
    if written.data == start.data or not (is_there or write.confirmed):
        return []
    steps = [_own(found, call, target, written)]
    if start != found.before:
        steps.insert(0, _unnamed(replace(found, after=start), calls))
    if written != found.after:
        steps.append(_aftermath(found, call) if is_there else _unnamed(found, calls))
    return steps


def _start_of(found: Found, call: OpenCall, write: Write) -> Content:
    """What the write met, which the client knows better if someone saved during its prompt."""
    if not write.original or not write.confirmed or found.last_revised_at >= call.started_at:
        return found.before
    original, path = Content(write.original(found.after.data), found.before.mode), found.place.path
    if original.data == found.before.data or stands_for(found.before.data):
        return found.before
    # Clients report the text decoded, with LF line ends and no byte order mark.
    is_text = not any(map(is_whole_file, lines_of(path, found.before)[:3]))
    return (
        original if is_text and _keys(path, original) != _keys(path, found.before) else found.before
    )


def _is_sure_of(
    call: OpenCall,
    target: Target,
    found: Found,
    calls: Sequence[OpenCall],
    reporting: OpenCall | None,
) -> bool:
    """Whether a call that names the file made a change that lain could not foresee."""
    if call.is_command:
        return call.is_reported or call.write_of(target).result is None
    if call is reporting:
        return True
    is_alone = not any(found.place.root in other.heads for other in calls)
    return is_alone and call.write_of(target).result is None


def _unnamed(found: Found, calls: Sequence[OpenCall]) -> Step:
    covering = [
        call
        for call in calls
        if found.place.root in call.heads and call.may_have_written(found.changed_ns)
    ]
    if not covering:
        return Step(found.after, Hand(OUTSIDER, found.changed_at))
    strongest = min(map(_weakness, covering))
    likeliest = {call.agent_id: call for call in covering if _weakness(call) == strongest}
    if len(likeliest) > 1:
        return Step(found.after, Hand(OUTSIDER, found.now), suspects=tuple(likeliest))
    (call,) = likeliest.values()
    return Step(found.after, _hand_of(call, found.now, "script"), call)


def _weakness(call: OpenCall) -> tuple[bool, int]:
    return call.state in ("background", "unsure"), get_args(Reach).index(call.reach)


def _hand_of(
    call: OpenCall, now: float, kind: Literal["typed", "script"], *, inferred: bool = True
) -> Hand:
    """A call that may have been refused earns no trust that its agent knows the result."""
    is_unsure = call.state == "unsure"
    viewer = None if is_unsure else call.viewer
    return Hand(call.agent_id, now, kind, viewer, call.turn, inferred or is_unsure)


def _result(write: Write, start: Content, found: Found) -> Content:
    assert write.result
    data = write.result(start.data)
    return Content(data, "" if data is None else found.after.mode)


def _has_change(path: str, start: Content, written: Content, after: Content) -> bool:
    """Whether `after` is nearer to what was written than to what was there before."""
    old, new, now = (_keys(path, each) for each in (start, written, after))
    if distance(new, now) != distance(old, now):
        return distance(new, now) < distance(old, now)
    old_text, new_text, text = (b"".join(each) for each in (old, new, now))
    return text == new_text != old_text


def _keys(path: str, content: Content) -> list[bytes]:
    lines = lines_of(path, content)
    if len(lines) > 2:  # A notebook's digest differs with the least change of form.
        lines = [line for line in lines if not is_marker(line)]
    return [key for key in map(bare, lines) if key]
