"""`lain run`."""

import os
import subprocess
from typing import Annotated

import typer

from lain_client import options
from lain_client.child import exit_status
from lain_client.coordinator import Coordinator
from lain_client.output import warn
from lain_client.sharing import wording
from lain_client.sharing.committing import left_out_of
from lain_client.sharing.copies import Copy, copy_of
from lain_client.sharing.trees import tree_with, versions_in
from lain_client.sharing.workbench import Workbench, workbench
from lain_server.common.text import plain
from lain_server.repo.commits import head_of
from lain_server.repo.trials import TrialStore


def run(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND", show_default=False)],
    agent: options.WhoseChange = "",
    others: options.WithChanges = None,
    merge: Annotated[
        list[str] | None,
        typer.Option(
            metavar="REF", help="Merge this branch in first, with its worktree's uncommitted work."
        ),
    ] = None,
) -> None:
    """Run a command in a scratch copy of HEAD plus your own change, and exit with its status."""
    with workbench() as bench:
        choice = {"agent": agent, "others": others or [], "if_known": bool(merge)}
        tree, left_out = None, []
        if plan := Coordinator().call("plan_change", **choice):
            if reasons := wording.why_not_alone(plan):
                ways_on = wording.ways_on(plan, "run")
                warn("\n".join(["This change does not stand alone.", *reasons, *ways_on]))
            tree = tree_with(bench, bench.private_git, plan["head"], versions_in(plan["versions"]))
            left_out = left_out_of(plan)
        if merge or not tree:
            tree = _merged(bench, tree, merge or [])
        with copy_of(bench, plan.get("head", head_of(bench.checkout)), tree, left_out) as copy:
            status = _run_in(copy, command, bench.slot.lock)
    raise typer.Exit(status)


def _merged(bench: Workbench, tree: str | None, refs: list[str]) -> str:
    from lain_server.forecast.trial_run import merged_tree  # Slow to import.

    store = TrialStore(bench.checkout, bench.scratch, bench.objects)
    merged, caveats = merged_tree(store, bench.checkout, tree, refs)
    for caveat in dict.fromkeys(caveats):
        warn(caveat)
    return merged


def _run_in(copy: Copy, command: list[str], lock: int) -> int:
    folder = copy.root / os.path.relpath(os.getcwd(), copy.original)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        process = subprocess.Popen(
            list(map(copy.inside, command)),
            cwd=folder,
            env=copy.environment() | {"PWD": str(folder)},
            pass_fds=[lock],
        )
    except OSError as error:
        warn(f"{plain(command[0])} cannot be run: {error.strerror}.")
        return 127 if isinstance(error, FileNotFoundError) else 126
    return exit_status(process)
