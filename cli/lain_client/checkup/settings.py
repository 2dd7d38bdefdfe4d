"""Check the settings and the smoke commands, without running those."""

import os
import re
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path

from lain_client.checkup.findings import Finding
from lain_server.common.settings import SETTINGS_FILE, load_settings


def check_settings(root: Path | None) -> Iterator[Finding]:
    if root is None:
        detail = "This folder is not in a git checkout, so only claims work here."
        yield Finding("checkout", "degraded", detail, "Change to a checkout, or run `git init`.")
        return
    settings = load_settings(os.environ, root)
    for problem in settings.problems:
        yield Finding("settings", "degraded", problem, "Correct it or take it out.")
    commands = {"smoke_cmd": settings.smoke_cmd, "broad_smoke_cmd": settings.broad_smoke_cmd}
    if not any(commands.values()):
        hint = f'To have one, put smoke_cmd = "pytest -q" in {SETTINGS_FILE}.'
        yield Finding("smoke", "ready", f"No smoke command is set. {hint}")
    for name, command in commands.items():
        if command and (fault := _fault_in(command, root)):
            fix = f"Correct {name} in {SETTINGS_FILE}, or LAIN_{name.upper()}."
            yield Finding("smoke", "degraded", f"`{command}` cannot run: {fault}.", fix)
        elif command:
            yield Finding("smoke", "ready", f"{name} is `{command}`.")


def _fault_in(command: str, root: Path) -> str:
    if not _shell_accepts(["-n", "-c", command], root):
        return "it is not a whole shell command"
    try:
        words = shlex.split(command, comments=True)
    except ValueError:
        return ""
    program = next((word for word in words if not re.match(r"\w+=", word)), "")
    is_plain_name = re.fullmatch(r"[\w./+-]+", program) and "PATH=" not in command
    if is_plain_name and not _shell_accepts(["-c", 'command -v -- "$0"', program], root):
        return f"{program} is not found"
    return ""


def _shell_accepts(arguments: list[str], root: Path) -> bool:
    done = subprocess.run(["/bin/sh", *arguments], cwd=root, capture_output=True, check=False)
    return done.returncode == 0
