"""Carry one hook's event to the operation that it calls for, and the answer back."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, cast, get_args

import msgspec
from msgspec.structs import replace

from lain_server.agents import identity
from lain_server.agents.caller import Caller
from lain_server.changes.calls import Write
from lain_server.common.errors import LainError
from lain_server.common.json_input import decode_json
from lain_server.common.origin import Origin
from lain_server.common.settings import GateMode
from lain_server.common.tasks import Deadline
from lain_server.gate import steering
from lain_server.index.checkouts import NotAttachedError
from lain_server.notices.notice import Once, Priority
from lain_server.notices.outbox import Letter, person_of
from lain_server.notices.reply import Reply
from lain_server.operations import callers, commands, introductions, news, reading, turns, writing
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.hook_events import Adapter, Delivery, HookEvent
from lain_server.repo.locations import Location
from lain_server.store.database import UnsavedStateError

ANSWER_SECS = 1.3
"""The scripts give up at 1.75 s. What is not ready by now comes with a later hook."""
_PUBLISH_SECS = 0.03
_FILES_BEFORE_AN_EDIT = 32


class Answer(msgspec.Struct, frozen=True):
    output: dict[str, Any] = {}
    conflict: dict[str, object] | None = None
    """For the script's stderr."""
    letters: Sequence[Letter] = ()
    """For `Outbox.settle`, once it is known whether the answer arrived."""


async def relay(
    lain: Coordinator, adapter: Adapter, delivery: Delivery, deadline: Deadline
) -> Answer:
    event = adapter.parse(_payload(delivery.body), delivery)
    origin, reply = delivery.origin, Reply()
    if event is None or callers.is_second_delivery(
        lain, origin, event.window.session_id, delivery.body
    ):
        return Answer()
    if os.path.isabs(event.cwd) and "\0" not in event.cwd:
        origin = replace(origin, cwd=event.cwd)
    with suppress(LainError), lain.checkouts.hurry():
        try:
            await _handle(lain, origin, event, reply, deadline)
        except NotAttachedError as error:
            _tell_protection_is_off(lain, origin, event, reply, error)
    try:
        lain.database.commit()
    except UnsavedStateError as error:
        if event.kind == "before_edit" and lain.outbox.first_time(
            event.window.session_id, "unsaved"
        ):
            text = f"lain: {error} Claims hold until the coordinator stops."
            reply.for_person.append(Letter("", "unsaved", 0, text))
    if event.kind != "before_edit":
        await lain.team.catch_up(_PUBLISH_SECS)
    return Answer(adapter.render(event, reply), reply.conflict, reply.for_model + reply.for_person)


def _tell_protection_is_off(
    lain: Coordinator, origin: Origin, event: HookEvent, reply: Reply, error: LainError
) -> None:
    is_due = origin.wiring and event.kind == "before_edit"
    if is_due and lain.outbox.first_time(event.window.session_id, "not attached"):
        text = f"lain: protection is off, so edits go through unchecked. {error}"
        reply.for_person.append(Letter("", "not attached", 0, text))


async def _handle(
    lain: Coordinator, origin: Origin, event: HookEvent, reply: Reply, deadline: Deadline
) -> None:
    window = event.window
    if event.kind == "end":
        return identity.close_window(lain.agents, window.session_id)
    if event.kind == "idle":
        teammate = identity.teammate(lain.agents, window, event.text)
        return turns.go_idle(lain, teammate, event.text) if teammate else None
    if event.kind == "wake":
        return news.wake(lain, origin, window, reply)
    if event.kind == "finish" and window.subagent_id and not identity.is_known(lain.agents, window):
        return None
    places = [lain.checkouts.locate(use.path, origin) for use in event.files]
    root = places[0].root if places and event.kind != "read" else _root_of_folder(lain, origin)
    caller = callers.hook_caller(lain, origin, window, root, event.tool_use_id)
    if event.kind in ("start", "before_edit"):
        if root:
            lain.checkouts.attach_root(root)
        for problem in (*caller.settings.problems, *lain.problems()):
            reader = person_of(caller.agent.parent_id or caller.agent.id)
            lain.outbox.send(reader, Once(f"problem:{problem}", problem))
    introductions.take_note(lain, caller, event)
    if root and caller.settings.shell_guard:
        lain.seats.look(caller.agent, root)
    if event.can_be_woken and caller.settings.wake and origin.trusted:  # The same machine.
        reply.watch_paths = lain.waker.open_mailbox(window.session_id)
    await _operate(lain, caller, event, places, reply, deadline)
    if event.kind not in ("finish", "gate_command") and (
        event.hears or event.kind.startswith("before")
    ):
        least = Priority.NEWS if event.hears or reply.denial else None
        files = _FILES_BEFORE_AN_EDIT if event.kind == "before_edit" else news.RECENT_FILES
        await news.pass_on(lain, caller, reply, deadline, least, files)


async def _operate(
    lain: Coordinator,
    caller: Caller,
    event: HookEvent,
    places: list[Location],
    reply: Reply,
    deadline: Deadline,
) -> None:
    match event.kind:
        case "before_edit":
            await writing.before_write(lain, caller, _edit_plan(event, places), reply, deadline)
        case "after_edit":
            await writing.after_write(lain, caller, _edit_plan(event, places), deadline)
        case "failed_edit":
            await writing.after_write(lain, caller, _edit_plan(event, places), deadline, "unknown")
        case "read":
            reads = zip(places, event.files, strict=True)
            noting = (reading.after_read(lain, caller, place, use.shown) for place, use in reads)
            await deadline.wait([lain.background.start(each) for each in noting])
        case "before_command":
            await commands.before_command(lain, caller, event.command, reply, deadline)
        case "after_command":
            await commands.after_command(lain, caller, event.command, deadline)
        case "before_lain_tool" if event.tool_use_id:
            lain.presence.announced_calls[event.tool_use_id] = caller
        case "batch_end":
            await turns.end_batch(lain, caller, event.outcomes, deadline)
        case "turn_end" | "refusal":
            await turns.end_turn(lain, caller, deadline, refused=event.kind == "refusal")
        case "finish":
            await turns.try_to_finish(lain, caller, reply, deadline, again=event.again)
        case "compacted":
            turns.forget_context(lain, caller.agent)
        case "cleared":
            await turns.start_afresh(lain, caller, deadline)
        case "gate_command":
            reply.denial.append(_steer_gate(lain, caller, event.text))
    if event.kind in ("search", "batch_end") and event.text:
        searched = [os.path.join(caller.origin.cwd, path) for path in event.searched]
        await deadline.wait(
            [lain.background.start(reading.after_printing(lain, caller, searched, event.text))]
        )


def _edit_plan(event: HookEvent, places: Sequence[Location]) -> writing.Plan:
    writes = {
        place: Write(place, use.how, use.result, use.quoted, use.original, use.confirmed)
        for place, use in zip(places, event.files, strict=True)
    }
    return writing.Plan(event.tool_use_id or event.text, event.text, list(writes.values()))


def _payload(body: bytes) -> dict[str, Any]:
    try:
        payload = decode_json(body)
    except LainError:
        return {}
    return payload if isinstance(payload, dict) else {}


def _root_of_folder(lain: Coordinator, origin: Origin) -> str:
    try:
        checkout = lain.checkouts.around(origin.cwd, origin) if origin.cwd else None
    except NotAttachedError:
        return ""
    return str(checkout.root) if checkout and os.path.isdir(origin.cwd) else ""


def _steer_gate(lain: Coordinator, caller: Caller, arguments: str) -> str:
    words = arguments.lower().split()
    modes = [word for word in words if word.lstrip("-") != "once"]
    if len(modes) > 1 or (modes and modes[0] not in get_args(GateMode)):
        return "lain: the gate's mode is off, advise, block or strict. Nothing was changed."
    if modes:
        steering.set_gate(lain.gate, caller.agent, cast(GateMode, modes[0]), once=len(words) > 1)
    extent = "its next edit" if caller.agent.gate_once else "this window"
    mode = steering.gate_mode(lain.agents, caller.agent, caller.settings)
    return f"lain: the gate is {mode} for {extent}."
