"""Prove that the installed hooks stop a second agent, on a scratch file."""

import os
import subprocess
import tempfile
import uuid
from collections.abc import Mapping
from pathlib import Path
from string import Template

import httpx

from lain_client.checkup.findings import Finding
from lain_client.checkup.installed import Installed
from lain_client.coordinator import Json
from lain_client.rehearsal import Deliver, Window, run_hook
from lain_server.agents.roster import REHEARSAL

_SETTINGS = {"LAIN_CONFLICTS": "block", "LAIN_HOLD": "edit", "LAIN_GATE": "off", "LAIN_UNDO": "off"}


def prove_conflict(client: str, setup_command: str, deliver: Deliver) -> Finding:
    try:
        fault = _fault(deliver)
    except (ValueError, httpx.HTTPError, subprocess.TimeoutExpired) as error:
        fault = f"The hooks gave no usable answer: {error}"
    if fault:
        fix = f"Run `{setup_command}` again, then `lain stop`."
        return Finding("conflict", "unusable", f"{client}: {fault}", fix)
    detail = f"{client}: The hooks stopped a second agent, then freed the file."
    return Finding("conflict", "ready", detail)


def _fault(deliver: Deliver) -> str:
    tag = uuid.uuid4().hex[:6]
    with tempfile.TemporaryDirectory(prefix="lain-doctor-") as folder:
        first, second = (
            Window(f"{REHEARSAL}{letter}-{tag}", Path(folder), deliver, **_SETTINGS)
            for letter in "ab"
        )
        Path(folder, "scratch.txt").write_text("one\ntwo\n")
        # The edits change nothing, or removing the folder would count as a loss of work.
        try:
            opening = first.begin("Edit", "scratch.txt", old_string="one", new_string="one")
            clash = second.begin("Edit", "scratch.txt", old_string="two", new_string="two")
            if first.name not in clash.denial:
                return f"A second agent's edit was not stopped. {opening.notice}".strip()
            first.finish()
            second.read("scratch.txt")
            if second.begin("Edit", "scratch.txt", old_string="two", new_string="two").denial:
                return "The post-edit hook did not release the file."
            second.finish()
        finally:
            for window in (first, second):
                window.hook("SessionEnd", reason="other")
    return ""


def deliver(installed: Installed, payload: Json, settings: Mapping[str, str]) -> str:
    """To Claude Code's hooks."""
    hook = installed.hooks.get(payload["hook_event_name"])
    if hook is None:
        return ""
    if "command" in hook:
        return run_hook(hook["command"], payload, {**settings, **installed.environment})
    known = {**os.environ, **settings}
    allowed = {name: known.get(name, "") for name in hook.get("allowedEnvVars", ())}
    headers = {
        name: Template(value).safe_substitute(allowed).strip().encode()
        for name, value in hook.get("headers", {}).items()
    }
    sent = {name.encode(): value for name, value in headers.items()}
    response = httpx.post(hook["url"], json=payload, headers=sent, trust_env=False)
    return response.raise_for_status().text
