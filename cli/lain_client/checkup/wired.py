"""Check each client's wiring, and the interpreter and scripts that it names."""

import os
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from lain_client.checkup.findings import Finding
from lain_client.checkup.installed import Installed
from lain_client.wiring import rewriting
from lain_client.wiring.clients import CLIENTS
from lain_client.wiring.plan import Document, Request, SettingsFile
from lain_server.common.errors import LainError


def check_setups(root: Path | None) -> Iterator[Finding]:
    """One finding for each client and scope that `lain setup` has wired."""
    for name, client in CLIENTS.items():
        for scope in dict.fromkeys([root, None]):
            files = client.settings_files(Request(scope))
            command = f"lain setup --agent {name}{'' if scope else ' --user'}"
            try:
                if not rewriting.is_wired(files[0], rewriting.read_bytes(files[0].path)):
                    continue
                if _uses_http(files[0]):
                    files, command = (
                        client.settings_files(Request(scope, True)),
                        f"{command} --http",
                    )
                stale = [
                    each for each in map(rewriting.with_lain, files) if each.after != each.before
                ]
            except LainError as error:
                yield Finding("wiring", "degraded", str(error), f"Then run `{command}`.")
                continue
            if stale:
                detail = f"{stale[0].file.path} is not as this copy of lain would wire it."
                yield Finding("wiring", "degraded", detail, f"Run `{command}`.")
            else:
                yield Finding("wiring", "ready", f"{client.TITLE}, in {files[0].path}.")


def check_hooks_allowed(settings: dict[Path, Document]) -> Iterator[Finding]:
    deciding = [path for path, document in settings.items() if "disableAllHooks" in document]
    if deciding and settings[deciding[0]]["disableAllHooks"]:
        detail = f"{deciding[0]} turns off all hooks."
        yield Finding("wiring", "unusable", detail, "Take out disableAllHooks.")


def check_interpreter(installed: Installed) -> Finding:
    commands = [hook["command"] for hook in installed.hooks.values() if "command" in hook]
    program, fix = "", "Run `lain setup` again."
    for command in commands:
        for name, value in installed.environment.items():
            command = command.replace(f"${{{name}}}", value)
        words = shlex.split(command)
        program = shutil.which(words[0]) or ""
        if not program:
            return Finding("interpreter", "unusable", f"The hooks' {words[0]} is gone.", fix)
        for script in words[1:]:
            if script.endswith(".py") and os.path.isabs(script) and not os.path.isfile(script):
                return Finding("interpreter", "unusable", f"The hook {script} is gone.", fix)
    if "/shims/" in program:
        detail = f"{program} is a version manager's shim, which slows every tool call."
        return Finding("interpreter", "degraded", detail, "`lain setup` records the real one.")
    return Finding("interpreter", "ready", program or "None is needed.")


def _uses_http(file: SettingsFile) -> bool:
    return b'"Lain-Env-' in (rewriting.read_bytes(file.path) or b"")
