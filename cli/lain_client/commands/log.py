"""`lain log`."""

import os
import shlex
from typing import Annotated

import typer

from lain_client.coordinator import Coordinator, Json
from lain_client.here import from_here
from lain_client.options import AsJson
from lain_client.output import local_time, print_json, section, table
from lain_server.common.text import plain


def log(
    path: Annotated[str, typer.Argument(help="A file, folder or glob.", show_default=False)] = "",
    limit: Annotated[
        int,
        typer.Option(
            "--limit", "-n", min=1, max=10_000, metavar="N", help="How many of the newest events."
        ),
    ] = 100,
    agent: Annotated[
        str, typer.Option(metavar="NAME", help="Only this agent and its finished subagents.")
    ] = "",
    everything: Annotated[
        bool, typer.Option("--all", help="Also each edit's own claim and release.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show what agents did, and a file's saved versions."""
    lain, spelling = Coordinator(), from_here(path)
    # The root has no name inside the checkout, so it cannot be a filter.
    is_root = bool(path) and os.path.exists(os.path.join(spelling, ".git"))
    events = lain.call(
        "get_audit_log",
        path_glob="" if is_root else spelling,
        limit=limit,
        agent=agent,
        routine=everything or as_json,
    )
    is_file = bool(path) and not os.path.isdir(spelling)
    saved = lain.call("list_versions", path=spelling) if is_file else {"versions": []}
    if as_json:
        print_json({"events": events, **saved} if path else events)
        return
    lines = table(map(_event, events)) or ["Nothing has happened here yet."]
    if saved["versions"]:
        lines += section("Saved versions", map(_version, saved["versions"]))
        lines += ["", f"Bring one back: lain restore {plain(shlex.quote(path))} --version VERSION"]
    print("\n".join(lines))


def _event(event: Json) -> list[str]:
    what = "  ".join(filter(None, [event["path"], event["detail"]]))
    return [local_time(event["ts_unix"]), event["name"], event["event"], what]


def _version(version: Json) -> list[str]:
    author = version["name"] or "(as found)"
    now = "current" if version["current"] else ""
    return [version["version"], local_time(version["ts_unix"]), author, now]
