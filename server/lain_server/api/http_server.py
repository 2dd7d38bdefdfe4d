"""The app under uvicorn."""

import asyncio
import socket

import uvicorn

from lain_server.api.access import Access
from lain_server.api.app import create_app
from lain_server.operations.coordinator import Coordinator


class HttpServer(uvicorn.Server):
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
