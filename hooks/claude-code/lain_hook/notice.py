"""Tell the user, once in each window, that edits are going through unchecked."""

import json

from lain_hook import NotInstalled, Overdue
from lain_hook.marks import mark
from lain_hook.payload import event_of, window_of

_SLOW = (
    "The coordinator did not answer within 2 seconds. "
    "If it was only starting, protection resumes by itself; `lain doctor` checks."
)


def protection_is_off(script: str, payload: bytes, failure: BaseException) -> bytes:
    """The hook JSON to print, or nothing."""
    event = event_of(payload)
    before_edit = script == "pre" or (script == "session" and event in ("PreToolUse", "BeforeTool"))
    at_start = event == "SessionStart" and isinstance(failure, NotInstalled)
    if not (before_edit or at_start) or not mark(f"protection is off in {window_of(payload)}"):
        return b""
    reason = _SLOW if isinstance(failure, Overdue) else str(failure)
    message = f"lain: protection is off, so edits go through unchecked. {reason}"
    return json.dumps({"systemMessage": message}).encode()


def with_progress_line(output: bytes) -> bytes:
    """Copilot shows its user no `systemMessage`, but does show a line like this one."""
    message = json.loads(output).get("systemMessage")
    line = json.dumps({"type": "progress", "message": message}).encode() + b"\n"
    return line + output if message else output
