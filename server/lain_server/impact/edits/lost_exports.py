"""Names that a file offered without defining them: passed on from elsewhere, or inherited."""

from lain_server.impact.edits.change import Change
from lain_server.impact.edits.version import Version
from lain_server.impact.offers import offered, passed_on
from lain_server.impact.rows import is_type
from lain_server.index.graph import Graph
from lain_server.languages.expressions import last_name
from lain_server.languages.facts import PATCHES, Kind
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import NOTE, USES, SourceFile, Symbol


def lost_exports(graph: Graph, before: Version, after: Version, reported: set[str]) -> list[Change]:
    """Only names that some file may still ask for: dropping an unused import is no change."""
    lost = passed_on(before.file) - passed_on(after.file) - after.groups.keys() - reported
    rebased = _rebased(before, after)
    if not lost and not rebased:
        return []
    with graph.assuming(before.file):
        kinds = _asked_for(graph, before.file, lost) if lost else {}
        for type_ in rebased:
            kinds |= _inherited(graph, type_)
    with graph.assuming(after.file):
        return [
            Change(name, "removed", symbol_kind=kind)
            for name, kind in kinds.items()
            if name not in reported and (not after.exists or _is_lost(graph, after.file, name))
        ]


def _is_lost(graph: Graph, file: SourceFile, name: str) -> bool:
    """A module with no default export stands in for one, which is not what was imported."""
    return offered(graph, file, name) in (None, [file.top])


def _asked_for(graph: Graph, file: SourceFile, lost: set[str]) -> dict[str, Kind]:
    importers = {use.user.file for use in graph.users(file.top)} - {file}
    # A test may name it in a string, with no import.
    importers |= set(graph.project.having(NOTE + PATCHES))
    names = {name for name in lost if any(each.has(USES + name) for each in importers)}
    if any(name.startswith("*") for name in lost):
        names |= {name for each in importers for name in each.references_by_name}
    found = {name: offered(graph, file, name) for name in sorted(names)}
    return {
        name: symbols[0].definition.kind if symbols and symbols[0].owner else "variable"
        for name, symbols in found.items()
        if symbols is not None
    }


def _rebased(before: Version, after: Version) -> list[Symbol]:
    """The types that have lost a base."""
    return [
        old[0]
        for name, old in before.groups.items()
        if is_type(old[0]) and old[0].definition.bases and (new := after.groups.get(name))
        if set(map(last_name, old[0].definition.bases))
        - set(map(last_name, new[0].definition.bases))
    ]


def _inherited(graph: Graph, type_: Symbol) -> dict[str, Kind]:
    members = graph.resolver.members
    return {
        f"{type_.qualified}.{name}": group[0].definition.kind
        for base in filter(None, map(type_of, members.lineage(type_)[1:]))
        for name, group in members.own(base).items()
        if group[0].definition.kind != "constructor" and graph.project.paths_having(USES + name)
    }
