"""Run the app under uvicorn until it is told to stop."""

import asyncio
import gc
import logging
import os
import socket
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

import uvicorn

from lain_server import __version__
from lain_server.api.app import create_app
from lain_server.api.guard import Access
from lain_server.common.checkout import Checkout
from lain_server.common.clock import Clock
from lain_server.common.errors import LainError
from lain_server.gate.coordinator import Coordinator
from lain_server.gate.team import Team

log = logging.getLogger(__name__)
# How long a thread that answers an impact question can keep a claim waiting, at each turn.
_THREAD_TURN_SECS = 0.0005


class _Server(uvicorn.Server):
    def __init__(self, lain: Coordinator, access: Access) -> None:
        config = uvicorn.Config(
            create_app(lain, access, self._stop),
            loop="uvloop",
            http="httptools",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=1,
            timeout_keep_alive=75,
        )
        super().__init__(config)
        self._lain = lain

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._lain.events.close()
        await super().shutdown(sockets)
        # uvicorn raises a caught signal again, which would skip any later clean-up.
        await asyncio.to_thread(self._lain.checkouts.close)

    def _stop(self) -> None:
        self.should_exit = True


def run(
    home: Path, clock: Clock, listener: socket.socket, access: Access, checkouts: Sequence[Checkout]
) -> None:
    sys.setswitchinterval(_THREAD_TURN_SECS)
    with closing(Coordinator(home, clock)) as lain:
        if url := os.environ.get("LAIN_STORE", "").strip():
            lain.team = _shared_team(lain, url)
        lain.checkouts.starting = checkouts[0] if checkouts else None
        for checkout in checkouts:
            lain.checkouts.attach(checkout)
        for problem in lain.problems():
            log.warning("%s", problem)
        log.info("lain %s is listening on %s:%d", __version__, *listener.getsockname()[:2])
        server = _Server(lain, access)
        gc.freeze()
        gc.enable()
        with suppress(KeyboardInterrupt):
            server.run([listener])


def _shared_team(lain: Coordinator, url: str) -> Team:
    if not url.startswith(("postgresql://", "postgres://")):
        raise LainError("LAIN_STORE must be a postgresql:// URL. Unset it to use SQLite alone.")
    try:
        from lain_server.gate.shared_team import SharedTeam
    except ImportError as error:
        raise LainError(
            f"LAIN_STORE needs psycopg ({error}). Install lain with its `postgres` extra."
        ) from None
    return SharedTeam(lain, url)
