"""A coordinator on a thread of the test's own process: quick to start, and seen by coverage."""

import asyncio
import logging
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from unittest import mock

from lain_server.api import hook_route, http_server, singleton
from lain_server.api.access import Access
from lain_server.api.tools import catalog  # noqa: F401  A process loads it after starting.
from lain_server.common import tasks
from tests.support.coordinator import Coordinator

_NEVER = 10**6


class InProcess(Coordinator):
    """Upkeep runs only when a test calls for it, and a busy machine misses no deadline."""

    is_in_process = True

    def __init__(self, home, *workspaces, answer_secs=30):
        super().__init__(home, *workspaces)
        self._seconds_ahead, self._failures = 0, _Failures()
        upkeep = sys.modules[sys.modules["lain_server.api.app"].keep_tidy.__module__]
        self._patches = [
            mock.patch.object(upkeep, "_SWEEP_SECS", _NEVER),
            mock.patch.object(hook_route, "ANSWER_SECS", answer_secs, create=True),
        ]

    @property
    def log(self):
        return "\n".join(self._failures.lines)

    def start(self):
        self.home.mkdir(0o700, exist_ok=True)
        for patch in self._patches:
            patch.start()
        # Coverage stops following threads that were started before a test that it left out.
        old, tasks._threads = tasks._threads, ThreadPoolExecutor(32, "lain-files")
        old.shutdown(wait=False)
        logging.getLogger("lain_server").addHandler(self._failures)
        listener, ready = singleton.listen("127.0.0.1", self.port), threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=[self._serve(listener, ready)])
        self._thread.start()
        assert ready.wait(60)
        return self

    def stop(self):
        """As a kill leaves it: what was not committed to the state file is gone."""
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._stopping.set)
            self._thread.join()
            logging.getLogger("lain_server").removeHandler(self._failures)
            for patch in self._patches:
                patch.stop()

    def advance(self, seconds):
        self._seconds_ahead += seconds

    def run(self, operation):
        """The result of `await operation(lain)` on the coordinator's own loop."""
        return asyncio.run_coroutine_threadsafe(operation(self.lain), self._loop).result()

    def answer_within(self, seconds):
        hook_route.ANSWER_SECS = seconds

    def settle(self):
        """Wait for the work that hooks have left behind."""

        async def finish(lain):
            while left := [it for it in lain.background.tasks if "keep_tidy" not in repr(it)]:
                await asyncio.wait(left)

        self.run(finish)

    @contextmanager
    def busy_index(self, root):
        """Keep every question to a checkout's index waiting."""
        release, original = asyncio.Event(), self.lain.checkouts.ask

        async def ask(asked, *arguments, **options):
            if asked == str(root):
                await release.wait()
            return await original(asked, *arguments, **options)

        with mock.patch.object(self.lain.checkouts, "ask", ask):
            yield
        self._loop.call_soon_threadsafe(release.set)

    async def _serve(self, listener, ready):
        self._loop, self._stopping = asyncio.get_running_loop(), asyncio.Event()
        self.lain = http_server.Coordinator(self.home, lambda: time.time() + self._seconds_ahead)
        with closing(self.lain), listener:
            for root in self.workspaces:
                self.lain.checkouts.starting = self.lain.checkouts.starting or self._attach(root)
            server = http_server.HttpServer(self.lain, Access(singleton.local_token(self.home)))
            server.config.load()
            server.lifespan = server.config.lifespan_class(server.config)
            await server.startup([listener])
            ready.set()
            await self._stopping.wait()
            for each in server.servers:
                each.close()
            for connection in list(server.server_state.connections):
                connection.transport.abort()
            await server.lifespan.shutdown()

    def _attach(self, root):
        module = sys.modules[type(self.lain.checkouts).__module__]
        self.lain.checkouts.attach_root(root)
        return module.checkout_around(root)


class _Failures(logging.Handler):
    def __init__(self):
        super().__init__(logging.WARNING)
        self.lines = []

    def emit(self, record):
        self.lines.append(self.format(record))
