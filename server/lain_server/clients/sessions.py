"""The events that several clients name alike."""

from msgspec.structs import replace

from lain_server.operations.hook_events import HookEvent, Kind, Payload, text_at

EDIT_KINDS: dict[str, Kind] = {
    "PreToolUse": "before_edit",
    "PostToolUse": "after_edit",
    "PostToolUseFailure": "failed_edit",
}
_KINDS: dict[str, Kind] = {
    "PostToolBatch": "batch_end",
    "UserPromptSubmit": "turn_end",
    "Interrupt": "turn_end",
    "StopFailure": "turn_end",
    "TeammateIdle": "idle",
    "Stop": "finish",
    "SubagentStop": "finish",
    "SubagentStart": "other",
    "SessionStart": "start",
    "SessionEnd": "end",
}
_STARTS: dict[str, Kind] = {"clear": "cleared", "compact": "compacted"}


def session_event(event: HookEvent, payload: Payload) -> HookEvent | None:
    if event.name not in _KINDS or not event.window.session_id:
        return None
    event.kind = _KINDS[event.name]
    if event.name == "SessionStart":
        event.kind = _STARTS.get(text_at(payload, "source"), "start")
    elif event.name == "TeammateIdle":
        event.text = text_at(payload, "teammate_name")
    elif event.name == "Interrupt" and payload.get("reason") == "permission_denied":
        event.kind = "refusal"
    if event.name == "UserPromptSubmit":
        event.prompt = text_at(payload, "prompt")
    if not event.window.subagent_id:
        event.window = replace(event.window, title=text_at(payload, "session_title").strip())
    event.hears = event.name not in ("Interrupt", "StopFailure")
    event.again = payload.get("stop_hook_active") is True
    return event
