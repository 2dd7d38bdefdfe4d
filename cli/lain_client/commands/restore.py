"""`lain restore`."""

import shlex
from typing import Annotated

import typer

from lain_client.coordinator import Coordinator
from lain_client.here import from_here
from lain_client.options import AsJson
from lain_client.output import local_time, print_json, print_text


def restore(
    path: Annotated[str, typer.Argument(help="The file to bring back.")],
    agent: Annotated[str, typer.Option(help="Take this agent's last version.")] = "",
    version: Annotated[str, typer.Option(help="Take this version, from `lain log PATH`.")] = "",
    as_json: AsJson = False,
) -> None:
    """Bring back a saved version of a file. Its current bytes are saved first."""
    done = Coordinator().call("restore_file", path=from_here(path), agent=agent, version=version)
    if as_json:
        print_json(done)
        return
    restored = done["restored"]
    author = f" by {restored['name']}" if restored["name"] else ""
    which = f"version {restored['version']}{author}, of {local_time(restored['ts_unix'])}"
    verb = "is already" if restored["current"] else "is back at"
    print_text(f"{done['path']} {verb} {which}.")
    if done["replaced"]:
        print_text(f"To undo: lain restore {shlex.quote(path)} --version {done['replaced']}")
