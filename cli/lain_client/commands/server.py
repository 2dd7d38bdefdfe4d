"""`lain server`."""

from contextlib import suppress
from typing import Annotated, Literal

import typer

from lain_hook import Unavailable, launcher
from lain_hook.target import DEFAULT_URL, Target


def server(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Default: that of LAIN_URL, or 9999.")
    ] = None,
    bind: Annotated[str, typer.Option(help="Beyond loopback needs LAIN_API_KEYS.")] = "127.0.0.1",
    transport: Annotated[Literal["http"], typer.Option(help="For stdio: `lain mcp`.")] = "http",
    workspace: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="A checkout to attach. Can be repeated."),
    ] = None,
    background: Annotated[bool, typer.Option("--background", hidden=True)] = False,
) -> None:
    """Run the coordinator in the foreground."""
    from lain_server.api.serve import serve

    launcher.record(launcher.own_command())
    serve(port or _port_of_clients(), bind, workspace or [], background)


def _port_of_clients() -> int:
    with suppress(Unavailable):
        if (target := Target()).is_local:
            return target.port
    return Target(DEFAULT_URL).port
