"""What the wiring of the clients other than Claude Code has in common."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from lain_client.wiring import json_syntax
from lain_client.wiring.entries import Groups, set_hooks
from lain_client.wiring.plan import Request, SettingsFile
from lain_client.wiring.scripts import runs_our_script, script_command
from lain_server.common.errors import LainError


def hook_groups(request: Request, client: str, matchers: Mapping[str, str], timeout: int) -> Groups:
    """One group for each event in `matchers`, which relays to that client's route."""
    refuse_http(request, client)
    command = script_command("session.py", "--client", client)
    return {
        event: [
            ({"matcher": matcher} if matcher else {})
            | {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}
        ]
        for event, matcher in matchers.items()
    }


def hooks_file(path: Path, wanted: Groups) -> SettingsFile:
    return SettingsFile(
        path,
        json_syntax,
        partial(set_hooks, wanted=wanted, is_ours=runs_our_script),
        partial(set_hooks, wanted={}, is_ours=runs_our_script),
        machine_paths=True,
    )


def refuse_http(request: Request, client: str) -> None:
    if request.http:
        raise LainError(f"--http is for Claude Code: lain's hooks for {client} are commands.")
