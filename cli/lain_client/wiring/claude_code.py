"""Claude Code: hooks and approvals in its settings, and `lain mcp` as a server."""

import os
from functools import partial
from pathlib import Path

from lain_client.wiring import claude_hooks, entries, json_syntax
from lain_client.wiring.plan import Document, Request, SettingsFile
from lain_hook.launcher import own_command

TITLE = "Claude Code"
AFTERWARDS = "Windows that are already open need a restart."
_SERVER = ("mcpServers", "lain")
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
    add_settings, add_server = partial(_add_settings, request), partial(_add_server, command)
    return [
        SettingsFile(
            settings,
            json_syntax,
            add_settings,
            _remove_settings,
            machine_paths=True,
            secret=request.http,
        ),
        # The client keeps its account details in the user's file.
        SettingsFile(servers, json_syntax, add_server, _remove_server, secret=not request.root),
    ]


def config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def _add_settings(request: Request, settings: Document) -> None:
    entries.set_hooks(settings, claude_hooks.wanted_groups(http=request.http), claude_hooks.is_ours)
    entries.include(settings, *_ALLOWED, item=_TOOLS)
    if request.root:
        entries.include(settings, "enabledMcpjsonServers", item="lain")
        if len(command := own_command()) == 1:
            entries.table_at(settings, "env")[_COMMAND_VARIABLE] = command[0]


def _remove_settings(settings: Document) -> None:
    entries.set_hooks(settings, {}, claude_hooks.is_ours)
    entries.exclude(settings, *_ALLOWED, item=_TOOLS)
    entries.exclude(settings, "enabledMcpjsonServers", item="lain")
    entries.discard(settings, "env", _COMMAND_VARIABLE)


def _add_server(command: list[str], servers: Document) -> None:
    if entries.value_at(servers, *_SERVER) and not _has_our_server(servers):
        raise ValueError('it has another MCP server named "lain", which needs a new name')
    program, *arguments = command
    entries.table_at(servers, *_SERVER).update(command=program, args=[*arguments, "mcp"])


def _remove_server(servers: Document) -> None:
    if _has_our_server(servers):
        entries.discard(servers, *_SERVER)


def _has_our_server(servers: Document) -> bool:
    arguments = entries.value_at(servers, *_SERVER, "args")
    return isinstance(arguments, list) and arguments[-1:] == ["mcp"]
