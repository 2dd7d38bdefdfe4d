"""Put the proof's events, which are Claude Code's, as each other client would send them."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from lain_client.checkup.installed import Installed
from lain_client.coordinator import Json
from lain_client.rehearsal import run_hook
from lain_client.wiring import rewriting
from lain_client.wiring.entries import own_groups
from lain_client.wiring.plan import SettingsFile
from lain_client.wiring.scripts import runs_our_script
from lain_server.common.errors import LainError

_EVENTS = "PreToolUse", "PostToolUse", "SessionEnd"
# Loads the wired plugin as OpenCode does, and makes the call that the payload stands for.
_PLUGIN_DRIVER = """
const { hook_event_name: event, session_id: sessionID, cwd, ...sent } = await Bun.stdin.json();
const client = { session: { get: async () => ({}) }, tui: { showToast: async () => {} } };
const hooks = await (await import(process.argv.at(-1))).Lain({ client, directory: cwd });
const call = { tool: sent.tool_name, sessionID, callID: sent.tool_use_id, args: sent.tool_input };
const denied = (error) => console.log(JSON.stringify({ reason: error.message }));
if (event === "PreToolUse") await hooks["tool.execute.before"](call, call).catch(denied);
if (event === "PostToolUse") await hooks["tool.execute.after"](call, { output: "" });
if (event === "SessionEnd") await hooks["chat.message"]({ sessionID }, { message: {}, parts: [] });
await hooks.dispose();
"""


@dataclass(frozen=True, slots=True)
class _Dialect:
    tool: str
    arguments: Callable[[str, str, str], Json]
    """Of an edit, from its path, its old line and its new one."""
    events: Mapping[str, str] = field(default_factory=dict)
    """Those that it has another name for."""


def _named(*names: str) -> Callable[[str, str, str], Json]:
    return lambda *values: dict(zip(names, values, strict=True))


def _patch(path: str, old: str, new: str) -> Json:
    hunk = f"*** Update File: {path}\n@@\n-{old}\n+{new}\n"
    return {"command": f"*** Begin Patch\n{hunk}*** End Patch\n"}


_DIALECTS = {
    "codex": _Dialect("apply_patch", _patch),
    "copilot": _Dialect("Edit", _named("path", "old_str", "new_str")),
    "gemini": _Dialect(
        "replace",
        _named("file_path", "old_string", "new_string"),
        {"PreToolUse": "BeforeTool", "PostToolUse": "AfterTool"},
    ),
    "opencode": _Dialect("edit", _named("filePath", "oldString", "newString")),
}


def hooks_in(client: str, file: SettingsFile) -> Installed:
    """The hooks that the client would run for an edit, by Claude Code's names for the events."""
    if client == "opencode":
        command = shlex.join([_opencode(), "-e", _PLUGIN_DRIVER, file.path.as_uri()])
        # With this variable, OpenCode's binary is the JavaScript runtime that it is built on.
        runtime = {"BUN_BE_BUN": "1", "OPENCODE_PID": str(os.getpid())}
        return Installed(file.path, {event: {"command": command} for event in _EVENTS}, runtime)
    dialect = _DIALECTS[client]
    document = rewriting.parse(file.path, file.syntax, rewriting.read_bytes(file.path))
    hooks = {
        event: next(filter(runs_our_script, group["hooks"]))
        for event in _EVENTS
        for group in own_groups(document, dialect.events.get(event, event), runs_our_script)
        if _matches(group.get("matcher"), dialect.tool)
    }
    return Installed(file.path, hooks)


def deliver(client: str, installed: Installed, payload: Json, settings: Mapping[str, str]) -> str:
    dialect, event = _DIALECTS[client], payload["hook_event_name"]
    if event not in installed.hooks or payload.get("tool_name") == "Read":
        return ""
    sent = payload | {"hook_event_name": dialect.events.get(event, event)}
    if given := payload.get("tool_input"):
        arguments = dialect.arguments(given["file_path"], given["old_string"], given["new_string"])
        sent |= {"tool_name": dialect.tool, "tool_input": arguments}
    environment = {**settings, **installed.environment}
    answer = json.loads(run_hook(installed.hooks[event]["command"], sent, environment) or "{}")
    denial = {"permissionDecisionReason": answer.get("reason", "")}
    return json.dumps({"hookSpecificOutput": denial} | answer)


def _matches(matcher: object, tool: str) -> bool:
    try:
        return matcher in (None, "*") or bool(re.search(str(matcher), tool))
    except re.error:
        return False


def _opencode() -> str:
    folders = os.pathsep.join([*os.get_exec_path(), str(Path.home() / ".opencode/bin")])
    if program := shutil.which("opencode", path=folders):
        return program
    raise LainError("`opencode` is not on PATH, so its plugin was not run.")
