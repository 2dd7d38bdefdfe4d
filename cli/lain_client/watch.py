"""`lain status --watch`: the board, in a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from lain_client.coordinator import Coordinator, Json
from lain_client.output import local_time, section
from lain_hook import Unavailable
from lain_server.common.errors import LainError
from lain_server.common.text import plain

Layout = Callable[[Json], list[str]]
_LEAST_REST_SECS, _MOST_REST_SECS, _REST_PER_WORK = 1, 30, 10
_TIMELINE_ROWS = 30
_SHORTEST_SECTION = 3
_STYLES = {
    r"^(Agents|Claims|Files|Timeline)$": "bold",
    r"^(Problems|Losses|Breaks|Conflicts|Forecast)$": "bold red",
    r"(?<=  )(stale|insufficient_evidence|needs_broad_smoke|conflict|denied|overrode)\b": "yellow",
    r"(?<=  )analyzed\b": "green",
    r"^  (\d\d:\d\d:\d\d|and \d+ more$)": "dim",
}


def watch(lain: Coordinator, layout: Layout) -> None:
    """Until Ctrl-C. Off a terminal, the report is printed again whenever it changes."""
    lain.connect()
    with suppress(KeyboardInterrupt):
        if sys.stdout.isatty():
            return _draw(_frames(lain, layout))
        last = None
        for lines in _frames(lain, layout):
            if lines != last:
                print("\n".join(lines), end="\n\n", flush=True)
            last = lines


def fitted(lines: list[str], height: int) -> list[str]:
    """Shorten the longest sections first, so that each keeps a share of the screen."""
    blocks = [block.split("\n") for block in "\n".join(lines).split("\n\n")]
    room, most = height - len(blocks) + 1, max(height, _SHORTEST_SECTION)
    while most > _SHORTEST_SECTION and sum(min(len(block), most) for block in blocks) > room:
        most -= 1
    for block in blocks:
        if len(block) > most:
            block[most - 1 :] = [f"  and {len(block) - most + 1} more"]
    return [line for block in blocks for line in ["", *block]][1 : height + 1]


def _frames(lain: Coordinator, layout: Layout) -> Iterator[list[str]]:
    took = 0.0
    while True:
        started = time.monotonic()
        try:
            lain.version()  # Asked first, since a call would restart what `lain stop` stopped.
            lines = _lines({"url": lain.target.url, **lain.call("get_board")}, layout)
        except (LainError, Unavailable) as error:
            lines = [plain(str(error), 400), "Waiting for it."]
        # One slow answer, as on a cold index, must not freeze the view.
        before, took = took, time.monotonic() - started
        rest = min(before, took) * _REST_PER_WORK
        yield lines
        time.sleep(min(max(rest, _LEAST_REST_SECS), _MOST_REST_SECS))


def _lines(report: Json, layout: Layout) -> list[str]:
    timeline = [
        [local_time(event["ts_unix"]).partition(" ")[2], *_happening(event)]
        for event in report["timeline"][:_TIMELINE_ROWS]
    ]
    return [*layout(report), *section("Timeline", timeline)]


def _happening(event: Json) -> list[str]:
    what = "  ".join(filter(None, [event["path"], event["detail"]]))
    return [event["name"], event["event"], what]


def _draw(frames: Iterator[list[str]]) -> None:
    from rich.console import Group
    from rich.live import Live
    from rich.text import Text

    with Live(screen=True, auto_refresh=False) as live:
        for lines in frames:
            shown = fitted(lines, live.console.height - 1)
            rows = [Text(line, no_wrap=True, overflow="ellipsis") for line in shown]
            for row in rows:
                for pattern, style in _STYLES.items():
                    row.highlight_regex(pattern, style)
            live.update(Group(*rows, Text("Ctrl-C quits.", "dim")), refresh=True)
