"""Show a long index's progress on a terminal."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from lain_client.coordinator import Coordinator, Json
from lain_hook import Unavailable
from lain_server.common.errors import LainError

_QUIET_SECONDS = 0.4
_POLL_SECONDS = 0.15


def is_read(index: Json) -> bool:
    """A large checkout answers in full while it is still being linked."""
    return index["state"] == "ready" or "linked" in index


def wait_for_index(lain: Coordinator, seconds: float = float("inf")) -> Json:
    """The result of `get_health`, once every file is read or the time is up."""
    deadline = time.monotonic() + seconds
    with index_progress(lain):
        while True:
            health: Json = lain.call("get_health")
            if is_read(health["index"]) or time.monotonic() > deadline:
                return health
            time.sleep(_POLL_SECONDS)


@contextmanager
def index_progress(lain: Coordinator) -> Iterator[None]:
    """Draws a bar while the body takes long and the index is being built."""
    finished = threading.Event()
    drawing = threading.Thread(target=_draw, args=(lain, finished), daemon=True)
    drawing.start()
    try:
        yield
    finally:
        finished.set()
        drawing.join(1)


def _draw(lain: Coordinator, finished: threading.Event) -> None:
    if not sys.stderr.isatty() or finished.wait(_QUIET_SECONDS):
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    columns = "Indexing", BarColumn(), MofNCompleteColumn(), "files"
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    with suppress(LainError, Unavailable), bar:
        task = bar.add_task("", visible=False)
        while not is_read(index := lain.call("get_health")["index"]):
            bar.update(task, total=index["files"] or None, completed=index["done"], visible=True)
            if finished.wait(_POLL_SECONDS):
                return
