"""Which uses fit in one tree and not in another."""

import posixpath
from collections.abc import Mapping
from typing import Literal

import msgspec
from msgspec.structs import replace

from lain_server.impact.edit_diff import Change, edit_impact
from lain_server.impact.quick_test import may_change_contract
from lain_server.index.edges import ResolvedImport
from lain_server.index.graph import Graph

Contents = Mapping[str, bytes | None]
"""A tree: the checkout with these files replaced. None stands for no file."""


class BrokenUse(msgspec.Struct, frozen=True):
    filepath: str
    line: int
    """In the tree in which it does not fit."""
    target_path: str
    target: str
    """The qualified name that it uses, as the first tree has it."""
    certainty: Literal["broken", "check"]
    reason: str
    change: Change
    """What happened to the target, without callers."""


class TreeBreaks(msgspec.Struct, frozen=True):
    uses: list[BrokenUse] = []
    """Sure ones first, then by file and line."""
    caveats: list[str] = []
    """What could not be checked. With any, an empty list of uses is not an all-clear."""


def breaks_between(
    graph: Graph, before: Contents, after: Contents, *, doubts_too: bool = True
) -> TreeBreaks:
    """The uses in `after` that are upset by how its definitions differ from those in `before`.

    A path that only one of the two names is, in the other, as the checkout has it.
    """
    paths = sorted(before.keys() | after.keys())
    old = {path: before[path] if path in before else _on_disk(graph, path) for path in paths}
    new = {path: after[path] if path in after else _on_disk(graph, path) for path in paths}
    paths = [
        path
        for path in paths
        if None in (old[path], new[path]) or may_change_contract(path, old[path], new[path])
        if old[path] != new[path]
    ]
    if not paths:
        return TreeBreaks(caveats=list(graph.gaps))
    removed = [path for path in paths if new[path] is None]
    with graph.overlaid(before if removed else {}):
        reached = {_key(p, e): e.paths[0] for p in removed for e in graph.imports(p) if e.paths}
    with graph.overlaid(after):
        impacts = {
            path: edit_impact(
                graph,
                path,
                old[path],
                new[path],
                lambda _: False,
                bodies_too=False,
                doubts_too=doubts_too,
            )
            for path in paths
        }
        uses = [
            _left_behind(path, each, reached[_key(path, each)])
            for path in paths
            for each in (graph.imports(path) if old[path] is None else ())
            if each.unresolved and _key(path, each) in reached
        ]
    uses += [
        BrokenUse(
            caller.filepath,
            caller.line,
            path,
            change.symbol,
            "check" if caller.fits is None else "broken",
            caller.reason,
            replace(change, callers=[]),
        )
        for path, impact in impacts.items()
        for change in impact.changes
        for caller in change.callers
        if not caller.fits
    ]
    uses.sort(key=lambda use: (use.certainty, use.filepath, use.line))
    caveats = [*graph.gaps, *(each for impact in impacts.values() for each in impact.caveats)]
    return TreeBreaks(uses, list(dict.fromkeys(caveats)))


def _key(path: str, imported: ResolvedImport) -> tuple[str, str, str]:
    """The same for an import before and after its file has moved."""
    return posixpath.basename(path), imported.module, imported.name


def _left_behind(path: str, imported: ResolvedImport, target: str) -> BrokenUse:
    reason, change = "it is out of this file's reach", Change(target, "removed", symbol_kind="file")
    return BrokenUse(path, imported.line, target, target, "broken", reason, change)


def _on_disk(graph: Graph, path: str) -> bytes | None:
    return graph.source(path) if graph.project.exists(path) else None
