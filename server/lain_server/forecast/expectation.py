"""Guess, without git or the index, whether a change will bring a new finding.

A wrong guess costs only time: a hook waits for nothing, or the finding comes with a later one.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from lain_server.breaks.records import Break, Breaks
from lain_server.forecast.footprints import Footprint, words_in
from lain_server.forecast.forecaster import Forecast
from lain_server.forecast.sequences import may_be_migration
from lain_server.repo.locations import Location

_MAX_EDITS = 500


class Expectation:
    def __init__(self, breaks: Breaks) -> None:
        self._breaks, self._serial = breaks, breaks.serial
        self._edits: list[tuple[Location, Footprint]] = []
        """Those that the forecast has yet to take in."""
        self._names: list[tuple[str, frozenset[str]]] = []
        """What they changed in an interface, by worktree."""

    @contextmanager
    def catching_up(self) -> Iterator[None]:
        """Around the making of a forecast that takes in all edits so far."""
        edits, names = len(self._edits), len(self._names)
        yield
        del self._edits[:edits], self._names[:names]

    def meets(self, forecast: Forecast | None, place: Location, edit: Footprint) -> bool:
        self._edits.append((place, edit))
        if forecast is None or len(self._edits) > _MAX_EDITS:
            return forecast is not None
        if edit.lines is None and may_be_migration(place.path):
            return True
        pending = (it for at, it in self._edits if at.path == place.path and at.root != place.root)
        names = [names for root, names in self._names if root != place.root]
        near = any(map(edit.is_near, pending))
        for pair, side in forecast.pairs_in(place.root):
            names += (each.names for each in pair.interfaces[side].values())
            if theirs := pair.incoming[side].get(place.path):
                near |= edit.is_near(theirs)
        return near or any(not each.isdisjoint(edit.words) for each in names)

    def meets_new_breaks(self, forecast: Forecast | None) -> bool:
        """Whether an edit report has since found a change to something that another line names."""
        if self._serial == self._breaks.serial or forecast is None:
            return False
        known, self._serial = self._serial, self._breaks.serial
        fresh = [(row.place.root, _names(row)) for row in self._breaks.table if row.serial > known]
        fresh = [(root, names) for root, names in fresh if forecast.pairs_in(root)]
        self._names += fresh
        return any(self._is_mentioned(forecast, *each) for each in fresh)

    def is_changed_elsewhere(self, place: Location) -> bool:
        return any(at.path == place.path and at.root != place.root for at, _ in self._edits)

    def _is_mentioned(self, forecast: Forecast, root: str, names: frozenset[str]) -> bool:
        written = [edit for at, edit in self._edits if at.root != root]
        for pair, side in forecast.pairs_in(root):
            written += pair.incoming[side].values()
        return any(not names.isdisjoint(each.words) for each in written)


def _names(row: Break) -> frozenset[str]:
    is_file = row.change.symbol_kind == "file"
    return words_in([PurePosixPath(row.place.path).stem if is_file else row.change.symbol])
