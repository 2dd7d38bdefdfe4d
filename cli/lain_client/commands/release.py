"""`lain hooks release`."""

import os
from typing import Annotated

import typer

from lain_client import options
from lain_client.coordinator import Coordinator
from lain_client.here import from_here
from lain_client.hooking import act_as_hook
from lain_client.output import print_json
from lain_hook import Unavailable, starter
from lain_hook.target import home


def release(
    more_paths: options.MorePaths = None,
    paths: options.Paths = None,
    everything: Annotated[bool, typer.Option("--all", help="All of this agent's claims.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Other agents' claims too.")] = False,
    agent_name: options.AgentName = "",
    agent_kind: options.AgentKind = "",
    parent_session_id: options.ParentSessionId = "",
    url: options.Url = "",
    as_json: options.AsJson = False,
) -> None:
    """Release claims. With no --path, act as the post-edit hook on stdin's payload."""
    options.act_as(agent_name, agent_kind, parent_session_id, url)
    files = [from_here(path) for path in [*(paths or ()), *(more_paths or ())]]
    if not files and not everything:
        act_as_hook("post")
    lain = Coordinator()
    # A stopped coordinator is worth starting only for the claims that its state may still hold.
    stopped = lain.target.is_local and not starter.is_listening(lain.target)
    if stopped and not os.path.exists(f"{home()}/state.sqlite3"):
        return
    try:
        result = lain.call("release_files", files=files, all=everything, force=force)
    except Unavailable:
        return
    if as_json:
        print_json(result)
    elif result["released"] or not stopped:
        print(f"lain hook: released {len(result['released'])} file(s)")
