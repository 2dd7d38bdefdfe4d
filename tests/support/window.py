"""A Claude Code window as its hooks see it: the client's payloads, through the real scripts.

A coordinator in the test's own process is sent them directly.
"""

import json
import os
import subprocess
import sys
import uuid
from dataclasses import dataclass
from pathlib import Path

from tests.support.coordinator import unwrap
from tests.support.repo import GIT_ENV

HOOKS = Path(__file__).resolve().parents[2] / "hooks" / "claude-code"


@dataclass
class Said:
    """What one or more hooks printed."""

    denial: str = ""
    context: str = ""
    notice: str = ""
    conflict: dict | None = None

    @property
    def text(self):
        """All that reaches the model."""
        return self.denial + self.context

    def __add__(self, later):
        return Said(
            self.denial + later.denial,
            "\n".join(filter(None, [self.context, later.context])),
            self.notice + later.notice,
            self.conflict or later.conflict,
        )


def said_in(stdout, stderr):
    output = json.loads(stdout or "{}")
    specific = output.get("hookSpecificOutput", {})
    assert specific.get("permissionDecision") in (None, "deny")
    return Said(
        specific.get("permissionDecisionReason", ""),
        specific.get("additionalContext", "") + output.get("reason", ""),
        output.get("systemMessage", ""),
        json.loads(stderr) if stderr else None,
    )


class Window:
    def __init__(self, coordinator, repo, name=None, *, session_id=None, agent_id=None, **env):
        self.coordinator, self.repo, self.agent_id = coordinator, repo, agent_id
        self.session_id = session_id or str(uuid.uuid4())
        self.own_env = {key: str(value) for key, value in env.items()}
        self.own_env |= {"LAIN_AGENT_NAME": name} if name else {}

    @property
    def env(self):
        """The environment of its hooks and of the commands in its shell."""
        session = {"CLAUDE_CODE_SESSION_ID": self.session_id}
        path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        return os.environ | path | self.coordinator.env | session | self.own_env

    def subagent(self, agent_id):
        return Window(
            self.coordinator,
            self.repo,
            session_id=self.session_id,
            agent_id=agent_id,
            **self.own_env,
        )

    def hook(self, event, **fields):
        script = "session"
        if event.startswith(("PreTool", "PostTool")):
            script = "pre_edit" if event == "PreToolUse" else "post_edit"
        payload = {
            "session_id": self.session_id,
            "cwd": str(self.repo.root),
            "hook_event_name": event,
        }
        payload |= {"agent_id": self.agent_id} if self.agent_id else {}
        if self.coordinator.is_in_process:
            return said_in(*self.coordinator.hook(payload | fields, self.env))
        done = subprocess.run(
            [sys.executable, "-I", "-S", (self.coordinator.hooks or HOOKS) / f"{script}.py"],
            input=json.dumps(payload | fields),
            env=self.env,
            cwd=self.repo.root,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0
        return said_in(done.stdout, done.stderr)

    def before(self, tool, **given):
        """Begin a tool call. `after` finishes it."""
        self.last_call = {
            "tool_name": tool,
            "tool_input": given,
            "tool_use_id": f"toolu_{uuid.uuid4().hex}",
        }
        return self.hook("PreToolUse", **self.last_call)

    def after(self, event="PostToolUse", **response):
        return self.hook(event, **self.last_call, tool_response=response)

    def begin_edit(self, path, old="", new=""):
        return self.before("Edit", file_path=str(self.repo / path), old_string=old, new_string=new)

    def edit(self, path, old, new):
        said, file = self.begin_edit(path, old, new), self.repo / path
        if said.denial:
            return said
        original = file.read_text()
        assert old in original
        file.write_text(original.replace(old, new, 1))
        return said + self.after(originalFile=original)

    def write(self, path, content):
        file = self.repo / path
        said = self.before("Write", file_path=str(file), content=content)
        if said.denial:
            return said
        original = file.read_text() if file.exists() else None
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content)
        return said + self.after(originalFile=original)

    def read(self, path, first=1, count=None):
        lines = (self.repo / path).read_text(errors="replace").split("\n")
        shown = lines[first - 1 :][:count]
        file = {"content": "\n".join(shown), "startLine": first, "numLines": len(shown)}
        response = {"type": "text", "file": file | {"totalLines": len(lines)}}
        given = {"file_path": str(self.repo / path)}
        return self.hook("PostToolUse", tool_name="Read", tool_input=given, tool_response=response)

    def bash(self, command):
        said = self.before("Bash", command=command)
        if said.denial:
            return said
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=self.repo.root,
            env=self.env | GIT_ENV,
            capture_output=True,
            text=True,
        )
        event = "PostToolUseFailure" if done.returncode else "PostToolUse"
        self.output = done.stdout + done.stderr
        return said + self.after(event, stdout=done.stdout, stderr=done.stderr)

    def call(self, tool, **arguments):
        """An MCP call by the model, which its PreToolUse hook announces."""
        self.before(f"mcp__lain__{tool}", **arguments)
        meta = {"claudecode/toolUseId": self.last_call["tool_use_id"]}
        return unwrap(self.coordinator.raw(tool, arguments, headers={}, meta=meta))

    def end_batch(self):
        return self.hook("PostToolBatch", tool_calls=[])

    def stop(self, again=False):
        return self.hook("SubagentStop" if self.agent_id else "Stop", stop_hook_active=again)
