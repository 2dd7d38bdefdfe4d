"""`lain gate`."""

from typing import Annotated, Literal

import typer

from lain_client.coordinator import Coordinator
from lain_client.options import AsJson
from lain_client.output import print_json
from lain_server.common.errors import LainError
from lain_server.common.text import plain


def gate(
    mode: Annotated[
        Literal["advise", "block", "strict", "off"] | None,
        typer.Argument(help="Leave out to show it."),
    ] = None,
    once: Annotated[bool, typer.Option("--once", help="For the next edit alone.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show or set the impact gate's mode for the current agent."""
    if once and not mode:
        raise LainError("--once needs a mode, as in `lain gate off --once`.")
    state = Coordinator().call("set_gate", mode=mode, once=once)
    if as_json:
        print_json(state)
    else:
        span = ", for its next edit" if state["once"] else ""
        print(f"The gate is {state['mode']} for {plain(state['agent'])}{span}.")
