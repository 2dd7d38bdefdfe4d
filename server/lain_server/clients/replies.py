"""The hook reply that Claude Code defined, and that the other clients follow in part."""

from typing import Any

from lain_server.notices.reply import Reply
from lain_server.operations.hook_events import HookEvent


def hook_reply(event: HookEvent, reply: Reply, *, blocking: str) -> dict[str, Any]:
    """`blocking` is the top-level `decision`, for an event that has no other way to the model.

    Never `permissionDecision: "allow"`, which would skip the user's permission prompt.
    """
    output: dict[str, Any] = {"systemMessage": "\n".join(reply.notices)} if reply.notices else {}
    text = "\n".join(reply.denial + reply.context)
    if reply.watch_paths:
        specific: dict[str, Any] = {"hookEventName": event.name, "watchPaths": reply.watch_paths}
        return output | {
            "hookSpecificOutput": specific | ({"additionalContext": text} if text else {})
        }
    if not text:
        return output
    if blocking:
        return output | {"decision": blocking, "reason": text}
    if reply.denial:
        specific = {"permissionDecision": "deny", "permissionDecisionReason": text}
    else:
        specific = {"additionalContext": text}
    return output | {"hookSpecificOutput": {"hookEventName": event.name, **specific}}
