"""Find the `lain` command, which a hook's own Python may know nothing about."""

import contextlib
import os
import sys

from lain_hook import NotInstalled
from lain_hook.target import home

_PACKAGE_PARENT = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))


def inside_lain() -> bool:
    return "lain_client" in sys.modules


def own_command() -> list[str]:
    """Runs the `lain` of this interpreter, whatever modules the working folder holds."""
    script = f"{os.path.dirname(sys.executable)}/lain"
    return [script] if os.path.isfile(script) else [sys.executable, "-P", "-m", "lain_client"]


def find_lain() -> list[str]:
    if inside_lain():
        return own_command()
    for command in [*_beside_the_hooks(), _recorded(), *_on_the_path()]:
        if command and os.path.isfile(command[0]) and os.access(command[0], os.X_OK):
            return command
    raise NotInstalled(
        "The `lain` command is not installed. Get it with `pipx install .` in a clone of the "
        "lain-coordinator repository (`lain` on PyPI is another tool), then run `lain start`."
    )


def record(command: list[str]) -> None:
    """Leave word for a plugin's hooks, which are a copy and cannot see the installation."""
    if command == _recorded():
        return
    draft = f"{home()}/launcher.{os.getpid()}"
    with contextlib.suppress(OSError):
        os.makedirs(home(), mode=0o700, exist_ok=True)
        with open(draft, "wb") as file:
            file.write(b"\0".join(map(os.fsencode, command)))
        os.replace(draft, f"{home()}/launcher")


def _recorded() -> list[str]:
    try:
        with open(f"{home()}/launcher", "rb") as file:
            return [os.fsdecode(word) for word in file.read().split(b"\0") if word]
    except OSError:
        return []


def _beside_the_hooks() -> list[list[str]]:
    if _PACKAGE_PARENT.endswith("/site-packages/lain_client/plugin"):
        return [[os.path.normpath(f"{_PACKAGE_PARENT}/../../../../../bin/lain")]]
    source = os.path.dirname(os.path.dirname(_PACKAGE_PARENT))
    # Only lain's own source counts: a user's repository may hold a copy of the hooks.
    return [[f"{source}/.venv/bin/lain"]] if os.path.isdir(f"{source}/cli/lain_client") else []


def _on_the_path() -> list[list[str]]:
    folders = [
        *os.get_exec_path(),
        os.path.dirname(sys.executable),
        os.path.expanduser("~/.local/bin"),
    ]
    return [[f"{folder}/lain"] for folder in folders if os.path.isabs(folder)]
