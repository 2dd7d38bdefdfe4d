"""Where the hook scripts are, and the shell command that runs one."""

import re
import shlex
import sys
from pathlib import Path

import lain_client
import lain_hook
from lain_client.wiring.entries import Hook

_OWN_SCRIPT = re.compile(
    r"(lain_client/plugin|hooks/claude-code)/(pre_edit|post_edit|session|wake)\.py\b"
    r"|\blain['\"]? hooks (claim|release)$"
)


def hooks_folder() -> Path:
    in_source = Path(lain_hook.__file__).parent.parent
    is_source = (in_source / "pre_edit.py").is_file()
    return in_source if is_source else Path(lain_client.__file__).parent / "plugin"


def script_words(script: str, *arguments: str) -> list[str]:
    """Names this very interpreter, since a version manager's shim costs more than the hook."""
    return [_interpreter(), "-I", "-S", str(hooks_folder() / script), *arguments]


def script_command(script: str, *arguments: str) -> str:
    if script == "wake.py":  # Its exit status is its answer.
        return shlex.join(script_words(script, *arguments))
    # Python exits with 2 for a missing script, which would block every edit after an uninstall.
    return f"{shlex.join(script_words(script, *arguments))} || true"


def runs_our_script(hook: Hook) -> bool:
    return bool(_OWN_SCRIPT.search(str(hook.get("command", ""))))


def _interpreter() -> str:
    """One spelling, however `lain` was started, so that a second setup finds nothing to change."""
    usual = Path(sys.executable).with_name("python3")
    return str(usual) if usual.exists() and usual.samefile(sys.executable) else sys.executable
