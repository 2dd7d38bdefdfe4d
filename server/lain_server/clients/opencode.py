"""OpenCode's tool calls in, as lain's plugin (`opencode.mjs`) relays them, and replies out."""

import os
import re
from functools import partial
from typing import Any

from lain_server.agents.identity import Window
from lain_server.changes.views import Excerpt
from lain_server.clients.mcp_calls import call_key
from lain_server.clients.patches import patched_files
from lain_server.clients.replacing import replacement, whole_file
from lain_server.clients.replies import hook_reply
from lain_server.clients.sessions import EDIT_KINDS, session_event
from lain_server.notices.reply import Reply
from lain_server.operations.callers import client_pid
from lain_server.operations.hook_events import (
    Command,
    Delivery,
    FileUse,
    HookEvent,
    Outcome,
    Payload,
    table_at,
    text_at,
)

_LAIN_TOOL = "lain_"
_NUMBERED = re.compile(r"(\d{1,9}): (.*)")
_MATCH = re.compile(r"  Line (\d{1,9}): (.*)")


def parse(payload: Payload, delivery: Delivery) -> HookEvent | None:
    name, session_id = text_at(payload, "hook_event_name"), text_at(payload, "session_id")
    if not session_id:
        return None
    # One process serves several sessions, so a new one never succeeds another.
    window = Window(
        "opencode",
        session_id,
        text_at(payload, "agent_id"),
        client_pid(delivery.origin, "OPENCODE_PID"),
        follows_none=True,
        role=text_at(payload, "agent_type"),
    )
    event = HookEvent(
        "other", name, window, text_at(payload, "cwd"), text_at(payload, "tool_use_id")
    )
    if name in EDIT_KINDS:
        # A plugin can add to a result only when the tool has succeeded.
        event.hears = name == "PostToolUse"
        return _tool_event(event, payload)
    if name == "SessionStart" and payload.get("source") == "compact":
        event.kind, event.hears = "compacted", False
        return event
    return session_event(event, payload)


def render(event: HookEvent, reply: Reply) -> dict[str, Any]:
    return hook_reply(event, reply, blocking="deny" if reply.denial else "")


def _tool_event(event: HookEvent, payload: Payload) -> HookEvent:
    tool, given = text_at(payload, "tool_name"), table_at(payload, "tool_input")
    response = table_at(payload, "tool_response")
    path, shown = text_at(given, "filePath"), text_at(response, "output")
    before, succeeded = event.name == "PreToolUse", event.name == "PostToolUse"
    if files := _written(tool, given):
        event.kind, event.files, event.text = EDIT_KINDS[event.name], files, str(hash(repr(given)))
    elif tool == "bash":
        outcome: Outcome = "passed" if before or response.get("exit") == 0 else "failed"
        event.kind = "before_command" if before else "after_command"
        event.command = Command(text_at(given, "command"), outcome=outcome, output=shown)
        event.cwd = os.path.normpath(os.path.join(event.cwd, text_at(given, "workdir")))
    elif tool == "read" and succeeded and path and (excerpt := _excerpt(shown)):
        event.kind, event.files = "read", [FileUse(path, shown=excerpt)]
    elif tool == "grep" and succeeded:
        event.kind, event.text = "search", _as_grep_prints(shown)
        event.searched = [text_at(given, "path")]
    elif tool.startswith(_LAIN_TOOL) and before:
        event.kind = "before_lain_tool"
        event.tool_use_id = call_key(str(event.window.pid), tool.removeprefix(_LAIN_TOOL), given)
    return event


def _written(tool: str, given: Payload) -> list[FileUse]:
    path, text = text_at(given, "filePath"), partial(text_at, given)
    if tool == "apply_patch":
        return patched_files(text("patchText"))
    if not path or tool not in ("edit", "write"):
        return []
    if tool == "write" or not text("oldString"):
        return [whole_file(path, text("content" if tool == "write" else "newString"))]
    everywhere = given.get("replaceAll") is True
    return [replacement(path, text("oldString"), text("newString"), everywhere=everywhere)]


def _excerpt(shown: str) -> Excerpt | None:
    """None for a folder or an image. The numbered lines end at a blank one."""
    _, is_text, rest = shown.partition("\n<content>\n")
    body, _, after = rest.partition("\n\n")
    lines = [match for line in body.split("\n") if (match := _NUMBERED.fullmatch(line))]
    first, text = int(lines[0][1]) if lines else 1, "".join(f"{line[2]}\n" for line in lines)
    return Excerpt(first, text, to_end=after.startswith("(End of file")) if is_text else None


def _as_grep_prints(shown: str) -> str:
    """OpenCode lists each file's matches under its name."""
    file, lines = "", []
    for line in shown.split("\n"):
        if match := _MATCH.fullmatch(line):
            lines.append(f"{os.path.basename(file)}:{match[1]}:{match[2]}")
        elif line.endswith(":"):
            file = line[:-1]
    return "\n".join(lines)
