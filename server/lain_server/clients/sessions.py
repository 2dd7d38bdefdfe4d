"""The events around tool calls, which Claude Code and Codex name alike."""

from lain_server.operations.hook_events import HookEvent, Kind, Payload

_KINDS: dict[str, Kind] = {
    "PostToolBatch": "batch_end",
    "UserPromptSubmit": "turn_end",
    "Interrupt": "turn_end",
    "Stop": "finish",
    "SubagentStop": "finish",
    "SubagentStart": "other",
    "SessionStart": "start",
    "SessionEnd": "end",
}


def session_event(event: HookEvent, payload: Payload) -> HookEvent | None:
    if event.name not in _KINDS or not event.window.session_id:
        return None
    cleared = event.name == "SessionStart" and payload.get("source") == "clear"
    event.kind = "cleared" if cleared else _KINDS[event.name]
    event.hears, event.again = event.name != "Interrupt", payload.get("stop_hook_active") is True
    return event
