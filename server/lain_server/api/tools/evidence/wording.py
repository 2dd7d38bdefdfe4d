"""Phrases that the evidence tools share."""

from collections.abc import Iterable, Sequence, Sized

from lain_server.common.text import counted, listed, plain
from lain_server.impact.co_change import Partner
from lain_server.impact.rows import FILE_LEVEL, Row

STOPPED_EARLY = "The direct uses are complete, but too many to follow: indirect ones are missing."


def any_longer(limit: int, *lists: Sized) -> bool:
    return any(len(each) > limit for each in lists)


def paragraphs(*lines: str | Iterable[str]) -> str:
    flat = (each for line in lines for each in ([line] if isinstance(line, str) else line))
    return "\n".join(line for line in flat if line)


def bullets(items: Sequence[str], limit: int, noun: str = "") -> list[str]:
    shown = [f"- {item}" for item in items[:limit]]
    left = len(items) - limit
    more = counted(left, f"more {noun}") if noun else f"{left} more"
    return [*shown, f"- and {more}"] if left > 0 else shown


def doubt(confidence: str) -> str:
    return "" if confidence == "resolved" else f" ({confidence})"


def by_file(rows: Sequence[Row], limit: int) -> list[str]:
    """A bullet for each file, as in `- shop/cart.py:12 in total, :40 in pay (inferred)`."""
    files: dict[str, list[Row]] = {}
    for row in rows:
        files.setdefault(row.filepath, []).append(row)
    shown = [plain(path) + _sites(group) for path, group in list(files.items())[:limit]]
    return bullets(shown + [""] * (len(files) - limit), limit, "file")


def uses_in_files(rows: Sequence[Row]) -> str:
    return f"{counted(len(rows), 'use')} in {counted(len({r.filepath for r in rows}), 'file')}"


def paths(items: Sequence[str], limit: int = 5) -> str:
    return listed([plain(item) for item in items[:limit]] + [""] * (len(items) - limit), limit)


def tests_line(tests: Sequence[str]) -> str:
    return f"Nearest tests: {paths(tests)}." if tests else "No test was found to reach it."


def partners_line(partners: Sequence[Partner]) -> str:
    named = [f"{plain(each.filepath)} ({counted(each.count, 'commit')})" for each in partners]
    return f"Often changed with: {listed(named)}." if partners else ""


def continuation(cursor: str | None) -> str:
    return f'For more, call again with cursor "{cursor}".' if cursor else ""


def notes(caveats: Iterable[str]) -> list[str]:
    return [f"Note: {caveat}" for caveat in caveats]


def _sites(rows: list[Row]) -> str:
    """The first use in each of the first few definitions."""
    firsts: dict[str, Row] = {}
    for row in rows:
        firsts.setdefault(row.symbol, row)
    shown = [_site(row) for row in list(firsts.values())[:2]]
    return listed(shown + [""] * (len(rows) - len(shown)), len(shown))


def _site(row: Row) -> str:
    holder = "" if row.symbol == FILE_LEVEL else f" in {plain(row.symbol, 80)}"
    return f":{row.line}{holder}{doubt(row.confidence)}"
