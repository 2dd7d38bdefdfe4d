"""`lain hooks claim`."""

import json
import sys
from typing import Annotated, Literal

import typer

from lain_client import options
from lain_client.coordinator import Coordinator
from lain_client.here import from_here
from lain_client.hooking import act_as_hook
from lain_client.output import print_json, warn
from lain_hook import Unavailable
from lain_server.common.limits import MAX_TTL_SECS, MAX_WAIT_SECS
from lain_server.common.text import plain


def claim(
    more_paths: options.MorePaths = None,
    paths: options.Paths = None,
    symbol: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Claim only this definition. Can be repeated."),
    ] = None,
    intent: Annotated[Literal["edit", "read"], typer.Option(help="Reads never conflict.")] = "edit",
    agent_name: options.AgentName = "",
    agent_kind: options.AgentKind = "",
    parent_session_id: options.ParentSessionId = "",
    url: options.Url = "",
    scope: Annotated[
        Literal["checkout", "repository"], typer.Option(help="`repository` spans worktrees.")
    ] = "checkout",
    ttl_seconds: Annotated[
        int | None, typer.Option(min=1, max=MAX_TTL_SECS, metavar="N", help="Hold it this long.")
    ] = None,
    wait: Annotated[
        float, typer.Option(min=0, max=MAX_WAIT_SECS, metavar="SECONDS", help="Queue for it.")
    ] = 0,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Shown to whoever is denied.")] = "",
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 unless granted.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Claim files, all or none. With no --path, act as the pre-edit hook on stdin's payload."""
    options.act_as(agent_name, agent_kind, parent_session_id, url)
    if not paths and not more_paths:
        act_as_hook("pre")
    terms = {"symbols": symbol, "intent": intent, "scope": scope, "ttl_seconds": ttl_seconds}
    files = [{"path": from_here(path), **terms} for path in [*(paths or ()), *(more_paths or ())]]
    lain = Coordinator()
    try:
        result = lain.call("claim_files", files=files, wait_seconds=wait, reason=reason)
    except Unavailable as failure:
        warn(f"Nothing was claimed. {failure}")
        raise typer.Exit(1 if strict else 0) from None
    conflicts = result["conflicts"]
    if as_json:
        print_json(result)
    else:
        print(f"lain hook: {len(result['granted'])} granted, {len(conflicts)} conflict(s)")
    if conflicts:
        print(json.dumps(result), file=sys.stderr)
        raise typer.Exit(1 if strict else 0)
    for other in result["advisories"]:
        where = f"{plain(other['path'])} in {plain(other['workspace'])}"
        warn(f"{plain(other['name'])} also holds {where}, to {other['intent']} it.")
