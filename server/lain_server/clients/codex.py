"""Codex CLI's hook payloads in, and its hook replies out. They are shaped like Claude Code's."""

import re
from typing import Any

from lain_server.agents.identity import Window
from lain_server.agents.processes import enclosing_program
from lain_server.clients.patches import patched_files
from lain_server.clients.replies import hook_reply
from lain_server.clients.sessions import session_event
from lain_server.notices.reply import Reply
from lain_server.operations.hook_events import (
    Command,
    Delivery,
    HookEvent,
    Payload,
    table_at,
    text_at,
)

# Codex also takes a patch that the model passes to `apply_patch` in a shell command.
_SHELL_PATCH = re.compile(r"""\s*(?:cd\s+['"]?(.+?)['"]?\s*&&\s*)?apply_?patch\b""")
_FAILED = re.compile(r"^(Exit code:|Process exited with code) -?[1-9]", re.MULTILINE)


def parse(payload: Payload, delivery: Delivery) -> HookEvent | None:
    name, session_id = text_at(payload, "hook_event_name"), text_at(payload, "session_id")
    if not session_id or payload.get("tool_target_is_remote") is True:
        return None
    # One Codex process can serve several sessions, so a new one never succeeds another.
    pid = enclosing_program(delivery.origin.pid, "codex")
    window = Window("codex", session_id, text_at(payload, "agent_id"), pid, follows_none=True)
    event = HookEvent(
        "other", name, window, text_at(payload, "cwd"), text_at(payload, "tool_use_id")
    )
    if name in ("PreToolUse", "PostToolUse"):
        return _tool_event(event, payload, before=name == "PreToolUse")
    return session_event(event, payload)


def render(event: HookEvent, reply: Reply) -> dict[str, Any]:
    """Codex rejects unknown keys, and its stop events have no `hookSpecificOutput`."""
    return hook_reply(event, reply, blocking="block" if event.kind == "finish" else "")


def _tool_event(event: HookEvent, payload: Payload, *, before: bool) -> HookEvent:
    tool, event.text = (
        text_at(payload, "tool_name"),
        text_at(table_at(payload, "tool_input"), "command"),
    )
    in_shell = _SHELL_PATCH.match(event.text) if tool == "Bash" else None
    if tool == "apply_patch" or in_shell:
        event.files = patched_files(event.text, (in_shell and in_shell[1]) or "")
    if event.files:
        event.kind = "before_edit" if before else "after_edit"
    elif tool == "Bash":
        event.kind = "before_command" if before else "after_command"
        output = text_at(payload, "tool_response")
        event.command = Command(
            event.text,
            outcome="failed" if _FAILED.search(output[:300]) else "passed",
            output=output,
        )
    elif tool.startswith("mcp__lain__") and before:
        event.kind = "before_lain_tool"
    return event
