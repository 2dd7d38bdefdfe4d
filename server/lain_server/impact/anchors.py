"""Hubs: definitions that many others use."""

import msgspec

from lain_server.impact.paths import is_within
from lain_server.impact.reach import carrier
from lain_server.impact.rows import NAMING_ONLY, is_local
from lain_server.index.graph import Graph
from lain_server.languages.registry import is_test_file
from lain_server.languages.symbols import Symbol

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
    users: dict[tuple[str, str], set[Symbol]] = {}
    for symbol in _candidates(graph, path):
        if symbol.definition.kind not in _NOT_ANCHORS and not is_local(symbol):
            users.setdefault((symbol.path, symbol.qualified), set()).update(_users(graph, symbol))
    anchors = [Anchor(*key, len(each)) for key, each in users.items() if len(each) >= MIN_FAN_IN]
    return sorted(anchors, key=lambda anchor: (-anchor.fan_in, anchor.filepath, anchor.symbol))


def _candidates(graph: Graph, path: str) -> list[Symbol]:
    if file := graph.file(path):
        return file.symbols
    inside = [each for each in graph.files() if is_within(each, path)]
    files = [graph.file(each) for each in [p for p in inside if not is_test_file(p)] or inside]
    symbols = [symbol for file in files if file for symbol in file.symbols]
    # Resolving every name would take seconds, and a hub's name is in many files.
    spread = {name: len(graph.files_mentioning(name)) for name in {each.name for each in symbols}}
    widest = set(sorted(spread, key=lambda name: (-spread[name], name))[:_WIDEST_NAMES])
    return [symbol for symbol in symbols if symbol.name in widest]


def _users(graph: Graph, symbol: Symbol) -> set[Symbol]:
    uses = [use for use in graph.users(symbol) if use.confidence == "resolved"]
    users = {carrier(use.user) for use in uses if use.kind not in NAMING_ONLY}
    using_files = {user.file for user in users}
    importers = {use.user.file.top for use in uses if use.user.file not in using_files}
    return {user for user in users | importers if symbol not in user.outward()}
