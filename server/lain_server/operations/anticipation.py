"""An edit's impact, worked out while the client is still making the edit."""

import asyncio
from collections.abc import Callable
from functools import partial

from lain_server.changes.contents import digest_of
from lain_server.impact.edit_diff import Change, EditImpact, edit_impact
from lain_server.index.graph import Graph
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.deferring import LATE_ANSWER_SECS, in_advance
from lain_server.operations.memory import Forecast
from lain_server.operations.writes import Rewrite
from lain_server.repo.locations import Location

IsNews = Callable[[Change], bool]
"""Whether a report may tell of this change. It is asked from a thread."""
_PATIENCE_SECS = 5


def start_forecast(
    lain: Coordinator, place: Location, before: bytes, rewrite: Rewrite, is_news: IsNews
) -> None:
    async def foresee() -> Forecast | None:
        after = rewrite(before)
        if after is None or after == before:
            return None
        question = partial(_foresee, path=place.path, before=before, after=after, is_news=is_news)
        return await lain.checkouts.ask_within(_PATIENCE_SECS, place.root, question)

    lain.memory.forecasts[place.identity] = in_advance(lain, foresee())


async def impact_of(
    lain: Coordinator, place: Location, before: bytes, after: bytes | None, is_news: IsNews
) -> EditImpact:
    """The forecast counts only if this very edit is all that has happened since."""
    pending = lain.memory.forecasts.pop(place.identity, None)
    forecast = await asyncio.shield(pending) if pending else None

    def question(graph: Graph) -> EditImpact:
        if forecast and _came_true(forecast, graph, place.path, (before, after)):
            return forecast.impact
        return edit_impact(graph, place.path, before, after, is_news)

    return await lain.checkouts.ask(place.root, question, LATE_ANSWER_SECS)


def _foresee(
    graph: Graph, path: str, before: bytes, after: bytes, is_news: IsNews
) -> Forecast | None:
    if graph.gaps:
        return None
    with graph.assuming(graph.parse(path, after)):
        impact = edit_impact(graph, path, before, after, is_news)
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
