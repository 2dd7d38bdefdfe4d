"""Claude Code: hooks and approvals in its settings, and `lain mcp` as a server."""

import os
from functools import partial
from pathlib import Path

from lain_client.wiring import claude_hooks, entries, json_syntax, status_line
from lain_client.wiring.plan import Document, Request, SettingsFile
from lain_client.wiring.servers import add_server, remove_server
from lain_hook.launcher import own_command
from lain_server.repo.checkout import Checkout

TITLE = "Claude Code"
AFTERWARDS = "Windows that are already open need a restart."
_ALLOWED = ("permissions", "allow")
_TOOLS = "mcp__lain"
_COMMAND_VARIABLE = "LAIN_COMMAND"
# .mcp.json is shared through git, so this machine's path comes from the local settings. The client
# hands those variables to the process, but does not expand them in the file: hence a shell.
_PORTABLE_COMMAND = [
    "sh",
    "-c",
    f'[ -x "${_COMMAND_VARIABLE}" ] && exec "${_COMMAND_VARIABLE}" "$@"; exec lain "$@"',
    "lain",
]


def settings_files(request: Request) -> list[SettingsFile]:
    if request.root:
        settings, servers = request.root / ".claude/settings.local.json", request.root / ".mcp.json"
        command = _PORTABLE_COMMAND
    else:
        settings = config_folder() / "settings.json"
        servers = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")
        command = own_command()
    add = partial(add_server, table="mcpServers", command=command)
    remove = partial(remove_server, table="mcpServers")
    return [
        SettingsFile(
            settings,
            json_syntax,
            partial(_add_settings, request),
            _remove_settings,
            machine_paths=True,
            secret=request.http,
        ),
        # The client keeps its account details in the user's file.
        SettingsFile(servers, json_syntax, add, remove, secret=not request.root),
    ]


def claude_roots(checkout: Checkout | None) -> list[Path]:
    """Whose local settings apply here: a linked worktree also gets the main checkout's."""
    if checkout is None:
        return []
    has_main = checkout.is_linked_worktree and checkout.common_dir.name == ".git"
    return [checkout.root, checkout.common_dir.parent] if has_main else [checkout.root]


def settings_paths(checkout: Checkout | None) -> list[Path]:
    """All that apply here. Those that win come first."""
    local = [root / ".claude/settings.local.json" for root in claude_roots(checkout)]
    shared = [checkout.root / ".claude/settings.json"] if checkout else []
    return [*local, *shared, config_folder() / "settings.json"]


def config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def _add_settings(request: Request, settings: Document) -> None:
    entries.set_hooks(settings, claude_hooks.wanted_groups(http=request.http), claude_hooks.is_ours)
    entries.include(settings, *_ALLOWED, item=_TOOLS)
    status_line.add(settings, wanted=request.status_line)
    if request.root:
        entries.include(settings, "enabledMcpjsonServers", item="lain")
        if len(command := own_command()) == 1:
            entries.table_at(settings, "env")[_COMMAND_VARIABLE] = command[0]


def _remove_settings(settings: Document) -> None:
    entries.set_hooks(settings, {}, claude_hooks.is_ours)
    entries.exclude(settings, *_ALLOWED, item=_TOOLS)
    entries.exclude(settings, "enabledMcpjsonServers", item="lain")
    entries.discard(settings, "env", _COMMAND_VARIABLE)
    status_line.remove(settings)
