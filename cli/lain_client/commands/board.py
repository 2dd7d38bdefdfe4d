"""`lain board`."""

import os
import sys
from typing import Annotated
from urllib.parse import urlencode

import typer

from lain_client.coordinator import Coordinator
from lain_hook.target import Target, local_token, setting

OnlyPrint = Annotated[bool, typer.Option("--print", help="Print the link and open nothing.")]


def board(only_print: OnlyPrint = False) -> None:
    """Open the live board in a browser."""
    lain = Coordinator()
    link = _link(lain.target, lain.call("get_health")["workspace"])
    if only_print:
        print(link)
    elif _opened(link):
        print(f"Opened the board at {lain.target.url}. `lain board --print` gives the link.")
    else:
        print(f"No browser could be opened. Open this link, and keep it to yourself:\n{link}")


def _link(target: Target, checkout: str | None) -> str:
    """Secrets go in the fragment, which a browser sends to nobody."""
    secrets = {"token": local_token() if target.is_loopback else "", "key": setting("LAIN_API_KEY")}
    fragment = urlencode({name: value for name, value in secrets.items() if value})
    query = f"?{urlencode({'checkout': checkout}, safe='/')}" if checkout else ""
    return f"{target.url}/{query}#{fragment}".removesuffix("#")


def _opened(link: str) -> bool:
    import webbrowser

    # Without a screen Python would start a text browser, which cannot run the board.
    can_show = any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))
    return (can_show or sys.platform == "darwin") and webbrowser.open(link)
