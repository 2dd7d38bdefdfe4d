"""Judge recorded breaks on the code as it is now."""

from collections.abc import Sequence
from functools import partial

import msgspec

from lain_server.breaks.records import Break, Breaks
from lain_server.changes.journal import Journal
from lain_server.common.errors import LainError
from lain_server.common.limits import LATE_ANSWER_SECS
from lain_server.impact.edit_diff import Caller, callers_of_change, edit_impact
from lain_server.index.checkouts import Checkouts
from lain_server.index.graph import Graph
from lain_server.repo.checkout import checkout_at

Uses = list[tuple[Break, list[Caller]]]


class IndexNotReadyError(LainError):
    """Not an empty answer: the index could not say."""


class StandingBreaks:
    def __init__(self, breaks: Breaks, journal: Journal, checkouts: Checkouts) -> None:
        self._breaks, self._journal, self._checkouts = breaks, journal, checkouts

    async def among(self, breaks: Sequence[Break], wait: float = LATE_ANSWER_SECS) -> list[Break]:
        """Withdraw those that were undone, by whatever means, and bring the rest up to date."""
        table, standing = self._breaks.table, []
        await self._journal.look({row.place for row in breaks})
        for place, baseline in dict.fromkeys((row.place, row.baseline) for row in breaks):
            rows = [row for row in breaks if (row.place, row.baseline) == (place, baseline)]
            history, now = self._journal.histories.get(place), self._journal.content_of(place)
            if not history or history.digest == baseline or not self.is_served(place.root):
                table.delete(*rows)
                continue
            before, impact = self._journal.contents.load(baseline), None
            if now and before is not None and any(row.digest != history.digest for row in rows):
                question = partial(
                    edit_impact, path=place.path, before=before, after=now.data, needs_tests=_never
                )
                impact = await self._checkouts.ask(place.root, question, wait, urgent=True)
            if impact is None or (impact.caveats and not impact.changes):
                standing += rows
                continue
            changes = {change.symbol: change for change in impact.changes if change.may_break}
            for row in rows:
                table.delete(row)
                if change := changes.get(row.change.symbol):
                    row.change = msgspec.structs.replace(change, callers=[])
                    row.digest = history.digest
                    table.put(row)
                    standing.append(row)
        return standing

    async def uses_in(
        self, root: str, breaks: Sequence[Break], wait: float = LATE_ANSWER_SECS
    ) -> Uses:
        """The uses in one checkout that do not surely still fit."""

        def question(graph: Graph) -> Uses:
            if not graph.complete:
                raise IndexNotReadyError(" ".join(graph.gaps))
            return [
                (
                    row,
                    [c for c in callers_of_change(graph, row.place.path, row.change) if not c.fits],
                )
                for row in breaks
            ]

        return await self._checkouts.ask(root, question, wait, urgent=True) if breaks else []

    def is_served(self, root: str) -> bool:
        return self._checkouts.is_attached(root) and checkout_at(root) is not None


def _never(_: object) -> bool:
    return False
