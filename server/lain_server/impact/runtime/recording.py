"""Turn what a tracer saw into calls between today's definitions, and store them."""

import os
from collections.abc import Sequence
from functools import cache

import msgspec

from lain_server.impact.rows import label
from lain_server.impact.runtime.store import DURING, TracedCall, add_calls
from lain_server.index.graph import Graph
from lain_server.languages.symbols import SourceFile, Symbol


class SeenCall(msgspec.Struct, array_like=True, frozen=True):
    caller_path: str
    line: int
    path: str
    first_line: int
    name: str
    direct: bool


class Recorded(msgspec.Struct, frozen=True):
    calls: int
    cross_file: int
    changed_files: list[str]
    """Written since the run began, so its lines may no longer be theirs."""


def record_calls(graph: Graph, seen: Sequence[SeenCall], started: float) -> Recorded:
    paths = {path for call in seen for path in (call.path, call.caller_path) if graph.file(path)}
    changed = {path for path in paths if _written_since(graph, path, started)}
    files = {path: graph.file(path) for path in paths - changed}
    # A test that ran a file which is left out would seem not to need it.
    partial = {call.caller_path for call in seen if call.line == DURING and call.path in changed}
    calls = {}
    for call in (each for each in seen if each.line != DURING or each.caller_path not in partial):
        caller, callee = files.get(call.caller_path), files.get(call.path)
        if caller and callee and (symbol := called_symbol(callee, call)):
            traced = TracedCall(
                call.path,
                callee.digest,
                label(symbol),
                call.caller_path,
                caller.digest,
                call.line,
                call.direct,
            )
            calls[traced[:-1]] = traced

    @cache
    def digest_of(path: str) -> str:
        file = graph.file(path)
        return file.digest if file else ""

    add_calls(graph.home, graph.root, list(calls.values()), digest_of)
    real = [call for call in calls.values() if call.line != DURING]
    cross_file = sum(call.path != call.caller_path for call in real)
    return Recorded(len(real), cross_file, sorted(changed))


def called_symbol(file: SourceFile, call: SeenCall) -> Symbol | None:
    """A lambda counts as the definition around it. A comprehension is no call."""
    if call.name.startswith("<"):
        return file.scope_at(call.first_line) if call.name == "<lambda>" else None
    # The first line of a decorated function is that of its first decorator.
    named = file.symbols_by_name.get(call.name, ())
    below = [each for each in named if each.definition.line >= call.first_line]
    nearest = min(below, key=lambda each: each.definition.line, default=None)
    return nearest or file.scope_at(call.first_line)


def _written_since(graph: Graph, path: str, moment: float) -> bool:
    try:
        return os.stat(graph.root / path).st_ctime > moment
    except OSError:
        return True
