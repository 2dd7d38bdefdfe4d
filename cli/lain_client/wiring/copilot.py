"""GitHub Copilot CLI: a hooks file of lain's own, and `lain mcp` as a server."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path

from lain_client.wiring import claude_code, json_syntax, rewriting, servers
from lain_client.wiring.other_clients import hook_groups, hooks_file
from lain_client.wiring.plan import Document, Request, SettingsFile
from lain_hook.launcher import own_command

TITLE = "GitHub Copilot CLI"
AFTERWARDS = "Start Copilot and trust this folder."
_TIMEOUT_SECONDS = 5
# With the events spelled as in Claude Code, the tools are too. `apply_patch` is an `Edit`.
_MATCHERS = {
    "PreToolUse": "Edit|Write|Bash|lain-.*",
    "PostToolUse": "Edit|Write|Bash|Read|Grep",
    "PostToolUseFailure": "Edit|Write|Bash",
    **dict.fromkeys(["UserPromptSubmit", "Stop", "SubagentStop", "SessionStart", "SessionEnd"], ""),
    "PreCompact": "",
}


def settings_files(request: Request) -> list[SettingsFile]:
    home = Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot")
    folder = request.root / ".github" if request.root else home
    wanted = hook_groups(request, "copilot", _MATCHERS, _TIMEOUT_SECONDS)
    return [
        hooks_file(folder / "hooks/lain.json", wanted),
        SettingsFile(
            folder / ("mcp.json" if request.root else "mcp-config.json"),
            json_syntax,
            partial(servers.add_server, table="mcpServers", command=own_command()),
            partial(servers.remove_server, table="mcpServers"),
            machine_paths=True,
        ),
        *(_shared_servers(request.root) if request.root else []),
    ]


def _shared_servers(root: Path) -> list[SettingsFile]:
    """Where there is a `.mcp.json`, Copilot reads no other. Claude Code may need the entry too."""
    settings, shared = claude_code.settings_files(Request(root))

    def remove(document: Document) -> None:
        if not rewriting.is_wired(settings, rewriting.read_bytes(settings.path)):
            shared.remove(document)

    return [replace(shared, remove=remove)] if shared.path.exists() else []
