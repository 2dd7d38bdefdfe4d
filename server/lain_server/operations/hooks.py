"""Carry one hook's event to the operation that it calls for, and the answer back."""

import asyncio
import os
from contextlib import suppress
from typing import Any, cast, get_args

from msgspec.structs import replace

from lain_server.agents import identity
from lain_server.agents.caller import Caller
from lain_server.common.errors import LainError
from lain_server.common.json_input import decode_json
from lain_server.common.origin import Origin
from lain_server.common.settings import GateMode
from lain_server.index.checkouts import NotAttachedError
from lain_server.notices.reply import Reply
from lain_server.operations import callers, commands, edits, steering, turns
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.hook_events import Adapter, Delivery, HookEvent
from lain_server.operations.writes import Write, abandon_writes
from lain_server.repo.locations import Location
from lain_server.store.database import UnsavedStateError

# The scripts give up at 1.75 s. What is not ready by now is left out of the reply.
_ANSWER_SECS = 1.3
_PUBLISH_SECS = 0.03


async def relay(
    lain: Coordinator, adapter: Adapter, delivery: Delivery
) -> tuple[dict[str, Any], dict[str, object] | None]:
    """The client's reply, and any conflict for stderr."""
    event = adapter.parse(_payload(delivery.body), delivery)
    origin, reply = delivery.origin, Reply()
    if event is None or callers.is_second_delivery(
        lain, origin, event.window.session_id, delivery.body
    ):
        return {}, None
    if os.path.isabs(event.cwd) and "\0" not in event.cwd:
        origin = replace(origin, cwd=event.cwd)
    with suppress(TimeoutError, LainError):
        async with asyncio.timeout(_ANSWER_SECS):
            await _handle(lain, origin, event, reply)
    try:
        lain.database.commit()
    except UnsavedStateError as error:
        if event.kind == "before_edit" and lain.inbox.first_time(
            event.window.session_id, "unsaved"
        ):
            reply.notices.append(f"lain: {error} Claims hold until the coordinator stops.")
    if event.kind != "before_edit":
        await lain.team.catch_up(_PUBLISH_SECS)
    return adapter.render(event, reply), reply.conflict


async def _handle(lain: Coordinator, origin: Origin, event: HookEvent, reply: Reply) -> None:
    window = event.window
    if event.kind == "end":
        return identity.close_window(lain.agents, window.session_id)
    if event.kind == "finish" and window.subagent_id and not identity.is_known(lain.agents, window):
        return None
    places = [lain.checkouts.locate(use.path, origin) for use in event.files]
    root = places[0].root if places and event.kind != "read" else _root_of_folder(lain, origin)
    caller = callers.hook_caller(lain, origin, window, root, event.tool_use_id)
    is_opening = event.kind in ("start", "before_edit")
    if is_opening and root:
        lain.checkouts.attach_root(root)
    await _operate(lain, caller, event, places, reply)
    if is_opening:
        _tell_problems(lain, caller, reply)
    if not event.hears and not reply.denial:
        for note in reply.context:
            lain.inbox.send(caller.agent.id, note, note)
        reply.context.clear()
    elif event.kind not in ("finish", "gate_command"):
        await turns.pass_on_news(lain, caller, reply)


async def _operate(
    lain: Coordinator, caller: Caller, event: HookEvent, places: list[Location], reply: Reply
) -> None:
    uses = dict(zip(places, event.files, strict=True))
    match event.kind:
        case "before_edit":
            writes = [Write(place, use.result, use.blind) for place, use in uses.items()]
            await edits.before_edit(lain, caller, writes, event.text, reply)
        case "after_edit":
            originals = {place: use.original for place, use in uses.items()}
            blind = {place for place, use in uses.items() if use.blind}
            await edits.after_edit(lain, caller, originals, blind, reply)
        case "failed_edit":
            abandon_writes(lain, caller, places)
        case "read":
            for place, use in uses.items():
                edits.after_read(lain, caller, place, use.shown)
        case "before_command":
            await commands.before_command(lain, caller, event.text, reply)
        case "after_command":
            await commands.after_command(lain, caller, event.text, event.output, reply)
        case "before_lain_tool" if event.tool_use_id:
            lain.memory.announced_calls[event.tool_use_id] = caller
        case "batch_end":
            turns.end_batch(lain, caller)
        case "turn_end":
            turns.end_turn(lain, caller)
        case "finish":
            await turns.try_to_finish(lain, caller, reply, again=event.again)
        case "cleared":
            turns.start_afresh(lain, caller)
        case "gate_command":
            reply.denial.append(_steer_gate(lain, caller, event.text))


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
    return str(checkout.root) if checkout else ""


def _tell_problems(lain: Coordinator, caller: Caller, reply: Reply) -> None:
    for problem in (*caller.settings.problems, *lain.problems()):
        if lain.inbox.first_time(caller.agent.parent_id or caller.agent.id, f"problem:{problem}"):
            reply.notices.append(f"lain: {problem}")


def _steer_gate(lain: Coordinator, caller: Caller, arguments: str) -> str:
    words = arguments.lower().split()
    modes = [word for word in words if word.lstrip("-") != "once"]
    if len(modes) > 1 or (modes and modes[0] not in get_args(GateMode)):
        return "lain: the gate's mode is off, advise or block. Nothing was changed."
    if modes:
        steering.set_gate(lain, caller.agent, cast(GateMode, modes[0]), once=len(words) > 1)
    extent = "its next edit" if caller.agent.gate_once else "this window"
    return (
        f"lain: the gate is {steering.gate_mode(lain, caller.agent, caller.settings)} for {extent}."
    )
