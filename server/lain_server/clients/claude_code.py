"""Claude Code's hook payloads in, and its hook replies out."""

import re
from typing import Any

from msgspec.structs import replace

from lain_server.agents.identity import Window
from lain_server.clients import claude_files, copilot
from lain_server.clients.replies import hook_reply
from lain_server.clients.sessions import session_event
from lain_server.notices.reply import Reply
from lain_server.operations.callers import client_pid
from lain_server.operations.hook_events import (
    Command,
    Delivery,
    HookEvent,
    Kind,
    Outcome,
    Payload,
    table_at,
    text_at,
)

_EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_SHELL_TOOLS = ("Bash", "PowerShell", "Monitor", "ExitWorktree")
_STOCK_SUBAGENTS = ("general-purpose", "Explore", "Plan", "claude", "fork", "workflow-subagent")
"""Any other type is a name that somebody chose: a teammate's, or a custom subagent's."""
_PREVIEW_CHARS = 2000
"""How much the model gets of output that the client saves to a file."""
_GOES_ON = re.compile(r"monitor|background|interrupted", re.IGNORECASE)
_LAIN_TOOL = re.compile(r"mcp__\S*lain\S*__\w+")
_SCRIPT_EVENTS = {"pre": "PreToolUse", "post": "PostToolUse"}
_TOOL_KINDS: dict[str, dict[str, Kind]] = {
    "PreToolUse": {"edit": "before_edit", "Bash": "before_command", "lain": "before_lain_tool"},
    "PostToolUse": {
        "edit": "after_edit",
        "Bash": "after_command",
        "Read": "read",
        "Grep": "search",
    },
    "PostToolUseFailure": {"edit": "failed_edit", "Bash": "after_command"},
}


def parse(payload: Payload, delivery: Delivery) -> HookEvent | None:
    if "cursor_version" in payload:  # Cursor runs these hooks too, with another contract.
        return None
    if copilot.is_sender(payload):
        return copilot.parse(payload, delivery)
    name = text_at(payload, "hook_event_name") or _SCRIPT_EVENTS.get(delivery.script, "")
    source = text_at(payload, "source") if name == "SessionStart" else ""
    window = Window(
        "claude-code",
        text_at(payload, "session_id"),
        text_at(payload, "agent_id"),
        client_pid(delivery.origin),
        follows_none=source == "startup",
        role=text_at(payload, "agent_type"),
    )
    event = HookEvent(
        "other", name, window, text_at(payload, "cwd"), text_at(payload, "tool_use_id")
    )
    if window.subagent_id and window.role not in _STOCK_SUBAGENTS:
        event.window = replace(window, title=window.role.strip())
    if name in _TOOL_KINDS:
        return _tool_event(event, payload, delivery.path)
    if name == "UserPromptExpansion" and text_at(payload, "command_name") == "lain:gate":
        event.kind, event.text, event.hears = (
            "gate_command",
            text_at(payload, "command_args"),
            False,
        )
        return event
    if name == "FileChanged":
        event.kind = "wake"
        return event if delivery.script == "wake" else None
    event.can_be_woken = name == "SessionStart"
    if name == "PostToolBatch":
        _add_batch(event, payload.get("tool_calls"))
    return session_event(event, payload)


def render(event: HookEvent, reply: Reply) -> dict[str, Any]:
    if event.window.kind == "copilot":
        return copilot.render(event, reply)
    takes_no_context = event.name in ("UserPromptExpansion", "SubagentStop")
    return hook_reply(event, reply, blocking="block" if takes_no_context else "")


def _tool_event(event: HookEvent, payload: Payload, argument: str) -> HookEvent | None:
    given, response = table_at(payload, "tool_input"), table_at(payload, "tool_response")
    path = argument or text_at(given, "file_path") or text_at(given, "notebook_path")
    tool = text_at(payload, "tool_name") or ("Edit" if path else "")
    family = "edit" if tool in _EDIT_TOOLS else "Bash" if tool in _SHELL_TOOLS else tool
    family = "lain" if _LAIN_TOOL.fullmatch(tool) else family
    event.kind = _TOOL_KINDS[event.name].get(family, "other")
    if event.kind == "other":
        return event if event.window.session_id else None
    if family == "Bash":
        event.command = _command(event, tool, given, response, text_at(payload, "error"))
    elif family == "Grep":
        event.text, event.searched = text_at(response, "content"), [text_at(given, "path")]
    elif family == "edit":
        event.files, event.text = (
            [claude_files.edited(path, tool, given, response)],
            str(hash(repr(given))),
        )
    elif family == "Read":
        event.files = [claude_files.read(path, response)]
    return event if all(use.path for use in event.files) else None


def _command(event: HookEvent, tool: str, given: Payload, response: Payload, error: str) -> Command:
    text, output = text_at(given, "command"), text_at(response, "stdout")
    if tool == "ExitWorktree":
        discards = given.get("discard_changes") is True and given.get("action") != "keep"
        text = "git worktree remove --force ." if discards else ":"
    if response.get("persistedOutputPath"):
        output = output[:_PREVIEW_CHARS].rpartition("\n")[0]
    more = "\n".join(
        [text_at(response, "stdout")[len(output) :], text_at(response, "stderr"), error]
    )
    outcome: Outcome = "passed"
    if event.name == "PostToolUseFailure" or response.get("interrupted") is True:
        outcome = "failed"
    elif (
        response.get("backgroundTaskId")
        or given.get("run_in_background") is True
        or tool == "Monitor"
    ):
        outcome = "continues"
    return Command(text, tool == "PowerShell", outcome, output, more)


def _add_batch(event: HookEvent, calls: object) -> None:
    """A call that had no report of its own was refused, unless its result says that it goes on."""
    outcomes: dict[str, Outcome] = {}
    searches = []
    for call in calls if isinstance(calls, list) else ():
        result = text_at(call, "tool_response")
        goes_on = text_at(call, "tool_name") == "Monitor" and not result
        if goes_on or _GOES_ON.search(result[:200]):
            outcomes[text_at(call, "tool_use_id")] = "continues"
        else:
            outcomes[text_at(call, "tool_use_id")] = "failed" if result else "passed"
        if text_at(call, "tool_name") == "Grep":
            searches.append((text_at(table_at(call, "tool_input"), "path"), result))
    event.outcomes, event.searched = outcomes, [path for path, _ in searches]
    event.text = "\n".join(result for _, result in searches)
