"""Note what an agent has been shown of a file."""

import os
from collections.abc import Sequence

from lain_server.agents.caller import Caller
from lain_server.agents.relations import relation
from lain_server.changes import views
from lain_server.changes.journal import viewer_of
from lain_server.changes.stale_writes import unseen_positions
from lain_server.changes.stamps import stamp_of
from lain_server.changes.views import Excerpt
from lain_server.changes.weave import Weave
from lain_server.common.limits import MIB
from lain_server.common.text import plain
from lain_server.gate.checking import prepare_advice
from lain_server.notices.notice import Aside
from lain_server.notices.wording import few, what_changed
from lain_server.operations.callers import located
from lain_server.operations.coordinator import Coordinator
from lain_server.repo.locations import Location

_MAX_FILES = 50


async def after_read(lain: Coordinator, caller: Caller, place: Location, excerpt: Excerpt) -> None:
    viewer = viewer_of(caller.agent)

    def show(_: Location, weave: Weave) -> Weave:
        return views.shown(weave, viewer, views.spans_read(weave, excerpt))

    prepare_advice(lain.gate, caller, place)
    if _is_followed(lain, place):
        weaves = await lain.journal.weaves([place], saves=caller.settings.undo, then=show)
        if not unseen_positions(weaves[place], viewer):
            lain.pauses.forget(viewer.agent_id, f"discard:{place.file}:")
        lain.neighbours.on_read(caller.agent, place, weaves[place])
        _tell_of_interface(lain, caller, place)
        await lain.forecasts.on_read(caller, [place])


async def after_printing(
    lain: Coordinator, caller: Caller, files: Sequence[str], output: str
) -> None:
    """`files` are those that a command named. A search or a diff also prints others' lines."""
    viewer, root = viewer_of(caller.agent), caller.agent.root

    def show(place: Location, weave: Weave) -> Weave:
        spans = views.spans_printed(weave, place.file, output, was_named=place in named)
        return views.shown(weave, viewer, spans) if spans else weave

    paths = [os.path.join(root, path) for path in views.diffs_in(output)] if root else []
    named, diffed = (
        [located(lain, caller, file) for file in each[:_MAX_FILES]] for each in (files, paths)
    )
    places = [
        place
        for place in named + diffed
        if place and _is_followed(lain, place) and os.path.isfile(place.file)
    ]
    read = list(places)
    places += [
        history.place
        for history in lain.journal.histories.of_checkout(root)
        if history.workers - {viewer.agent_id} and os.path.basename(history.place.path) in output
    ][:_MAX_FILES]
    await lain.journal.weaves(places, saves=caller.settings.undo, then=show)
    if read:
        await lain.forecasts.on_read(caller, read)


def _tell_of_interface(lain: Coordinator, caller: Caller, place: Location) -> None:
    """What the reader sees there is not yet in HEAD, so code that uses it cannot be committed."""
    agent, history = caller.agent, lain.journal.histories.get(place)
    by_peer: dict[str, list[str]] = {}
    for row in lain.breaks.table.where("file", place.identity):
        is_uncommitted = history and row.agent_id in history.workers
        if is_uncommitted and relation(lain.agents, agent, row.agent_id) == "peer":
            by_peer.setdefault(row.agent_id, []).append(what_changed(row.change))
    for peer, changes in by_peer.items():
        name, path = lain.agents.name_of(peer), plain(place.path)
        words = f"in {path}, {name} has {few(changes, 3)}. That is not committed yet."
        lain.outbox.send(agent.id, Aside(f"interface:{peer}:{place.file}:{changes}", words))


def _is_followed(lain: Coordinator, place: Location) -> bool:
    """To follow a file is to save it, so logs, data and files elsewhere wait for a write."""
    if lain.journal.histories.get(place):
        return True
    return (
        bool(place.root)
        and ".git" not in place.path.split("/")
        and stamp_of(place.file).size <= 4 * MIB
    )
