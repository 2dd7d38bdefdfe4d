"""Codex CLI: hooks in hooks.json, and `lain mcp` as a server in config.toml."""

import os
from functools import partial
from pathlib import Path

from lain_client.wiring import servers, toml_syntax
from lain_client.wiring.other_clients import hook_groups, hooks_file
from lain_client.wiring.plan import Request, SettingsFile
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
        hooks_file(folder / "hooks.json", wanted),
        SettingsFile(
            folder / "config.toml",
            toml_syntax,
            add_server,
            partial(servers.remove_server, table="mcp_servers"),
            machine_paths=True,
        ),
    ]
