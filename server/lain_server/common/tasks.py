"""Work that outlasts its hook, and the one deadline that a hook waits for it by."""

import asyncio
import logging
import math
from collections.abc import Callable, Collection, Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, ParamSpec, TypeVar

from lain_server.common.errors import LainError

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")
log = logging.getLogger(__name__)
# Enough that a few slow git commands leave threads for everyone else.
_threads = ThreadPoolExecutor(32, "lain-files")


async def off_loop(
    work: Callable[Arguments, Result], *arguments: Arguments.args, **options: Arguments.kwargs
) -> Result:
    loop = asyncio.get_running_loop()
    return await loop.run_in_executor(_threads, partial(work, *arguments, **options))


class Background:
    """The event loop holds a task only weakly, and would keep its failure quiet."""

    def __init__(self) -> None:
        self.tasks: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self.tasks.discard(task)
        error = None if task.cancelled() else task.exception()
        if isinstance(error, LainError):
            log.warning("%s", error)
        elif error:
            log.error("background work failed", exc_info=error)


class Deadline:
    """When a hook must answer. Work that is not done by then goes on without it."""

    def __init__(self, seconds: float) -> None:
        self._loop = asyncio.get_running_loop()
        self.at = self._loop.time() + seconds

    @property
    def left(self) -> float:
        return max(self.at - self._loop.time(), 0)

    async def wait(self, tasks: Collection[asyncio.Task[Any]], at_most: float = math.inf) -> bool:
        """Whether all of them finished in time."""
        if waiting := [task for task in tasks if not task.done()]:
            await asyncio.wait(waiting, timeout=min(self.left, at_most))
        return all(task.done() for task in waiting)
