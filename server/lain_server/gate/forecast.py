"""An edit's impact, worked out while the client is still making the edit."""

import asyncio

from lain_server.claims.locations import Location
from lain_server.claims.versions import digest_of
from lain_server.gate.coordinator import Coordinator
from lain_server.gate.deferring import LATE_ANSWER_SECS, in_advance
from lain_server.gate.memory import Forecast
from lain_server.gate.writes import Rewrite
from lain_server.impact.edit_diff import EditImpact, edit_impact
from lain_server.index.graph import Graph

_PATIENCE_SECS = 5


def start_forecast(lain: Coordinator, place: Location, before: bytes, rewrite: Rewrite) -> None:
    async def foresee() -> Forecast | None:
        after = rewrite(before)
        if after is None or after == before:
            return None
        return await lain.checkouts.ask_within(
            _PATIENCE_SECS, place.root, lambda graph: _foresee(graph, place.path, before, after)
        )

    lain.memory.forecasts[place.identity] = in_advance(lain, foresee())


async def impact_of(
    lain: Coordinator, place: Location, before: bytes, after: bytes | None
) -> EditImpact:
    """The forecast counts only if this very edit is all that has happened since."""
    pending = lain.memory.forecasts.pop(place.identity, None)
    forecast = await asyncio.shield(pending) if pending else None

    def question(graph: Graph) -> EditImpact:
        if forecast and _came_true(forecast, graph, place.path, (before, after)):
            return forecast.impact
        return edit_impact(graph, place.path, before, after)

    return await lain.checkouts.ask(place.root, question, LATE_ANSWER_SECS)


def _foresee(graph: Graph, path: str, before: bytes, after: bytes) -> Forecast | None:
    if graph.gaps:
        return None
    with graph.assuming(graph.parse(path, after)):
        impact = edit_impact(graph, path, before, after)
    return Forecast(digest_of(before), digest_of(after), graph.version, impact)


def _came_true(
    forecast: Forecast, graph: Graph, path: str, contents: tuple[bytes, bytes | None]
) -> bool:
    file, changed = graph.file(path), graph.changed_since(forecast.version)
    return (
        not graph.gaps
        and (forecast.before, forecast.after) == tuple(map(digest_of, contents))
        and (file is not None and file.digest == forecast.after)
        and (changed is not None and changed <= {path})
    )
