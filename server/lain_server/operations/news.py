"""Fill a hook's reply from the outbox, after looking for changes that no hook saw."""

import asyncio
from contextlib import suppress

from lain_server.agents.caller import Caller
from lain_server.agents.identity import Window
from lain_server.agents.profiles import set_state
from lain_server.common.limits import MAX_MESSAGE_CHARS
from lain_server.common.origin import Origin
from lain_server.common.tasks import Deadline
from lain_server.notices.notice import Priority
from lain_server.notices.outbox import person_at, person_of
from lain_server.notices.reply import Reply
from lain_server.operations.callers import settings_for
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.writing import wait_for_index_work

_SHARE_FOR_FORECAST = 0.6
"""Of the time that is left. Its news keeps, and is not worth a late answer."""
RECENT_FILES = 256
"""How many a hook looks at. Upkeep looks at all of them."""


async def pass_on(
    lain: Coordinator,
    caller: Caller,
    reply: Reply,
    deadline: Deadline,
    least: Priority | None = Priority.NEWS,
    files: int = RECENT_FILES,
) -> None:
    """`least` is the least urgent notice that the model may get, or None if it can get none."""
    agent, outbox = caller.agent, lain.outbox
    if recent := lain.journal.histories.watched(agent.root)[-files:]:
        with suppress(TimeoutError):
            async with asyncio.timeout_at(deadline.at):
                await lain.journal.look(history.place for history in recent)
                if lain.commit_waits.table.get(agent.id):
                    await lain.commit_waits.check()
    while reply.room < 0 and len(reply.denial) > 1:  # The next attempt meets the rest.
        reply.denial.pop()
    if least is not None:
        if caller.settings.break_alerts and (check := lain.alerts.start_check(agent)):
            await wait_for_index_work(lain, agent.root, [check], deadline)
        if forecast := lain.forecasts.before_news(caller):
            share = Deadline(deadline.left * _SHARE_FOR_FORECAST)
            await wait_for_index_work(lain, agent.root, [forecast], share)
        lain.blocked.announce_free(agent.id)
        reply.for_model += outbox.take(agent.id, reply.room, least)
    for reader in (person_of(agent.parent_id or agent.id), person_at(agent.root)):
        reply.for_person += outbox.take(reader, 2 * MAX_MESSAGE_CHARS)


def wake(lain: Coordinator, origin: Origin, window: Window, reply: Reply) -> None:
    """The window's mailbox has changed. Anything in the reply starts a turn."""
    session = lain.agents.sessions.get(window.session_id)
    if not session or not session.open or not lain.waker.is_due(session.agent_id):
        return
    agent = lain.agents.get(session.agent_id)
    if agent and settings_for(origin, agent.root).wake:
        lain.blocked.announce_free(agent.id)
        reply.for_model += lain.outbox.take(agent.id, reply.room)
        if reply.for_model:
            set_state(lain.agents, agent, "working")
            lain.agents.log("woken", agent.id)
