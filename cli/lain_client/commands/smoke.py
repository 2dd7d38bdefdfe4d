"""`lain smoke`."""

import os
from dataclasses import asdict
from typing import Annotated

import typer

from lain_client.coordinator import Coordinator
from lain_client.here import from_here, root_here
from lain_client.options import AsJson
from lain_client.output import print_json, warn
from lain_client.smoke_run import run_smoke
from lain_server.common.errors import LainError
from lain_server.common.text import listed, plain


def smoke(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="PATH", help="What the run vouches for. Default: your files."),
    ] = None,
    broad: Annotated[bool, typer.Option("--broad", help="Run LAIN_BROAD_SMOKE_CMD.")] = False,
    as_json: AsJson = False,
) -> None:
    """Run the smoke command, and record it as this agent's evidence."""
    from lain_server.common.settings import SETTINGS_FILE, load_settings

    root = root_here()
    settings = load_settings(os.environ, root)
    for problem in settings.problems:
        warn(problem)
    commands = [settings.smoke_cmd, settings.broad_smoke_cmd]
    command = next(filter(None, reversed(commands) if broad else commands), None)
    if not command:
        name = "broad_smoke_cmd" if broad else "smoke_cmd"
        raise LainError(
            f"No smoke command is set. Set LAIN_{name.upper()}, "
            f'or put {name} = "pytest -q" in {SETTINGS_FILE}.'
        )
    lain = Coordinator()
    run = lain.call("begin_smoke", paths=[from_here(path) for path in paths or ()], broad=broad)
    outcome = run_smoke(command, root, settings.smoke_timeout_secs, to_stderr=as_json)
    recorded = lain.call("end_smoke", run=run["run"], passed=outcome.passed)
    if as_json:
        print_json(asdict(outcome) | recorded | {"broad": broad})
    if not outcome.passed:
        raise LainError(f"The smoke run {outcome}, so it is not evidence.")
    if not as_json:
        files = listed([plain(file) for file in recorded["files"]])
        print(f"lain smoke: {outcome}." + (f" Recorded for {files}." if files else ""))
