"""Stand in for a Claude Code window, by sending its payloads through real hooks."""

import json
import os
import subprocess
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from lain_client.coordinator import Json
from lain_hook.target import CLIENT_PREFIXES

Deliver = Callable[[Json, Mapping[str, str]], str]
"""Takes a payload and the window's settings to a hook, and gives back what it printed."""


@dataclass(frozen=True, slots=True)
class Said:
    denial: str = ""
    context: str = ""
    notice: str = ""


class Window:
    def __init__(self, name: str, folder: Path, deliver: Deliver, **settings: str) -> None:
        self.name, self._folder, self._deliver = name, folder, deliver
        self._settings = {"LAIN_AGENT_NAME": name, **settings}
        self._session_id = str(uuid.uuid4())
        self._call: Json = {}

    def hook(self, event: str, **fields: object) -> Said:
        common = {"session_id": self._session_id, "cwd": str(self._folder)}
        printed = self._deliver({**common, "hook_event_name": event, **fields}, self._settings)
        output = json.loads(printed or "{}")
        specific = output.get("hookSpecificOutput", {})
        return Said(
            specific.get("permissionDecisionReason", ""),
            specific.get("additionalContext", ""),
            output.get("systemMessage", ""),
        )

    def read(self, path: str) -> Said:
        given = {"file_path": str(self._folder / path)}
        return self.hook("PostToolUse", tool_name="Read", tool_input=given, tool_response={})

    def begin(self, tool: str, path: str, **given: str) -> Said:
        """Ask to make an edit, which `finish` then makes."""
        self._call = {
            "tool_name": tool,
            "tool_input": {"file_path": str(self._folder / path), **given},
            "tool_use_id": f"toolu_{uuid.uuid4().hex}",
        }
        return self.hook("PreToolUse", **self._call)

    def finish(self) -> Said:
        given = self._call["tool_input"]
        file = Path(given["file_path"])
        original = file.read_text() if file.exists() else None
        if "content" in given:
            file.write_text(given["content"])
        else:
            file.write_text((original or "").replace(given["old_string"], given["new_string"], 1))
        return self.hook("PostToolUse", **self._call, tool_response={"originalFile": original})


def run_hook(command: str, payload: Json, settings: Mapping[str, str]) -> str:
    # Run from an agent's shell, a rehearsal must not be taken for that agent.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith((*CLIENT_PREFIXES, "LAIN_PARENT_"))
    }
    done = subprocess.run(
        command,
        shell=True,
        input=json.dumps(payload),
        env=inherited | dict(settings),
        cwd=payload["cwd"],
        capture_output=True,
        text=True,
        timeout=30,
        check=False,
    )
    return done.stdout
