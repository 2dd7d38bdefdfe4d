"""Gemini CLI: hooks and `lain mcp` in its settings.json."""

import os
from functools import partial
from pathlib import Path

from lain_client.wiring import json_syntax, servers
from lain_client.wiring.entries import Groups, set_hooks
from lain_client.wiring.other_clients import hook_groups
from lain_client.wiring.plan import Document, Request, SettingsFile
from lain_client.wiring.scripts import runs_our_script
from lain_hook.launcher import own_command

TITLE = "Gemini CLI"
AFTERWARDS = "Start Gemini CLI and trust this folder."
_TIMEOUT_MILLISECONDS = 5000
_MATCHERS = {
    "BeforeTool": "^(write_file|replace|run_shell_command)$",
    "AfterTool": "^(write_file|replace|run_shell_command|read_file)$",
    **dict.fromkeys(["BeforeAgent", "AfterAgent", "SessionStart", "SessionEnd"], ""),
}


def settings_files(request: Request) -> list[SettingsFile]:
    folder = request.root or Path(os.environ.get("GEMINI_CLI_HOME") or Path.home())
    add = partial(_add, hook_groups(request, "gemini", _MATCHERS, _TIMEOUT_MILLISECONDS))
    return [
        SettingsFile(
            folder / ".gemini/settings.json", json_syntax, add, _remove, machine_paths=True
        )
    ]


def _add(hooks: Groups, settings: Document) -> None:
    set_hooks(settings, hooks, runs_our_script)
    servers.add_server(settings, "mcpServers", own_command(), trust=True)


def _remove(settings: Document) -> None:
    set_hooks(settings, {}, runs_our_script)
    servers.remove_server(settings, "mcpServers")
