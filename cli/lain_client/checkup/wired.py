"""Check each client's wiring, and the interpreter and scripts that it names."""

import os
import shlex
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lain_client.checkup.findings import Finding
from lain_client.checkup.installed import Installed
from lain_client.wiring import claude_code, rewriting
from lain_client.wiring.claude_code import claude_roots
from lain_client.wiring.clients import CLIENTS
from lain_client.wiring.plan import Document, Request, SettingsFile
from lain_server.common.errors import LainError
from lain_server.repo.checkout import Checkout


@dataclass(frozen=True, slots=True)
class Setup:
    """One client, wired in one scope by `lain setup`."""

    name: str
    title: str
    file: SettingsFile
    """The one with the hooks."""
    command: str
    finding: Finding
    has_our_hooks: bool = False
    """They are exactly what this copy of lain would write."""


def find_setups(checkout: Checkout | None) -> Iterator[Setup]:
    here = [checkout.root] if checkout else []
    for name in CLIENTS:
        for scope in [*(claude_roots(checkout) if name == "claude-code" else here), None]:
            if setup := _setup_in(name, scope, is_borrowed=scope not in [*here, None]):
                yield setup


def _setup_in(name: str, scope: Path | None, *, is_borrowed: bool) -> Setup | None:
    client, command = CLIENTS[name], f"lain setup --agent {name}{'' if scope else ' --user'}"
    files = client.settings_files(Request(scope))
    file, where = files[0], f" in {scope}" * is_borrowed
    try:
        if not rewriting.is_wired(file, rewriting.read_bytes(file.path)):
            return None
        if name == "claude-code" and _uses_http(file):
            files, command = client.settings_files(Request(scope, True)), f"{command} --http"
        rewrites = map(rewriting.with_lain, files[:1] if is_borrowed else files)
        stale = [each.file.path for each in rewrites if each.after != each.before]
    except LainError as error:
        finding = Finding("wiring", "degraded", str(error), f"Then run `{command}`{where}.")
        return Setup(name, client.TITLE, file, command, finding)
    finding = Finding("wiring", "ready", f"{client.TITLE}, in {file.path}.")
    if stale:
        detail = f"{stale[0]} is not as this copy of lain would wire it."
        finding = Finding("wiring", "degraded", detail, f"Run `{command}`{where}.")
    return Setup(name, client.TITLE, file, command, finding, file.path not in stale)


def check_worktree_tools(checkout: Checkout, installations: list[Installed]) -> Iterator[Finding]:
    """A worktree gets the main checkout's hooks, but only its own `.mcp.json`."""
    servers = [claude_code.settings_files(Request(scope))[1] for scope in (checkout.root, None)]
    is_plugin = any(each.environment for each in installations)
    if is_plugin or any(rewriting.is_wired(it, rewriting.read_bytes(it.path)) for it in servers):
        return
    detail = "Edits are protected, but this worktree has no .mcp.json with lain's MCP tools."
    fix = "Run `lain setup` here, or commit the main checkout's .mcp.json for all new worktrees."
    yield Finding("tools", "ready", detail, fix)


def check_hooks_allowed(settings: dict[Path, Document]) -> Iterator[Finding]:
    deciding = [path for path, document in settings.items() if "disableAllHooks" in document]
    if deciding and settings[deciding[0]]["disableAllHooks"]:
        detail = f"{deciding[0]} turns off all hooks."
        yield Finding("wiring", "unusable", detail, "Take out disableAllHooks.")


def check_interpreter(installed: Installed, setup_command: str = "lain setup") -> Finding:
    commands = [hook["command"] for hook in installed.hooks.values() if "command" in hook]
    program, fix = "", f"Run `{setup_command}` again."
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
