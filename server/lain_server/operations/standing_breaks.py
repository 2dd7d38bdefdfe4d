"""Judge recorded breaks on the code as it is now."""

from collections.abc import Sequence
from functools import partial

import msgspec

from lain_server.breaks.records import Break
from lain_server.changes.contents import digest_of, read_content
from lain_server.impact.edit_diff import Caller, callers_of_change, edit_impact
from lain_server.index.graph import Graph
from lain_server.operations.coordinator import Coordinator

LOOKUP_SECS = 0.9


async def still_standing(lain: Coordinator, breaks: Sequence[Break]) -> list[Break]:
    """Withdraw those that were undone, by whatever means, and bring the rest up to date."""
    standing = []
    for place, baseline in dict.fromkeys((row.place, row.baseline) for row in breaks):
        rows = [row for row in breaks if (row.place, row.baseline) == (place, baseline)]
        before, now = lain.versions.load(baseline), read_content(place.file)
        digest, impact = digest_of(now), None
        if not lain.checkouts.is_attached(place.root) or digest == baseline:
            lain.breaks.table.delete(*rows)
            continue
        if before is not None and any(row.digest != digest for row in rows):
            question = partial(edit_impact, path=place.path, before=before, after=now)
            impact = await lain.checkouts.ask_within(LOOKUP_SECS, place.root, question)
        if impact is None or (impact.caveats and not impact.changes):
            standing += rows
            continue
        changes = {change.symbol: change for change in impact.changes if change.may_break}
        for row in rows:
            if change := changes.get(row.change.symbol):
                lain.breaks.table.delete(row)
                row.change, row.digest = msgspec.structs.replace(change, callers=[]), digest
                lain.breaks.table.put(row)
                standing.append(row)
            else:
                lain.breaks.table.delete(row)
    return standing


async def callers_in(
    lain: Coordinator, root: str, breaks: Sequence[Break]
) -> list[tuple[Break, list[Caller]]] | None:
    """The uses in one checkout that do not surely still fit. None if the index cannot say yet."""

    def question(graph: Graph) -> list[tuple[Break, list[Caller]]] | None:
        if not graph.complete:
            return None
        return [
            (row, [c for c in callers_of_change(graph, row.place.path, row.change) if not c.fits])
            for row in breaks
        ]

    return await lain.checkouts.ask_within(LOOKUP_SECS, root, question) if breaks else []
