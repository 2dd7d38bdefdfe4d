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
from lain_client.sharing.workbench import versions_in, workbench
from lain_server.common.text import plain


def run(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND", show_default=False)],
    agent: options.WhoseChange = "",
    others: options.WithChanges = None,
) -> None:
    """Run a command in a scratch copy of HEAD plus your own change, and exit with its status."""
    with workbench() as bench:
        plan = Coordinator().call("plan_change", agent=agent, others=others or [])
        if reasons := wording.why_not_alone(plan):
            lines = ["This change does not stand alone.", *reasons, *wording.ways_on(plan, "run")]
            warn("\n".join(lines))
        tree = bench.tree_with(bench.private_git, plan["head"], versions_in(plan["versions"]))
        with copy_of(bench, plan["head"], tree, left_out_of(plan)) as copy:
            status = _run_in(copy, command, bench.slot.lock)
    raise typer.Exit(status)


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
