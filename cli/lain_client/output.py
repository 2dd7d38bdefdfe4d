"""Print reports. Names and paths are other people's text, so every line is made inert."""

import json
import sys
import time
from collections.abc import Iterable, Sequence

from lain_server.common.text import plain

_MAX_LINE_CHARS = 100_000


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_text(text: str) -> None:
    print("\n".join(plain(line, _MAX_LINE_CHARS) for line in text.split("\n")))


def warn(sentence: object) -> None:
    print(f"lain: {sentence}", file=sys.stderr)


def table(rows: Iterable[Sequence[object]], indent: str = "") -> list[str]:
    cells = [[plain(str(cell), 400) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [indent + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def section(title: str, rows: Iterable[Sequence[object]]) -> list[str]:
    """A titled table after a blank line, or nothing if it has no rows."""
    lines = table(rows, "  ")
    return ["", title, *lines] if lines else []


def ago(moment: float) -> str:
    seconds = max(0, int(time.time() - moment))
    for size, unit in ((86_400, "d"), (3600, "h"), (60, "min")):
        if seconds >= size:
            return f"{seconds // size} {unit} ago"
    return f"{seconds} s ago"


def local_time(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(moment))
