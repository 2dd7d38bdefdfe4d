"""How changes and their callers are put to a model."""

from collections.abc import Sequence
from itertools import accumulate

from lain_server.common.text import listed, plain
from lain_server.impact.edit_diff import Change
from lain_server.impact.edits.contrast import contrast
from lain_server.impact.rows import Row

_CHARS_PER_ITEM = 60


def sites(rows: Sequence[Row], limit: int = 4) -> str:
    return few(site_list(rows), limit)


def site_list(rows: Sequence[Row]) -> list[str]:
    """`file:line`, taking one from each file before a second from any."""
    first_in_file = {row.filepath: row for row in reversed(rows)}
    ordered = sorted(rows, key=lambda row: first_in_file[row.filepath] is not row)
    return [_site(row) for row in ordered]


def paths(files: Sequence[str], limit: int = 3) -> str:
    return few([_path(file) for file in files], limit)


def tests_reaching(what: str, tests: Sequence[str], *, is_whole: bool) -> list[str]:
    """One sentence, or none if no test does."""
    if tests:
        cut = "" if is_whole else " (the search was cut short, so there may be more)"
        return [f"Tests that reach {what}: {paths(tests)}{cut}."]
    return [] if is_whole else [f"The search for tests that reach {what} was cut short."]


def what_changed(change: Change) -> str:
    name = plain(change.symbol, 240 if change.symbol_kind == "file" else 80)
    match change.kind:
        case "signature" if change.new_contracts and not change.old_signature:
            return f"added {name}" + ", which is required" * change.new_contracts[0].required
        case "signature":
            return f"changed the signature of {name}: {plain(contrast(change), 200)}"
        case "renamed":
            return f"renamed {name} to {plain(change.new_name, 80)}"
        case "removed":
            return f"stopped exporting {name}" if change.hidden else f"removed {name}"
        case _:
            return f"changed {name}"


def few(items: Sequence[str], limit: int, room: int = 0) -> str:
    """Fewer than `limit` where they are long, so that the rest of the message still fits."""
    lengths = accumulate(len(item) + 2 for item in items[:limit])
    room = room or limit * _CHARS_PER_ITEM
    return listed(items, max(1, sum(total <= room for total in lengths)))


def _path(file: str) -> str:
    return plain(file, 240)


def _site(row: Row) -> str:
    doubt = "" if row.confidence == "resolved" else f" ({row.confidence})"
    return f"{_path(row.filepath)}:{row.line}{doubt}"
