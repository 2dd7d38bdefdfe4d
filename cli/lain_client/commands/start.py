"""`lain start`."""

import sys

from lain_client.coordinator import START_SECONDS, Coordinator
from lain_client.options import AsJson
from lain_client.output import print_json
from lain_client.progress import wait_for_index
from lain_hook import NotRunning, starter


def start(as_json: AsJson = False) -> None:
    """Start the coordinator in the background. An older one is replaced."""
    lain = Coordinator()
    try:
        started = starter.is_older(lain.version()) and lain.target.is_local
    except NotRunning:
        if not lain.target.is_local:
            raise
        started = True
    else:
        if started:
            starter.stop(lain.target, START_SECONDS)
    if started:
        lain.start()
    health = lain.call("get_health")
    if lain.is_another_homes:
        sys.exit(1)  # The call has said why.
    if as_json:
        print_json({"url": lain.target.url, "started": started, **health})
        return
    state = "Started the coordinator" if started else "The coordinator is already running"
    print(f"{state} at {lain.target.url} (pid {health['pid']}).", flush=True)
    if sys.stderr.isatty():
        wait_for_index(lain)
