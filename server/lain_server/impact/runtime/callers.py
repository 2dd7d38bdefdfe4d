"""The traced callers of a file or a definition."""

import msgspec

from lain_server.common.errors import LainError
from lain_server.impact.rows import Row, label
from lain_server.impact.runtime.store import DURING, calls_into
from lain_server.index.graph import Graph
from lain_server.languages.registry import is_test_file


class RuntimeCaller(Row, frozen=True):
    """Its confidence is `inferred` if the call came through code outside the checkout."""

    target: str


class Traced(msgspec.Struct, frozen=True):
    callers: list[RuntimeCaller]
    caveats: list[str] = []


def runtime_callers(graph: Graph, path: str, symbol: str | None = None) -> Traced:
    """For a whole file, only callers in other files. A class covers its methods."""
    file = graph.file(path)
    try:
        calls = calls_into(graph.home, graph.root, path, file.digest) if file else []
    except LainError as error:
        return Traced([], [str(error)])
    rows = []
    for call in (each for each in calls if each.line != DURING):
        caller = graph.file(call.caller_path)
        if caller and caller.digest == call.caller_digest and _is_within(call.symbol, symbol):
            holder = label(caller.scope_at(call.line))
            if caller.path != path or not _is_within(holder, symbol):
                confidence = "resolved" if call.direct else "inferred"
                rows.append(RuntimeCaller(caller.path, holder, call.line, confidence, call.symbol))
    return Traced(
        sorted(rows, key=lambda row: (is_test_file(row.filepath), row.filepath, row.line))
    )


def _is_within(qualified: str, symbol: str | None) -> bool:
    return not symbol or f"{qualified}.".startswith(f"{symbol}.")
