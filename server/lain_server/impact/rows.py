"""One use of a definition, as tools and hooks report it."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, islice

import msgspec

from lain_server.index.edges import STRENGTH, Use
from lain_server.languages.facts import CALLABLES, TYPES
from lain_server.languages.registry import is_test_file
from lain_server.languages.symbols import Symbol

FILE_LEVEL = "<module>"
NAMING_ONLY = frozenset({"import", "export"})
"""Kinds of use that pass a name on without running anything."""


class Row(msgspec.Struct, frozen=True, gc=False):
    filepath: str
    symbol: str
    """The definition that holds the use."""
    line: int
    confidence: str


def label(symbol: Symbol) -> str:
    """The name of the nearest named definition."""
    return symbol.label or FILE_LEVEL


def is_local(symbol: Symbol) -> bool:
    return any(each.definition.kind in CALLABLES for each in list(symbol.outward())[1:])


def is_type(symbol: Symbol) -> bool:
    return symbol.definition.kind in TYPES


def rows_of(uses: Iterable[Use]) -> list[Row]:
    """One row a line, with a file's imports left out when it has a real use to show."""
    uses = list(uses)
    really_used = {use.path for use in uses if use.kind not in NAMING_ONLY}
    surest: dict[tuple[str, int], Use] = {}
    for use in uses:
        if use.kind not in NAMING_ONLY or use.path not in really_used:
            known = surest.setdefault((use.path, use.line), use)
            if known is not use and STRENGTH[use.confidence] > STRENGTH[known.confidence]:
                surest[use.path, use.line] = use
    rows = [Row(u.path, u.label or FILE_LEVEL, u.line, u.confidence) for u in surest.values()]
    return sorted(rows, key=reading_order)


def reading_order(row: Row) -> tuple[bool, bool, str, int]:
    """Production code before tests, and sure rows before guesses."""
    return is_test_file(row.filepath), row.confidence != "resolved", row.filepath, row.line


def spread_over_files(rows: list[Row], limit: int, skipped: int = 0) -> list[Row]:
    """At most `limit` rows in their order, cut so that one busy file crowds out no other.

    With `skipped`, those that come after a cut at that length.
    """
    seen: dict[str, int] = {}
    turns: defaultdict[int, list[int]] = defaultdict(list)
    for position, row in enumerate(rows):
        turn = seen[row.filepath] = seen.get(row.filepath, 0) + 1
        turns[turn].append(position)
    chosen = islice(chain.from_iterable(turns.values()), skipped, skipped + limit)
    return [rows[position] for position in sorted(chosen)]
