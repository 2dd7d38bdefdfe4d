"""Say it in this reply if it is ready in time, and with the agent's next hook if not."""

import asyncio
import logging
from collections.abc import Awaitable
from typing import TypeVar

from lain_server.common.errors import LainError
from lain_server.operations.coordinator import Coordinator

Result = TypeVar("Result")
log = logging.getLogger(__name__)
_PATIENCE_SECS, _LOOK_AGAIN_SECS = 1.0, 0.05
LATE_ANSWER_SECS = 300
"""How long deferred work may wait for an index."""


def in_advance(lain: Coordinator, work: Awaitable[Result]) -> asyncio.Task[Result | None]:
    """Start on what a later hook will want. If it fails, that hook does the work itself."""

    async def attempt() -> Result | None:
        try:
            return await work
        except LainError:
            return None
        except Exception:
            log.exception("work for a later hook failed")
            return None

    return lain.memory.run_aside(attempt())


async def now_or_later(
    lain: Coordinator, agent_id: str, root: str, topic: str, note: Awaitable[str]
) -> None:
    """Put `note` in the agent's inbox once it is ready, and wait a moment for that."""

    async def post() -> None:
        try:
            if text := await note:
                lain.inbox.send(agent_id, topic, text)
        except LainError as error:
            log.warning("an impact note was dropped: %s", error)
        except Exception:
            log.exception("an impact note failed")

    task = lain.memory.run_aside(post())
    for _ in range(round(_PATIENCE_SECS / _LOOK_AGAIN_SECS)):
        if task.done() or lain.checkouts.is_busy(root):
            return
        await asyncio.wait([task], timeout=_LOOK_AGAIN_SECS)
