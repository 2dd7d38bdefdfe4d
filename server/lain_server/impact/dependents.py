"""Who depends on a definition or a file."""

from lain_server.common.text import plain
from lain_server.impact.reach import WHOLE, Reach, Stretch, walk, walk_files
from lain_server.impact.rows import Row, rows_of
from lain_server.impact.superproject import superproject_of
from lain_server.impact.targets import Target
from lain_server.index.edges import Use
from lain_server.index.graph import Graph
from lain_server.languages.registry import is_indexed


def direct_uses(graph: Graph, target: Target) -> list[Use]:
    """For a definition, those in its own file too, but not its uses of itself."""
    if not graph.file(target.path):
        return []
    if not target.symbols:
        return graph.file_users(target.path)
    own = set(target.symbols)
    return [
        use
        for use in graph.users_of_all(target.symbols)
        if use.path != target.path or own.isdisjoint(use.user.outward())
    ]


def direct_users(graph: Graph, target: Target) -> list[Row]:
    return graph.remember(("direct_users", target.key), lambda: rows_of(direct_uses(graph, target)))


def reach_of(graph: Graph, target: Target, depth: int, stretch: Stretch = WHOLE) -> Reach:
    """From definition to definition, or for a whole file from file to file."""
    if target.symbols:
        return walk(graph, direct_uses(graph, target), depth, stretch=stretch)
    return walk_files(graph, target.path, depth, stretch)


def caveats_of(graph: Graph, target: Target) -> list[str]:
    """Why the list of users may be incomplete."""
    caveats = graph.caveats(target.path, target.symbols[0] if target.symbols else None)
    if superproject_of(graph):
        caveats = [
            *caveats,
            "This checkout is a submodule. Its superproject's uses are not listed.",
        ]
    if graph.file(target.path) or not graph.complete:
        return caveats
    reason = "it is ignored or missing" if is_indexed(target.path) else "no language reads it"
    return [*caveats, f"{plain(target.path)} is not indexed ({reason}), so its users are unknown."]
