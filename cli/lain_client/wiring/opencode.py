"""OpenCode: one small plugin file, which loads lain's own and adds `lain mcp` as a server."""

import os
from pathlib import Path

from lain_client.wiring import plugin_syntax
from lain_client.wiring.other_clients import refuse_http
from lain_client.wiring.plan import Request, SettingsFile
from lain_client.wiring.scripts import hooks_folder, script_words
from lain_hook.launcher import own_command

TITLE = "OpenCode"
AFTERWARDS = "Windows that are already open need a restart."


def settings_files(request: Request) -> list[SettingsFile]:
    refuse_http(request, "opencode")
    configs = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    folder = request.root / ".opencode" if request.root else configs / "opencode"
    wiring = {
        "plugin": (hooks_folder() / "opencode.mjs").as_uri(),
        "hook": script_words("session.py", "--client", "opencode"),
        "mcp": [*own_command(), "mcp"],
    }
    return [
        SettingsFile(
            folder / "plugins/lain.js",
            plugin_syntax,
            lambda document: document.update(wiring),
            lambda document: document.clear(),
            machine_paths=True,
        )
    ]
