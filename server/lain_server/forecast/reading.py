"""What other lines have changed in the interface of a file that an agent reads."""

from functools import partial

from lain_server.common.limits import LATE_ANSWER_SECS
from lain_server.common.text import plain
from lain_server.forecast.forecaster import Forecast
from lain_server.forecast.markers import Which
from lain_server.forecast.pairs import Pair
from lain_server.forecast.trees import NO_FILE
from lain_server.impact.edit_diff import edit_impact
from lain_server.index.checkouts import Checkouts
from lain_server.index.graph import Graph
from lain_server.notices.wording import what_changed
from lain_server.repo.locations import Location


async def interface_changes(
    checkouts: Checkouts, forecast: Forecast, place: Location
) -> dict[str, list[str]]:
    """In words, by branch. A change that a stacked branch inherits is listed once."""
    found: dict[str, list[str]] = {}
    for pair, side in forecast.pairs_in(place.root):
        if place.path in pair.interfaces[side]:
            if (changes := pair.described.get((side, place.path))) is None:
                question = partial(_described, pair=pair, side=side, path=place.path)
                changes = await checkouts.ask(place.root, question, LATE_ANSWER_SECS, urgent=True)
                pair.described[side, place.path] = changes
            found[pair.meeting.sides[1 - side].name] = changes
    return {
        name: [
            it
            for it in changes
            if name not in forecast.branches
            or not any(it in found.get(lower, ()) for lower in forecast.stacked_on(name))
        ]
        for name, changes in found.items()
    }


def _described(graph: Graph, pair: Pair, side: Which, path: str) -> list[str]:
    meeting = pair.meeting
    if meeting.tree.blob(path) == NO_FILE:
        moved = meeting.moved(side, path)
        return [f"moved it to {plain(moved)}" if moved else "removed it"]
    before, after = pair.versions(side, path)
    with graph.narrowed([path]):
        impact = edit_impact(graph, path, before, after, lambda _: False, bodies_too=False)
    return [what_changed(change) for change in impact.changes]
