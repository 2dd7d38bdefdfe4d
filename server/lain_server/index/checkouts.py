"""The checkouts that the coordinator serves, and questions to their indexes."""

import asyncio
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TypeVar

import msgspec

from lain_server.common.clock import Clock
from lain_server.common.errors import LainError
from lain_server.common.limits import IDLE_INDEX_SECS
from lain_server.common.origin import ANOTHER_HOME, Origin
from lain_server.common.text import plain
from lain_server.index.graph import Graph
from lain_server.index.lanes import HOOK_SECS, Terms
from lain_server.index.service import CheckoutIndex, Indexes
from lain_server.repo.checkout import Checkout, checkout_around
from lain_server.repo.locations import Location, location_of, real_path
from lain_server.repo.repositories import repository_of
from lain_server.store.database import Database
from lain_server.store.table import Table

Answer = TypeVar("Answer")
_TOOL_INDEX_WAIT_SECS = 20
_REMOTE_RECHECK_SECS = 60
_PROGRESS_POLL_SECS = 0.01
_FEW_FILES = 200
_MAX_STUDENTS, _STUDY_TRIES, _STUDY_PAUSE_SECS = 32, 20, 0.1


class NotAttachedError(LainError):
    """A request without the local token named a path outside the attached checkouts."""


class _Attached(msgspec.Struct):
    root: str


class Checkouts:
    def __init__(self, database: Database, clock: Clock, indexes: Indexes) -> None:
        self._clock = clock
        self._attached = Table(database, "checkout", _Attached, lambda row: [row.root])
        self._indexes = indexes
        self._last_used: dict[Path, tuple[Checkout, float]] = {}
        self._repositories: dict[Path, tuple[str, float]] = {}
        # Apart from the default pool, so that slow questions never hold up a claim's file work.
        self._threads = {each: ThreadPoolExecutor(12, "lain-impact") for each in (True, False)}
        """By urgency."""
        self._desk, self._students = asyncio.Lock(), 0
        self._long_turn = asyncio.Lock()
        self.starting: Checkout | None = None
        self.on_rename: Callable[[Checkout, str], None] = lambda *_: None
        """Called when a repository's remote, and so its name, has changed."""

    def locate(self, spelling: str, origin: Origin, base: str | Path = "") -> Location:
        """The one name of a path, which is taken from `base` or the caller's folder."""
        path = real_path(spelling, base or origin.cwd or "/")
        checkout = self._admitted(path, origin)
        return location_of(path, checkout, self.repository(checkout) if checkout else "")

    def around(self, spelling: str, origin: Origin) -> Checkout | None:
        return self._admitted(real_path(spelling, origin.cwd or "/"), origin)

    def repository(self, checkout: Checkout) -> str:
        name, checked = self._repositories.get(checkout.common_dir, ("", 0.0))
        if not name or self._clock() - checked > _REMOTE_RECHECK_SECS:
            former, name = name, repository_of(checkout)
            self._repositories[checkout.common_dir] = name, self._clock()
            if former and former != name:
                self.on_rename(checkout, name)
        return name

    def repositories(self) -> list[str]:
        return [name for name, _ in self._repositories.values()]

    def attach(self, checkout: Checkout) -> CheckoutIndex:
        """Serve this checkout from now on, and keep its index in memory."""
        if not self.is_attached(str(checkout.root)):
            self._attached.put(_Attached(str(checkout.root)))
        self.repository(checkout)
        self._last_used[checkout.root] = checkout, self._clock()
        return self._indexes.attach(checkout)

    def attach_root(self, root: str) -> CheckoutIndex:
        checkout = checkout_around(root)
        if checkout is None or str(checkout.root) != root:
            raise LainError(f"{plain(root)} is no longer a git checkout.")
        return self.attach(checkout)

    def is_attached(self, root: str) -> bool:
        return self._attached.get(root) is not None

    def attached(self) -> list[Checkout]:
        found = ((row.root, checkout_around(row.root)) for row in self._attached)
        return [checkout for root, checkout in found if checkout and str(checkout.root) == root]

    def index_in_memory(self, root: str) -> CheckoutIndex | None:
        """Asking for it does not count as a use."""
        known = self._last_used.get(Path(root))
        return self._indexes.attach(known[0]) if known else None

    def active_worktrees_beside(self, checkout: Checkout) -> list[Checkout]:
        active = (each for each, _ in self._last_used.values())
        return [e for e in active if e.common_dir == checkout.common_dir and e != checkout]

    async def ask(
        self,
        root: str,
        question: Callable[[Graph], Answer],
        wait: float = _TOOL_INDEX_WAIT_SECS,
        *,
        urgent: bool = False,
        gives_way: bool = False,
        is_long: bool = False,
    ) -> Answer:
        """Run `question` on a fresh graph, in a thread, waiting up to `wait` for the index.

        An `urgent` question is a hook's: it waits for no other kind, and those pause for it.
        If it `gives_way`, it pauses in turn for those of other hooks.
        Those that take long run one at a time, so that they hold up no others.
        Cancelling the call stops the question. One that uses up its budget raises `TooSlowError`.
        """
        index, loop = self.attach_root(root), asyncio.get_running_loop()
        deadline, dropped = loop.time() + wait, threading.Event()
        # Waiting here and not in a thread keeps the pool free for other checkouts.
        while index.is_loading and loop.time() < deadline:
            await asyncio.sleep(_PROGRESS_POLL_SECS)

        def answer() -> Answer:
            hook_seconds = 0 if gives_way else HOOK_SECS
            terms = Terms(
                urgent, is_dropped=dropped.is_set, hook_seconds=hook_seconds, is_long=is_long
            )
            with index.graph(max(deadline - loop.time(), 0), terms) as graph:
                return question(graph)

        try:
            async with self._long_turn if is_long else nullcontext():
                return await loop.run_in_executor(self._threads[urgent], answer)
        finally:
            dropped.set()

    async def ask_within(
        self, seconds: float, root: str, question: Callable[[Graph], Answer], *, urgent: bool = True
    ) -> Answer | None:
        """`ask` for a hook, which would rather have no answer than a late one."""
        try:
            if self.is_busy(root):
                return None
            async with asyncio.timeout(seconds):
                return await self.ask(root, question, wait=seconds * 0.7, urgent=urgent)
        except (TimeoutError, LainError):
            return None

    def hurry(self) -> AbstractContextManager[None]:
        """Questions that are not urgent pause meanwhile, so a hook has the interpreter."""
        return self._indexes.road.hurry()

    async def study(self, root: str, question: Callable[[Graph], object]) -> None:
        """Have the graph work out an answer that nobody waits for, giving way to those who do."""
        if self._students >= _MAX_STUDENTS:
            return
        self._students += 1
        try:
            async with self._desk:
                for _ in range(_STUDY_TRIES):
                    index = self.attach_root(root)
                    if await asyncio.wrap_future(
                        self._threads[False].submit(index.study, question)
                    ):
                        return
                    await asyncio.sleep(_STUDY_PAUSE_SECS)
        finally:
            self._students -= 1

    def is_busy(self, root: str) -> bool:
        """Whether the index has more left to read than a hook should wait for."""
        progress = self.attach_root(root).progress()
        return progress.state == "indexing" and progress.files - progress.done > _FEW_FILES

    def is_indexing(self) -> bool:
        indexes = (self._indexes.attach(checkout) for checkout, _ in self._last_used.values())
        return any(index.progress().state == "indexing" for index in indexes)

    async def drop_idle(self) -> None:
        self._attached.delete(*(row for row in self._attached if not os.path.isdir(row.root)))
        for root, (_, used) in list(self._last_used.items()):
            if self._clock() - used > IDLE_INDEX_SECS or not self.is_attached(str(root)):
                del self._last_used[root]
                await asyncio.to_thread(self._indexes.detach, root)

    def close(self) -> None:
        for threads in self._threads.values():
            threads.shutdown(wait=False, cancel_futures=True)
        self._indexes.close()

    def _admitted(self, path: str, origin: Origin) -> Checkout | None:
        checkout = checkout_around(path)
        if not origin.trusted and not (checkout and self.is_attached(str(checkout.root))):
            attach = "Run `lain status` in that checkout to attach it."
            raise NotAttachedError(
                f"{plain(path)} is not in an attached checkout, and this request has no local "
                f"token. {ANOTHER_HOME if origin.is_from_another_home else attach}"
            )
        return checkout
