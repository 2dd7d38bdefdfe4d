"""Names that a file passed on from elsewhere, and that its importers can no longer get."""

from lain_server.impact.edits.change import Caller, Change
from lain_server.impact.edits.version import Version
from lain_server.impact.offers import passed_on, still_resolves
from lain_server.impact.rows import label
from lain_server.index.graph import Graph
from lain_server.languages.facts import Reference
from lain_server.languages.symbols import SourceFile, Symbol

_GONE = "the name is gone"


def lost_exports(graph: Graph, before: Version, after: Version, reported: set[str]) -> list[Change]:
    """Only names that some file still asks for: dropping an unused import is no change."""
    lost = passed_on(before.file) - passed_on(after.file) - after.groups.keys() - reported
    if not lost:
        return []
    with graph.assuming(before.file):
        importers = {use.user.file for use in graph.users(before.file.top)} - {before.file}
        working = [
            (scope, reference, targets[0])
            for file in sorted(importers, key=lambda each: each.path)
            for scope, reference in _references(file, lost)
            if reference.name not in reported and (targets := graph.resolve(scope, reference.expr))
        ]
    if not working:
        return []
    changes: dict[str, Change] = {}
    with graph.assuming(after.file):
        for scope, reference, target in working:
            if not still_resolves(graph, scope, reference.expr, after.file.path):
                change = changes.setdefault(reference.name, _removal(reference.name, target))
                change.callers.append(
                    Caller(scope.path, label(scope), reference.line, "resolved", False, _GONE)
                )
    return list(changes.values())


def _references(file: SourceFile, lost: set[str]) -> list[tuple[Symbol, Reference]]:
    any_name = any(name.startswith("*") for name in lost)
    return [
        (file.scopes[reference.scope], reference)
        for reference in file.references
        if reference.name in lost or (any_name and reference.kind in ("import", "export"))
    ]


def _removal(name: str, target: Symbol) -> Change:
    definition = target.definition
    return Change(name, "removed", definition.signature, symbol_kind=definition.kind)
