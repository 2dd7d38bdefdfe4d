"""Codex CLI: hooks in hooks.json, and `lain mcp` as a server in config.toml."""

import os
from functools import partial
from pathlib import Path

from lain_client.wiring import json_syntax, servers, toml_syntax
from lain_client.wiring.entries import set_hooks
from lain_client.wiring.other_clients import hook_groups
from lain_client.wiring.plan import Request, SettingsFile
from lain_client.wiring.scripts import runs_our_script
from lain_hook.launcher import own_command
from lain_server.common.settings import PARSERS

TITLE = "Codex"
AFTERWARDS = "Start Codex, trust this project, and approve the hooks under /hooks."
_TIMEOUT_SECONDS = 3
_MATCHERS = {
    "PreToolUse": "^(apply_patch|Bash|mcp__lain__.*)$",
    "PostToolUse": "^(apply_patch|Bash)$",
    **dict.fromkeys(
        ["UserPromptSubmit", "Stop", "SubagentStop", "SessionStart", "SessionEnd", "Interrupt"], ""
    ),
}
# Codex hands an MCP server only the variables that are named.
_VARIABLES = [
    f"LAIN_{name.upper()}" for name in ("url", "home", "autostart", "api_key", "store", *PARSERS)
]


def settings_files(request: Request) -> list[SettingsFile]:
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    folder = request.root / ".codex" if request.root else home
    wanted = hook_groups(request, "codex", _MATCHERS, _TIMEOUT_SECONDS)
    add_server = partial(
        servers.add_server,
        table="mcp_servers",
        command=own_command(),
        env_vars=_VARIABLES,
        default_tools_approval_mode="approve",
    )
    return [
        SettingsFile(
            folder / "hooks.json",
            json_syntax,
            partial(set_hooks, wanted=wanted, is_ours=runs_our_script),
            partial(set_hooks, wanted={}, is_ours=runs_our_script),
            machine_paths=True,
        ),
        SettingsFile(
            folder / "config.toml",
            toml_syntax,
            add_server,
            partial(servers.remove_server, table="mcp_servers"),
            machine_paths=True,
        ),
    ]
