"""One use of a definition, as tools and hooks report it."""

from collections import Counter
from collections.abc import Iterable

import msgspec

from lain_server.index.edges import STRENGTH, Use
from lain_server.languages.facts import CALLABLES, TYPES
from lain_server.languages.registry import is_test_file
from lain_server.languages.symbols import Symbol

FILE_LEVEL = "<module>"
NAMING_ONLY = frozenset({"import", "export"})
"""Kinds of use that pass a name on without running anything."""


class Row(msgspec.Struct, frozen=True):
    filepath: str
    symbol: str
    """The definition that holds the use."""
    line: int
    confidence: str


def label(symbol: Symbol) -> str:
    """The name of the nearest named definition."""
    return next((each.qualified for each in symbol.outward() if each.name), FILE_LEVEL)


def is_local(symbol: Symbol) -> bool:
    return any(each.definition.kind in CALLABLES for each in list(symbol.outward())[1:])


def is_type(symbol: Symbol) -> bool:
    return symbol.definition.kind in TYPES


def rows_of(uses: Iterable[Use]) -> list[Row]:
    """One row a line, with a file's imports left out when it has a real use to show."""
    uses = list(uses)
    really_used = {use.path for use in uses if use.kind not in NAMING_ONLY}
    rows: dict[tuple[str, int], Row] = {}
    for use in sorted(uses, key=lambda use: -STRENGTH[use.confidence]):
        if use.kind not in NAMING_ONLY or use.path not in really_used:
            row = Row(use.path, label(use.user), use.line, use.confidence)
            rows.setdefault((row.filepath, row.line), row)
    return sorted(rows.values(), key=reading_order)


def reading_order(row: Row) -> tuple[bool, bool, str, int]:
    """Production code before tests, and sure rows before guesses."""
    return is_test_file(row.filepath), row.confidence != "resolved", row.filepath, row.line


def spread_over_files(rows: list[Row], limit: int) -> list[Row]:
    """At most `limit` rows in their order, cut so that one busy file crowds out no other."""
    if len(rows) <= limit:
        return rows
    seen: Counter[str] = Counter()
    turns = []
    for position, row in enumerate(rows):
        seen[row.filepath] += 1
        turns.append((seen[row.filepath], position))
    return [rows[position] for position in sorted(turn[1] for turn in sorted(turns)[:limit])]
