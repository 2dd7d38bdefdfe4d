"""Gemini CLI's hook payloads in, and its hook replies out."""

import os
import re
from typing import Any

from lain_server.agents.identity import Window
from lain_server.agents.processes import enclosing_program
from lain_server.changes.views import Excerpt
from lain_server.clients.replacing import replacement, whole_file
from lain_server.clients.replies import hook_reply
from lain_server.notices.reply import Reply
from lain_server.operations.hook_events import (
    Command,
    Delivery,
    FileUse,
    HookEvent,
    Kind,
    Outcome,
    Payload,
    table_at,
    text_at,
)

_TOOL_KINDS: dict[tuple[str, str], Kind] = {
    ("BeforeTool", "write_file"): "before_edit",
    ("BeforeTool", "replace"): "before_edit",
    ("BeforeTool", "run_shell_command"): "before_command",
    ("AfterTool", "write_file"): "after_edit",
    ("AfterTool", "replace"): "after_edit",
    ("AfterTool", "run_shell_command"): "after_command",
    ("AfterTool", "read_file"): "read",
}
_SESSION_KINDS: dict[str, Kind] = {
    "BeforeAgent": "turn_end",
    "AfterAgent": "finish",
    "SessionStart": "start",
    "SessionEnd": "end",
}
_MAX_READ_LINES = 2000
_PART = re.compile(r"Showing lines (\d{1,9})-(\d{1,9}) of (\d{1,9})")
_TEXT_FOLLOWS = "--- FILE CONTENT (truncated) ---\n"
_FAILED = re.compile(r"^Exit Code: -?[1-9]", re.MULTILINE)


def parse(payload: Payload, delivery: Delivery) -> HookEvent | None:
    name, session_id = text_at(payload, "hook_event_name"), text_at(payload, "session_id")
    cleared = name == "SessionStart" and payload.get("source") == "clear"
    pid = enclosing_program(delivery.origin.pid, "gemini")
    window = Window("gemini", session_id, pid=pid, follows_none=not cleared)
    event = HookEvent("other", name, window, text_at(payload, "cwd"), hears=name != "BeforeTool")
    if not session_id or name not in ("BeforeTool", "AfterTool", *_SESSION_KINDS):
        return None
    if name not in _SESSION_KINDS:
        return _tool_event(event, payload)
    event.kind = "cleared" if cleared else _SESSION_KINDS[name]
    event.prompt = text_at(payload, "prompt") if name == "BeforeAgent" else None
    event.again = payload.get("stop_hook_active") is True
    return event


def render(event: HookEvent, reply: Reply) -> dict[str, Any]:
    stops = reply.denial or event.kind == "finish"
    return hook_reply(event, reply, blocking="deny" if stops else "")


def _tool_event(event: HookEvent, payload: Payload) -> HookEvent | None:
    tool, given = text_at(payload, "tool_name"), table_at(payload, "tool_input")
    response = table_at(payload, "tool_response")
    event.kind = _TOOL_KINDS.get((event.name, tool), "other")
    if tool == "run_shell_command":
        output = text_at(response, "llmContent")
        outcome: Outcome = "failed" if response.get("error") or _FAILED.search(output) else "passed"
        outcome = "continues" if given.get("is_background") is True else outcome
        event.command = Command(
            text_at(given, "command"), outcome=outcome, output=output.removeprefix("Output: ")
        )
        event.cwd = os.path.join(event.cwd, text_at(given, "dir_path"))
    elif event.kind != "other":
        event.files, event.text = (
            [_file_use(tool, given, text_at(response, "llmContent"))],
            str(hash(repr(given))),
        )
        if response.get("error"):
            event.kind = "other" if event.kind == "read" else "failed_edit"
    return event if all(use.path for use in event.files) else None


def _file_use(tool: str, given: Payload, shown: str) -> FileUse:
    path = text_at(given, "file_path")
    if tool == "write_file":
        return whole_file(path, text_at(given, "content"))
    if tool == "replace":
        old, new = text_at(given, "old_string"), text_at(given, "new_string")
        return replacement(path, old, new, everywhere=given.get("allow_multiple") is True)
    if part := _PART.search(shown[:1000]):
        first, last, total = map(int, part.groups())
        return FileUse(
            path, shown=Excerpt(first, shown.partition(_TEXT_FOLLOWS)[2], to_end=last >= total)
        )
    start, end = given.get("start_line", 1), given.get("end_line")
    start = start if isinstance(start, int) else 1
    count = end - start + 1 if isinstance(end, int) else _MAX_READ_LINES
    return FileUse(path, shown=Excerpt(start, shown or None, count))
