"""Run the coordinator until it is told to stop."""

import gc
import logging
import os
import socket
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from lain_server import __version__
from lain_server.api.access import Access
from lain_server.common.clock import Clock
from lain_server.common.heap import share_one_heap
from lain_server.index.service import Indexes
from lain_server.repo.checkout import Checkout

log = logging.getLogger(__name__)
# How long a thread that answers an impact question can keep a claim waiting, at each turn.
_THREAD_TURN_SECS = 0.0005
# An answer makes many objects that last, and the default would look at each of them three times.
_OBJECTS_PER_COLLECTION = 10_000
_HEAD_START_SECS = 0.25


def run(
    home: Path, clock: Clock, listener: socket.socket, access: Access, checkouts: Sequence[Checkout]
) -> None:
    sys.setswitchinterval(_THREAD_TURN_SECS)
    share_one_heap()
    with ExitStack() as opened:
        indexes = opened.enter_context(closing(Indexes(home)))
        if checkouts:
            # Listing files crawls beside an import, but the workers parse on another core.
            indexes.attach(checkouts[0]).is_under_way.wait(_HEAD_START_SECS)
        from lain_server.api.http_server import HttpServer
        from lain_server.operations.coordinator import Coordinator

        store = os.environ.get("LAIN_STORE", "").strip()
        lain = opened.enter_context(closing(Coordinator(home, clock, store, indexes)))
        lain.checkouts.starting = checkouts[0] if checkouts else None
        for checkout in checkouts:
            lain.checkouts.attach(checkout)
        for problem in lain.problems():
            log.warning("%s", problem)
        server = HttpServer(lain, access)
        log.info("lain %s is listening on %s:%d", __version__, *listener.getsockname()[:2])
        gc.freeze()
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
        gc.enable()
        with suppress(KeyboardInterrupt):
            server.run([listener])
