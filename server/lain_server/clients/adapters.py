"""The clients, by the name in `/hooks/<client>`."""

from lain_server.clients import claude_code, codex, copilot, gemini, opencode
from lain_server.operations.hook_events import Adapter

ADAPTERS: dict[str, Adapter] = {
    "claude-code": claude_code,
    "codex": codex,
    "copilot": copilot,
    "gemini": gemini,
    "opencode": opencode,
}
