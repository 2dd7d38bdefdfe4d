"""The clients, by the name in `/hooks/<client>`."""

from lain_server.clients import claude_code, codex, gemini
from lain_server.operations.hook_events import Adapter, text_at

ADAPTERS: dict[str, Adapter] = {
    "claude-code": claude_code,
    "codex": codex,
    "gemini": gemini,
}


def tool_use_id_in(meta: object) -> str:
    """The id under which a hook announced an MCP call, from that call's `_meta`."""
    return text_at(meta, "claudecode/toolUseId") or text_at(meta, "callId")
