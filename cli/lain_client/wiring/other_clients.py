"""What the wiring of Codex and Gemini has in common."""

from collections.abc import Mapping

from lain_client.wiring.entries import Groups
from lain_client.wiring.plan import Request
from lain_client.wiring.scripts import script_command
from lain_server.common.errors import LainError


def hook_groups(request: Request, client: str, matchers: Mapping[str, str], timeout: int) -> Groups:
    """One group for each event in `matchers`, which relays to that client's route."""
    if request.http:
        raise LainError(f"--http is for Claude Code: {client} runs only commands as hooks.")
    command = script_command("session.py", "--client", client)
    return {
        event: [
            ({"matcher": matcher} if matcher else {})
            | {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}
        ]
        for event, matcher in matchers.items()
    }
