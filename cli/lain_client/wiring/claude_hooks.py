"""Which of Claude Code's events go to which hook."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from lain_client.wiring.entries import Groups, Hook
from lain_client.wiring.scripts import runs_our_script, script_command
from lain_hook.target import IMPORT_VARIABLES, Target, home
from lain_server.api.singleton import local_token
from lain_server.common.home import MAILBOX
from lain_server.common.settings import PARSERS

ROUTE = "/hooks/claude-code"
TIMEOUT_SECONDS = 5
_WRITING_TOOLS = "Edit|Write|MultiEdit|NotebookEdit|Bash|PowerShell|ExitWorktree"
_LAIN_TOOLS = "^mcp__(plugin_lain_)?lain__"
EVENTS = {
    "PreToolUse": ("pre_edit.py", [_WRITING_TOOLS, _LAIN_TOOLS]),
    "PostToolUse": ("post_edit.py", [f"{_WRITING_TOOLS}|Read"]),
    "PostToolUseFailure": ("post_edit.py", [f"{_WRITING_TOOLS}|Read"]),
    "PostToolBatch": ("post_edit.py", [""]),
    "UserPromptSubmit": ("session.py", [""]),
    "Stop": ("session.py", [""]),
    "StopFailure": ("session.py", [""]),
    "TeammateIdle": ("session.py", [""]),
    "SubagentStart": ("session.py", [""]),
    "SubagentStop": ("session.py", [""]),
    "SessionStart": ("session.py", [""]),
    "SessionEnd": ("session.py", [""]),
    "Interrupt": ("session.py", [""]),
    "FileChanged": ("wake.py", [MAILBOX]),
}
# Only a script can start a coordinator, and say which process the window is.
_ALWAYS_SCRIPTS = ("SessionStart", "UserPromptSubmit", "FileChanged")
_WAKING = {
    "timeout": 30,
    "asyncRewake": True,
    "rewakeMessage": "What you were waiting for has come:",
    "rewakeSummary": "lain: the wait is over",
}


def groups(command_for: Callable[[str], str], http_hook: Hook | None = None) -> Groups:
    wired = {}
    for event, (script, matchers) in EVENTS.items():
        command = {"type": "command", "command": command_for(script), "timeout": TIMEOUT_SECONDS}
        command |= _WAKING if event == "FileChanged" else {}
        hook = http_hook if http_hook and event not in _ALWAYS_SCRIPTS else command
        wired[event] = [_group(matcher, hook) for matcher in matchers]
    return wired


def wanted_groups(*, http: bool) -> Groups:
    return groups(script_command, _http_hook() if http else None)


def is_ours(hook: Hook) -> bool:
    return runs_our_script(hook) or str(hook.get("url", "")).endswith(ROUTE)


def _group(matcher: str, hook: Hook) -> dict[str, Any]:
    return ({"matcher": matcher} if matcher else {}) | {"hooks": [dict(hook)]}


def _http_hook() -> Hook:
    target = Target()
    variables = [*(f"LAIN_{name.upper()}" for name in PARSERS), "LIEN_GATE"]
    variables += map(bytes.decode, IMPORT_VARIABLES if target.is_loopback else ())
    headers = {f"Lain-Env-{name}": f"${name}" for name in variables}
    headers["Authorization"] = "Bearer $LAIN_API_KEY"
    if target.is_loopback:
        Path(home()).mkdir(0o700, parents=True, exist_ok=True)
        headers["Lain-Token"] = local_token(Path(home()))
    # Node may take `localhost` for ::1, where the coordinator does not listen.
    url = target.url.replace("//localhost:", "//127.0.0.1:") if target.is_local else target.url
    return {
        "type": "http",
        "url": url + ROUTE,
        "headers": headers,
        "allowedEnvVars": [*variables, "LAIN_API_KEY"],
        "timeout": 2,
    }
