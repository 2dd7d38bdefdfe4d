"""`lain setup`."""

import os
import shlex
import shutil
from pathlib import Path
from typing import Annotated

import typer

from lain_client.here import checkout_here
from lain_client.options import AsJson
from lain_client.output import print_json, print_text, warn
from lain_hook import launcher
from lain_server.common.errors import LainError
from lain_server.common.text import plain
from lain_server.repo.checkout import Checkout

_STATUS_LINE = "`lain statusline` shows peers, conflicts and breaks."
_BESIDE_YOUR_OWN = "To add lain's to your own status line, pipe its input to `lain statusline`."


def setup(
    agent: Annotated[
        str, typer.Option(help="claude-code, codex, copilot, gemini or opencode.")
    ] = "claude-code",
    user: Annotated[bool, typer.Option("--user", help="For all of your repositories.")] = False,
    http: Annotated[bool, typer.Option("--http", help="Faster hooks, with no process.")] = False,
    statusline: Annotated[
        bool, typer.Option("--statusline", help="Also Claude Code's status line, if you have none.")
    ] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take the wiring out again.")] = False,
    as_json: AsJson = False,
) -> None:
    """Wire a client's hooks and MCP to lain, for this checkout."""
    from lain_client.wiring import installing
    from lain_client.wiring.clients import CLIENTS
    from lain_client.wiring.plan import Request

    if agent not in CLIENTS:
        raise LainError(f"--agent must be one of {', '.join(CLIENTS)}, not '{plain(agent)}'.")
    client, checkout = CLIENTS[agent], None if user else checkout_here()
    if not user and not checkout:
        raise LainError("This folder is not in a git checkout. Change to one, or add --user.")
    if statusline and agent != "claude-code":
        raise LainError("--statusline is for Claude Code. Elsewhere, call `lain statusline`.")
    in_place = _status_lines(checkout) if agent == "claude-code" and not remove else {}
    users = next((path for path, is_ours in in_place.items() if not is_ours), None)
    request = Request(checkout.root if checkout else None, http, statusline and not users)
    files = client.settings_files(request)
    subject = f"{client.TITLE} for {checkout.root if checkout else 'all of your repositories'}"
    if remove:
        changes, warnings = installing.uninstall(files, checkout)
        summary = f"Unwired {subject}." if changes else f"Nothing was wired in {subject}."
    else:
        changes, warnings = installing.install(files, checkout)
        launcher.record(launcher.own_command())
        summary = f"Wired {subject}." if changes else f"Already wired: {subject}."
    if statusline and users:
        warnings.append(f"Your status line in {users} stays. {_BESIDE_YOUR_OWN}")
    paths = [str(change.file.path) for change in changes]
    for warning in warnings:
        warn(warning)
    if as_json:
        print_json({"agent": agent, "wired": not remove, "changed": paths, "warnings": warnings})
        return
    print_text("\n  ".join([summary, *paths]))
    if changes and not remove:
        print_text(f"{client.AFTERWARDS} `lain doctor` proves that it works.{_path_advice()}")
        if agent == "claude-code" and not statusline and (users or not in_place):
            turn_on = f"Turn it on with `lain setup {'--user ' * user}--statusline`."
            print_text(f"{_STATUS_LINE} {_BESIDE_YOUR_OWN if users else turn_on}")


def _status_lines(checkout: Checkout | None) -> dict[Path, bool]:
    from lain_client.wiring import claude_code, status_line

    return status_line.owners(claude_code.settings_paths(checkout))


def _path_advice() -> str:
    command = launcher.own_command()
    if shutil.which("lain") or len(command) > 1:
        return ""
    link = shlex.join(["ln", "-s", command[0], os.path.expanduser("~/.local/bin/lain")])
    return f"\nAgents run `lain smoke` by name, and `lain` is not on your PATH. One fix: {link}"
