"""A scratch repository with a coordinator of its own, apart from the user's."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from lain_client.coordinator import START_SECONDS, Coordinator, Json
from lain_client.progress import wait_for_index
from lain_client.rehearsal import run_hook
from lain_client.wiring.claude_hooks import EVENTS
from lain_client.wiring.scripts import script_command
from lain_hook import Unavailable, starter
from lain_server.common.errors import LainError

_NO_GIT_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


@contextmanager
def stage(files: Mapping[str, str]) -> Iterator[Path]:
    """Takes over this process's environment and working folder."""
    with tempfile.TemporaryDirectory(prefix="lain-demo-", ignore_cleanup_errors=True) as scratch:
        root = Path(scratch, "shop").resolve()
        _isolate(root.with_name("home"))
        _commit(root, files)
        os.chdir(root)
        lain = Coordinator()
        try:
            lain.start()
            wait_for_index(lain, START_SECONDS)
            yield root
        finally:
            with suppress(Unavailable):
                starter.stop(lain.target, START_SECONDS)


def through_the_scripts(payload: Json, settings: Mapping[str, str]) -> str:
    script, _ = EVENTS[payload["hook_event_name"]]
    return run_hook(script_command(script), payload, settings)


def run_lain(agent: str, root: Path, *arguments: str) -> str:
    """What the command prints in that agent's shell."""
    done = subprocess.run(
        [sys.executable, "-m", "lain_client", *arguments],
        cwd=root,
        env=os.environ | _NO_GIT_SETTINGS | {"LAIN_AGENT_NAME": agent},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    return done.stdout.strip()


def _isolate(home: Path) -> None:
    for name in list(os.environ):
        if name.startswith(("LAIN_", "LIEN_", "CLAUDE", "GIT_")):
            del os.environ[name]
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{probe.getsockname()[1]}"
    os.environ.update(LAIN_HOME=str(home), LAIN_URL=url, LAIN_AUTOSTART="0")


def _commit(root: Path, files: Mapping[str, str]) -> None:
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    identity = ["config", "user.name", "lain"], ["config", "user.email", "demo@example.com"]
    try:
        for command in (
            ["init", "-b", "main"],
            *identity,
            ["add", "."],
            ["commit", "-m", "Open the shop"],
        ):
            subprocess.run(
                ["git", *command],
                cwd=root,
                env=os.environ | _NO_GIT_SETTINGS,
                capture_output=True,
                check=True,
            )
    except (OSError, subprocess.CalledProcessError) as error:
        raise LainError(f"The demo needs a working git on PATH: {error}") from None
