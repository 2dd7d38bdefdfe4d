"""Send a page only the rows that it does not have yet."""

from collections.abc import Mapping, Sequence

import msgspec

from lain_server.common.recent import Recent

_LISTS_KEPT = 128
_encode_lines = msgspec.json.Encoder().encode_lines


class Updates:
    """Each list in a report gets a mark, and the page says which marks it has."""

    def __init__(self) -> None:
        self._sent: Recent[str, bytes] = Recent(_LISTS_KEPT)

    def since(self, known: Mapping[str, str], report: Mapping[str, object]) -> dict[str, object]:
        """A known list is left out. One that has changed is in `patches`, or else whole."""
        news: dict[str, object] = {}
        marks, patches = {}, {}
        for name, value in report.items():
            if not isinstance(value, list):
                news[name] = value
                continue
            lines, had = _encode_lines(value), known.get(name, "")
            marks[name] = mark = f"{hash(lines):x}"
            if mark != had and (before := self._sent.get(had)):
                patches[name] = _patch(before, lines, value)
            elif mark != had:
                news[name] = value
            self._sent[mark] = lines
        return news | {"marks": marks, "patches": patches}


def _patch(before: bytes, after: bytes, rows: Sequence[object]) -> list[object]:
    """The new rows, with `[start, end]` for each run of rows from the earlier list."""
    positions = {line: at for at, line in enumerate(before.splitlines())}
    pieces: list[object] = []
    run: list[int] = []
    for line, row in zip(after.splitlines(), rows, strict=True):
        if (at := positions.get(line)) is None:
            pieces.append(row)
            run = []
        elif run and run[1] == at:
            run[1] += 1
        else:
            pieces.append(run := [at, at + 1])
    return pieces
