"""`lain hooks overlap-check`."""

from typing import Annotated

import typer

from lain_client import options
from lain_client.coordinator import Coordinator
from lain_client.here import root_here
from lain_client.output import print_json
from lain_client.progress import index_progress


def overlap_check(
    base: Annotated[str, typer.Option(help="The other side, such as main.")],
    head: Annotated[str | None, typer.Option(help="This side. Default: HEAD.")] = None,
    url: options.Url = "",
    as_json: Annotated[bool, typer.Option("--json", hidden=True)] = True,
) -> None:
    """List the symbols that two branches both changed, as JSON."""
    options.act_as("", "", "", url)
    root, lain = root_here(), Coordinator()
    with index_progress(lain):
        overlaps = lain.call("check_overlap", base=base, head=head, workspace=str(root))
    print_json(overlaps)
