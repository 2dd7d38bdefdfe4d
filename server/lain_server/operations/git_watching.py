"""Watch the shared git state around each command, to learn who committed, stashed or switched."""

import time
from contextlib import suppress

from lain_server.agents.caller import Caller
from lain_server.common.tasks import Deadline
from lain_server.conflicts.git_makers import Watch
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.hook_events import Command
from lain_server.operations.writing import Plan
from lain_server.repo.checkout import checkout_at
from lain_server.repo.git import GitError
from lain_server.repo.refs import marks_of

_BACKGROUND_SECS = 600
Key = tuple[str, str, str]


def begin(lain: Coordinator, caller: Caller, plan: Plan) -> None:
    """A test run is not taken to commit, since a person may well do so meanwhile."""
    actions = {root: {it.action for it in changes} for (root, _), changes in plan.state.items()}
    opaque = plan.roots if plan.reach in ("anything", "merge and more") else []
    for checkout in filter(None, map(checkout_at, {*actions, *opaque})):
        root = str(checkout.root)
        lain.seats.look(caller.agent, root)
        lain.makers.watch(
            caller.agent.id,
            plan.call_id,
            checkout,
            lain.checkouts.repository(checkout),
            plan.attempt,
            actions.get(root, set()),
            is_opaque=root in opaque,
        )


async def after_command(
    lain: Coordinator, caller: Caller, call_id: str, command: Command, deadline: Deadline
) -> None:
    keys = [key for key in lain.makers.watches if key[:2] == (caller.agent.id, call_id)]
    for key in keys:
        watch = lain.makers.watches[key]
        watch.output = command.output[:2000]
        if command.outcome == "continues" and watch.actions:
            watch.until = time.time() + _BACKGROUND_SECS
    await _end(lain, [key for key in keys if not lain.makers.watches[key].until], deadline)


async def end_unreported(
    lain: Coordinator, caller: Caller, refused: set[str], deadline: Deadline
) -> None:
    watches = lain.makers.watches
    keys = [key for key, it in watches.items() if key[0] == caller.agent.id and not it.until]
    for key in keys:
        if key[1] in refused:
            del watches[key]
    await _end(lain, [key for key in keys if key in watches], deadline)


async def sweep(lain: Coordinator) -> None:
    """Commands in the background, and those of agents that died in the middle of one."""
    for key, watch in list(lain.makers.watches.items()):
        agent = lain.agents.get(watch.agent_id)
        if not agent or agent.ending or (watch.until and watch.until < time.time()):
            await _close(lain, key, watch)
        elif watch.until:
            with suppress(GitError):
                await lain.makers.compare(watch)


async def _end(lain: Coordinator, keys: list[Key], deadline: Deadline) -> None:
    tasks = []
    for key in keys:
        watch = lain.makers.watches[key]
        lain.seats.after_command(watch)
        if marks_of(watch.checkout) == watch.marks:
            del lain.makers.watches[key]
        else:
            tasks.append(lain.background.start(_close(lain, key, watch)))
    await deadline.wait(tasks)


async def _close(lain: Coordinator, key: Key, watch: Watch) -> None:
    """If git fails, the commit stays nobody's. The guard meets that failure itself, and says so."""
    try:
        with suppress(GitError):
            await lain.makers.compare(watch)
    finally:
        if lain.makers.watches.get(key) is watch:
            del lain.makers.watches[key]
    await lain.commit_waits.check()
