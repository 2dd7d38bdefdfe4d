"""The two things that a hook must know about its payload when no coordinator can read it."""

import json

from lain_hook.target import WINDOW_VARIABLES, setting


def event_of(payload: bytes) -> str:
    return _field(payload, "hook_event_name")


def window_of(payload: bytes) -> str:
    names = [*map(bytes.decode, WINDOW_VARIABLES), "LAIN_AGENT_NAME"]
    return _field(payload, "session_id") or next(filter(None, map(setting, names)), "")


def _field(payload: bytes, name: str) -> str:
    try:
        value = json.loads(payload)[name]
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""
    return value if isinstance(value, str) else ""
