"""Look over a checkout before and after a command, for the writes that it does not name."""

import os
from contextlib import suppress
from pathlib import Path

from lain_server.agents.roster import Agent
from lain_server.changes.calls import OpenCall
from lain_server.changes.stamps import Stamp, arrived_ns, stamp_of
from lain_server.common.limits import (
    MAX_BYTES_PER_COMMAND,
    MAX_FILES_PER_COMMAND,
    MAX_VERSION_BYTES,
)
from lain_server.common.tasks import off_loop
from lain_server.common.text import counted, plain
from lain_server.notices.notice import Once
from lain_server.notices.outbox import person_at
from lain_server.operations.coordinator import Coordinator
from lain_server.repo import commits
from lain_server.repo.checkout import checkout_at
from lain_server.repo.git import GitError
from lain_server.repo.locations import Location, locations_in
from lain_server.repo.status import is_by_product, status_of

_MAX_FILES_BEFORE = 500


async def before_call(lain: Coordinator, call: OpenCall) -> None:
    """What is uncommitted now is not the command's, and must be restorable after it."""
    surveyed = 0
    try:
        for root in call.heads:
            await lain.journal.look(_known_in(lain, root), saves=call.saves)
            with suppress(GitError):  # It fails again afterwards, and is told then.
                kept, rest = await _unknown_in(lain, root, None, _MAX_FILES_BEFORE)
                call.unread |= {place.file for place in rest}
                await lain.journal.look(kept, saves=call.saves)
                surveyed += 1
        call.moved_in = set() if surveyed == len(call.heads) else None
    finally:
        if call.state == "starting":
            call.state = "running"
        if lain.journal.calls.is_open(call):
            lain.journal.calls.put(call)


async def after_call(lain: Coordinator, call: OpenCall) -> None:
    journal, agent = lain.journal, lain.agents.get(call.agent_id)
    if call.heads and call.reach == "anything":  # It may have removed another worktree.
        call.heads |= {
            root: None for root in journal.histories.watched_roots() if _is_removed(root)
        }
    for root, first_head in list(call.heads.items()):
        await journal.look(_known_in(lain, root), saves=call.saves)
        try:
            kept, rest = await _unknown_in(lain, root, first_head, MAX_FILES_PER_COMMAND, call)
        except GitError as error:
            words = f"what commands change here is not checked: {plain(str(error), 300)}"
            for reader in (call.agent_id, person_at(root)):
                lain.outbox.send(reader, Once(f"survey:{root}", words))
            continue
        if call.moved_in is not None:
            call.moved_in = {place.file for place in kept}
        await journal.look(kept, saves=call.saves)
        if rest:
            words = (
                f"your command changed more than lain follows, so {counted(len(rest), 'file')} "
                f"such as {plain(rest[0].path)} will not count as your work."
            )
            lain.outbox.send(call.agent_id, Once(f"survey:{call.id}", words))
        if agent and (head := journal.head_of(root)) not in (None, first_head):
            assert head is not None
            agent.first_heads[root] = head
            lain.agents.table.put(agent)


async def so_far(lain: Coordinator, agent: Agent | None) -> None:
    """For a `lain` command that follows a write in the same shell call."""
    for call in lain.journal.calls.of(agent.id) if agent else ():
        if call.state == "running" and call.is_command:
            await lain.journal.look((each.place for each in call.targets), saves=call.saves)
            await after_call(lain, call)


def _known_in(lain: Coordinator, root: str) -> list[Location]:
    return [history.place for history in lain.journal.histories.of_checkout(root)]


def _is_removed(root: str) -> bool:
    return bool(root) and not os.path.lexists(f"{root}/.git")


async def _unknown_in(
    lain: Coordinator, root: str, since: str | None, limit: int, call: OpenCall | None = None
) -> tuple[list[Location], list[Location]]:
    """The changed files that have no history yet: those within the limits, and the rest."""
    if not (checkout := checkout_at(root)):
        return [], []
    head, histories = lain.journal.head_of(root), lain.journal.histories

    def sizes() -> dict[str, int]:
        paths = [it for it, letters in status_of(root).items() if not is_by_product(it, letters)]
        if (
            since
            and head
            and head != since
            and commits.only_committed(commits.head_moves(Path(root), since))
        ):
            paths += commits.paths_between(Path(root), since, head)
        stamps = {path: stamp_of(f"{root}/{path}") for path in paths}
        return {
            path: min(stamp.size, MAX_VERSION_BYTES)
            for path, stamp in stamps.items()
            if call is None
            or (is_timely(call, path, stamp) and f"{root}/{path}" not in call.unread)
        }

    def is_timely(call: OpenCall, path: str, stamp: Stamp) -> bool:
        return call.may_have_written(stamp.changed_ns) or (
            call.moved_in is not None and call.may_have_written(arrived_ns(root, path))
        )

    found, room = await off_loop(sizes), MAX_BYTES_PER_COMMAND
    kept: list[Location] = []
    rest: list[Location] = []
    for path, place in locations_in(root, lain.checkouts.repository(checkout), found).items():
        if not histories.get(place):
            fits = len(kept) < limit and found[path] <= room
            room -= found[path] * fits
            (kept if fits else rest).append(place)
    return kept, rest
