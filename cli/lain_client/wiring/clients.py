"""The clients that `lain setup --agent` can wire."""

from lain_client.wiring import claude_code, codex, copilot, gemini, opencode
from lain_client.wiring.plan import Client

CLIENTS: dict[str, Client] = {
    "claude-code": claude_code,
    "codex": codex,
    "copilot": copilot,
    "gemini": gemini,
    "opencode": opencode,
}
