"""Edits to a function, and the hook scripts around them."""

import json
import os
import re
import subprocess
import sys
import time
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks.speed.server import Server
from tests.support.window import HOOKS

PYTHON = [sys.executable, "-I", "-S"]
_FUNCTION = re.compile(r"\ndef ([a-z]\w*)\((.*?:)\n", re.DOTALL)


class Function:
    """A public function of a file. No edit repeats a content, so none is in a cache."""

    def __init__(self, file: Path, *, in_body: bool, number: int = 0) -> None:
        self.file, (self.name, rest) = file, _FUNCTION.findall(file.read_text())[number]
        self._opening, self._edits = f"\ndef {self.name}({rest if in_body else ''}", 0
        self._addition = "\n    extra = {}" if in_body else "extra{},"

    def next_edit(self) -> dict[str, str]:
        """The input of an Edit call that gives it one more parameter, or one more statement."""
        self._edits += 1
        old, self._opening = self._opening, self._opening + self._addition.format(self._edits)
        return {"file_path": str(self.file), "old_string": old, "new_string": self._opening}


def functions(root: Path, count: int, *, in_body: bool = False) -> list[Function]:
    """From files spread evenly over the package."""
    files = [f for f in sorted((root / "django").rglob("*.py")) if _FUNCTION.search(f.read_text())]
    return [
        Function(files[number * len(files) // count], in_body=in_body) for number in range(count)
    ]


def long_module(package: Path, lines: int) -> tuple[str, list[str]]:
    """Django's utility modules joined into one of this length, and its functions' names."""
    source, names = "", list[str]()
    for file in sorted((package / "utils").glob("*.py")):
        text = file.read_text()
        own = [name for name, _ in _FUNCTION.findall(text)]
        if source.count("\n") < lines and len({*names, *own}) == len(names) + len(own):
            source, names = source + text, names + own
    return source, names


def apply(edit: Mapping[str, str]) -> str:
    """Returns the file's earlier text."""
    file = Path(edit["file_path"])
    original = file.read_text()
    file.write_text(original.replace(edit["old_string"], edit["new_string"], 1))
    return original


def run_timed(
    command: Sequence[str | Path], env: Mapping[str, str], cwd: Path, stdin: bytes = b""
) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(command, input=stdin, env=env, cwd=cwd, stdout=subprocess.PIPE)
    seconds = time.perf_counter() - start
    done.check_returncode()
    return seconds, done.stdout.decode()


class Window:
    """A Claude Code window, whose hooks are timed as whole processes."""

    def __init__(self, server: Server, **settings: str) -> None:
        self._server, self._session = server, str(uuid.uuid4())
        self.env = server.env | settings
        self.env |= {"CLAUDE_CODE_SESSION_ID": self._session, "CLAUDE_PID": str(os.getpid())}

    def payload(self, event: str, edit: Mapping[str, str], **more: object) -> dict[str, object]:
        return {
            "session_id": self._session,
            "cwd": str(self._server.root),
            "hook_event_name": event,
            "tool_name": "Edit",
            "tool_input": edit,
            "tool_use_id": f"toolu_{hash(repr(edit)):x}",
            **more,
        }

    def bare_python(self) -> float:
        return run_timed([*PYTHON, "-c", "pass"], self.env, self._server.root)[0]

    def read(self, file: Path) -> None:
        given = {"file_path": str(file)}
        self._hook("post_edit.py", self.payload("PostToolUse", given, tool_name="Read"))

    def before(self, edit: Mapping[str, str]) -> float:
        seconds, output = self._hook("pre_edit.py", self.payload("PreToolUse", edit))
        if "permissionDecision" in output or "protection is off" in output:
            raise RuntimeError(f"an edit did not go through: {output}")
        return seconds

    def after(self, edit: Mapping[str, str]) -> tuple[float, bool]:
        """Make the edit. Also says whether the hook brought its report."""
        response = {"originalFile": apply(edit)}
        payload = self.payload("PostToolUse", edit, tool_response=response)
        seconds, output = self._hook("post_edit.py", payload)
        return seconds, "your edit to" in output

    def status_line(self) -> float:
        seconds, output = self._hook("statusline.py", self.payload("Status", {}))
        if "peer" not in output:
            raise RuntimeError(f"the status line had no counts: {output}")
        return seconds

    def stop(self) -> tuple[float, bool]:
        """End the turn. Also says whether the finish check ended, and named broken uses."""
        seconds, output = self._hook("session.py", self.payload("Stop", {}))
        return seconds, "still broken" in output.lower() and "unfinished" not in output

    def _hook(self, script: str, payload: object) -> tuple[float, str]:
        command = [*PYTHON, HOOKS / script]
        return run_timed(command, self.env, self._server.root, json.dumps(payload).encode())
