"""`lain forecast`."""

from typing import Annotated

import msgspec
import typer

from lain_client.coordinator import Coordinator
from lain_client.here import root_here
from lain_client.options import AsJson
from lain_client.output import print_json, print_text
from lain_client.progress import wait_for_index
from lain_server.forecast.report import Report, prose_of

_INDEX_PATIENCE_SECONDS = 600


def forecast(
    refs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[REF]...",
            help="Default: every worktree, and the branches that agents have lately worked on.",
            show_default=False,
        ),
    ] = None,
    base: Annotated[
        str,
        typer.Option(metavar="REF", help="The trunk. Default: the remote's HEAD, or a usual name."),
    ] = "",
    strict: Annotated[
        bool,
        typer.Option("--strict", help="Exit with 1 on any finding or unchecked merge."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show what will conflict or break when the branches meet, and an order to merge them in."""
    root, lain = root_here(), Coordinator()
    wait_for_index(lain, _INDEX_PATIENCE_SECONDS)
    fields = lain.call("get_forecast", workspace=str(root), base=base, refs=refs)
    report = msgspec.convert(fields, Report)
    if as_json:
        print_json(fields)
    else:
        print_text(prose_of(report))
    if strict and (report.conflicts or not report.complete):
        raise typer.Exit(1)
