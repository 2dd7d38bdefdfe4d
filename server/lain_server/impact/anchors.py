"""Hubs: definitions that many others use."""

import heapq

import msgspec

from lain_server.impact.paths import is_within
from lain_server.impact.rows import NAMING_ONLY, is_local
from lain_server.index.graph import Graph
from lain_server.languages.facts import FILE
from lain_server.languages.registry import is_test_file
from lain_server.languages.symbols import DEFINES, USES, Symbol

MIN_FAN_IN = 2
HUB_FAN_IN = 5
"""From here on, a definition counts as a finding of the gate's checks."""
_WIDEST_NAMES = 200
_NOT_ANCHORS = frozenset({"constructor", "field"})


class Anchor(msgspec.Struct, frozen=True):
    filepath: str
    symbol: str
    fan_in: int
    """How many other definitions surely use it."""


def ranked_anchors(graph: Graph, path: str) -> list[Anchor]:
    """The most used definitions in a file, in a folder, or (with no path) anywhere."""
    return graph.remember(("anchors", path), lambda: _ranked(graph, path))


def hubs_in(graph: Graph, path: str) -> list[Anchor]:
    return [anchor for anchor in ranked_anchors(graph, path)[:10] if anchor.fan_in >= HUB_FAN_IN]


def _ranked(graph: Graph, path: str) -> list[Anchor]:
    users: dict[tuple[str, str], set[tuple[str, int]]] = {}
    for symbol in _candidates(graph, path):
        if symbol.definition.kind not in _NOT_ANCHORS and not is_local(symbol):
            users.setdefault((symbol.path, symbol.qualified), set()).update(_users(graph, symbol))
    anchors = [Anchor(*key, len(each)) for key, each in users.items() if len(each) >= MIN_FAN_IN]
    return sorted(anchors, key=lambda anchor: (-anchor.fan_in, anchor.filepath, anchor.symbol))


def _candidates(graph: Graph, path: str) -> list[Symbol]:
    if file := graph.file(path):
        return file.symbols
    inside = [each for each in graph.files() if is_within(each, path)]
    paths = {each for each in inside if not is_test_file(each)} or set(inside)
    project = graph.project

    def spread(name: str) -> float:
        mentions, definers = (project.count_having(mark + name) for mark in (USES, DEFINES))
        return mentions / definers

    # Resolving every name would take minutes. A hub's name is in many files, and few define it.
    names = sorted(project.keys(DEFINES, paths))
    return [
        symbol
        for name in heapq.nlargest(_WIDEST_NAMES, names, key=spread)
        for file in project.having(DEFINES + name)
        if file.path in paths
        for symbol in file.symbols_by_name.get(name, ())
    ]


def _users(graph: Graph, symbol: Symbol) -> set[tuple[str, int]]:
    """Each as its path and its index there."""
    uses = [use for use in graph.users(symbol) if use.confidence == "resolved"]
    users = {(use.path, use.carrier) for use in uses if use.kind not in NAMING_ONLY}
    using_files, scopes = {path for path, _ in users}, symbol.file.scopes
    return {
        (path, index)
        for path, index in users | {(use.path, FILE) for use in uses if use.path not in using_files}
        if path != symbol.path or symbol not in scopes[index].outward()
    }
