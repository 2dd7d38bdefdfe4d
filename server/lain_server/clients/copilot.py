"""GitHub Copilot CLI's hook payloads in, and its hook replies out.

Events wired under Claude Code's names get that client's tool names too, but Copilot's arguments.
"""

import re
from functools import partial
from typing import Any

from lain_server.agents.identity import Window
from lain_server.agents.processes import enclosing_program
from lain_server.changes.views import Excerpt
from lain_server.clients.mcp_calls import call_key
from lain_server.clients.patches import patched_files
from lain_server.clients.replacing import replacement, whole_file
from lain_server.clients.replies import hook_reply
from lain_server.clients.sessions import EDIT_KINDS, session_event
from lain_server.notices.reply import Reply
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

_LAIN_TOOL = "lain-"
_EXITED = re.compile(r"\n?<[^<>\n]*exit code (-?\d+)>\s*\Z")
_GOES_ON = re.compile(r"^<command [^<>\n]*(in background|still running)", re.MULTILINE)
_CUT = "\n\n[Output truncated."


def is_sender(payload: Payload) -> bool:
    """Copilot also runs the hooks in Claude Code's settings, whose own payloads have no time."""
    transcript = text_at(payload, "transcript_path")
    return "timestamp" in payload and (not transcript or transcript.endswith("/events.jsonl"))


def parse(payload: Payload, delivery: Delivery) -> HookEvent | None:
    name = text_at(payload, "hook_event_name")
    # A subagent's tool calls come under a session id of its own.
    session_id = text_at(payload, "parent_agent_id") or text_at(payload, "session_id")
    subagent_id = text_at(payload, "agent_id") if "parent_agent_id" in payload else ""
    # A subagent sends Stop and then SubagentStop, and only the second can keep it going.
    if not session_id or (subagent_id and name == "Stop"):
        return None
    pid = enclosing_program(delivery.origin.pid, "copilot")
    role = text_at(payload, "agent_type")
    window = Window("copilot", session_id, subagent_id, pid, follows_none=True, role=role)
    event = HookEvent("other", name, window, text_at(payload, "cwd"))
    if name in EDIT_KINDS:
        return _tool_event(event, payload)
    if name == "PreCompact":
        event.kind, event.hears = "compacted", False
        return event
    # What keeps a turn going comes back as a prompt, but starts no turn and is no task.
    is_own = name == "UserPromptSubmit" and text_at(payload, "prompt").startswith("lain: ")
    return event if is_own else session_event(event, payload)


def render(event: HookEvent, reply: Reply) -> dict[str, Any]:
    """Copilot reads context only at the top level."""
    output = hook_reply(event, reply, blocking="block" if event.kind == "finish" else "")
    if "additionalContext" in output.get("hookSpecificOutput", ()):
        output["additionalContext"] = output.pop("hookSpecificOutput")["additionalContext"]
    return output


def _tool_event(event: HookEvent, payload: Payload) -> HookEvent:
    tool, given = text_at(payload, "tool_name"), table_at(payload, "tool_input")
    shown = text_at(table_at(payload, "tool_result"), "text_result_for_llm")
    before, succeeded = event.name == "PreToolUse", event.name == "PostToolUse"
    if tool in ("Edit", "Write"):
        event.files = _written(given, text_at(payload, "tool_input") or text_at(given, "input"))
        event.kind = EDIT_KINDS[event.name] if event.files else "other"
        event.text = str(hash(repr(payload.get("tool_input"))))
    elif tool == "Bash":
        event.kind = "before_command" if before else "after_command"
        event.command = _command(text_at(given, "command"), shown, ran=before or succeeded)
    elif tool == "Read" and succeeded and (path := text_at(given, "path")):
        event.kind, event.files = "read", [FileUse(path, shown=_excerpt(given, shown))]
    elif tool == "Grep" and succeeded:
        paths = given.get("paths")
        paths = paths if isinstance(paths, list) else [paths]
        event.kind, event.text = "search", shown
        event.searched = [path for path in paths if isinstance(path, str)]
    elif tool.startswith(_LAIN_TOOL) and before:
        event.kind = "before_lain_tool"
        event.tool_use_id = call_key(event.window.session_id, tool.removeprefix(_LAIN_TOOL), given)
    return event


def _written(given: Payload, patch: str) -> list[FileUse]:
    """OpenAI's models get `apply_patch` for both tools, and its input is the bare patch."""
    path, text = text_at(given, "path"), partial(text_at, given)
    if not path:
        return patched_files(patch)
    if "file_text" in given:
        return [whole_file(path, text("file_text"))]
    return [replacement(path, text("old_str"), text("new_str"), everywhere=False)]


def _command(text: str, shown: str, *, ran: bool) -> Command:
    exited = _EXITED.search(shown, max(len(shown) - 200, 0))
    outcome: Outcome = "passed"
    if not ran or (exited and exited[1] != "0"):
        outcome = "failed"
    elif not exited and _GOES_ON.search(shown):
        outcome = "continues"
    return Command(text, outcome=outcome, output=shown[: exited.start()] if exited else shown)


def _excerpt(given: Payload, shown: str) -> Excerpt:
    """A refusal to show a large file, or a folder's listing, matches none of a file's lines."""
    match given.get("view_range"):
        case [int(first), _]:
            pass
        case _:
            first = 1
    text, cut, _ = shown.partition(_CUT)
    return Excerpt(first, text, to_end=not cut)
