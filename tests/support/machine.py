"""A user's machine in a scratch folder: the `lain` command, and coordinators started on demand."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.coordinator import free_port
from tests.support.repo import GIT_ENV
from tests.support.window import HOOKS

LAIN = Path(sys.executable).with_name("lain")


class Machine:
    def __init__(self, folder, cwd):
        self.home, self.user_home, self.port = folder / "home", folder / "user", free_port()
        self.cwd, self.url = cwd, f"http://localhost:{self.port}"
        self.user_home.mkdir()
        self.settings = {"LAIN_HOME": str(self.home), "LAIN_URL": self.url, "LAIN_AUTOSTART": "1"}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.coordinators():
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def use(self, coordinator):
        self.settings, self.url = coordinator.env, coordinator.url
        return self

    @property
    def env(self):
        return os.environ | GIT_ENV | {"HOME": str(self.user_home)} | self.settings

    def run(self, *command, cwd=None, stdin="", **env):
        return subprocess.run(
            list(map(str, command)),
            cwd=cwd or self.cwd,
            env=self.env | env,
            input=stdin,
            capture_output=True,
            text=True,
        )

    def lain(self, *arguments, exits=0, **how):
        done = self.run(LAIN, *arguments, **how)
        assert done.returncode == exits, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    def json(self, *arguments, **how):
        return json.loads(self.lain(*arguments, "--json", **how).stdout)

    def hook(self, script, payload, *arguments, folder=HOOKS, **how):
        stdin = payload if isinstance(payload, str) else json.dumps(payload)
        command = sys.executable, "-I", "-S", folder / script, *arguments
        done = self.run(*command, stdin=stdin, **how)
        assert done.returncode == 0
        assert "Traceback" not in done.stderr
        return done

    def coordinators(self):
        """The processes that were started for this machine's own port and home."""
        found = []
        for process in psutil.process_iter(["cmdline"]):
            words = process.info["cmdline"] or []
            with suppress(psutil.Error):
                if "--background" in words and process.environ().get("LAIN_HOME") == str(self.home):
                    found.append(process)
        return found


def edit_payload(file, session="window-a", event="PreToolUse"):
    return {
        "session_id": session,
        "cwd": str(file.parent),
        "hook_event_name": event,
        "tool_name": "Edit",
        "tool_input": {"file_path": str(file), "old_string": "a", "new_string": "b"},
        "tool_use_id": f"toolu_{session}",
    }
