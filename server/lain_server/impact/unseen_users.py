"""What an edit may break beyond the users that the graph holds."""

from msgspec.structs import replace

from lain_server.common.text import plain
from lain_server.impact.edits.callers import judged, symbols_named
from lain_server.impact.edits.change import Change
from lain_server.impact.superproject import uses_in_superproject
from lain_server.index.graph import Graph
from lain_server.languages.symbols import SourceFile, Symbol


def caveats_of_changes(graph: Graph, old: SourceFile, changes: list[Change]) -> list[str]:
    """What a tool would have said of each definition whose users may now be broken."""
    symbols = _changed(old, changes)
    if not symbols:
        return []
    with graph.assuming(old):
        found = [each for symbol in symbols for each in graph.caveats(old.path, symbol)]
    # A syntax error in the old version is no longer news.
    return [each for each in dict.fromkeys(found) if not each.startswith(f"{plain(old.path)} ")]


def with_superproject(
    graph: Graph, old: SourceFile, changes: list[Change]
) -> tuple[list[Change], list[str]]:
    """The changes, with the callers to check in a superproject, and any caveat on those."""
    symbols = _changed(old, changes)
    uses, caveats = uses_in_superproject(graph, symbols)

    def extended(change: Change) -> Change:
        own = [use for use in uses if use.target.qualified == change.symbol]
        callers = [replace(each, fits=each.fits or None) for each in judged(graph, change, own)]
        return replace(change, callers=[*change.callers, *callers])

    return list(map(extended, changes)) if uses else changes, caveats


def _changed(old: SourceFile, changes: list[Change]) -> list[Symbol]:
    breaking = (change for change in changes if change.may_break)
    return [each for change in breaking for each in symbols_named(old, change.symbol)[:1]]
