"""Uses of a definition that exist only in another worktree."""

import msgspec

from lain_server.impact.dependents import direct_users
from lain_server.impact.rows import Row
from lain_server.impact.targets import target_in
from lain_server.index.graph import Graph
from lain_server.languages.tree import Tree
from lain_server.overview.sources import Sources
from lain_server.repo.checkout import Checkout

_MAX_WORKTREES, _MAX_ROWS = 8, 20
_LOOKUP_SECS = 2


class UseElsewhere(msgspec.Struct):
    workspace: str
    name: str
    """The agent that last changed the file there, if any."""
    filepath: str
    line: int


async def uses_elsewhere(
    sources: Sources, checkout: Checkout, path: str, symbol: str | None
) -> tuple[list[UseElsewhere], list[str]]:
    """Also gives the worktrees that could not be looked at."""
    checkouts = sources.gate.checkouts
    beside = checkouts.active_worktrees_beside(checkout)
    siblings = [str(each.root) for each in beside if each.git_dir.exists() and each.root.exists()]
    if not siblings:
        return [], []

    def users(graph: Graph) -> list[Row]:
        return direct_users(graph, target_in(graph, path, symbol))

    def here(graph: Graph) -> tuple[Tree, set[tuple[str, str]]]:
        return graph.project.tree, {(row.filepath, row.symbol) for row in users(graph)}

    own, known = await checkouts.ask(str(checkout.root), here)

    def only_there(graph: Graph) -> list[Row] | None:
        if not graph.complete:
            return None
        if graph.project.tree.sources == own.sources:
            return []
        return [row for row in users(graph) if (row.filepath, row.symbol) not in known]

    found, unchecked = [], siblings[_MAX_WORKTREES:]
    for root in siblings[:_MAX_WORKTREES]:
        rows = await checkouts.ask_within(_LOOKUP_SECS, root, only_there, urgent=False)
        unchecked += [root] * (rows is None)
        for row in (rows or [])[:_MAX_ROWS]:
            revisions = sources.journal.revisions.of_path(root, row.filepath)
            authors = [each.agent_id for each in revisions if each.agent_id]
            name = sources.agents.name_of(authors[-1]) if authors else ""
            found.append(UseElsewhere(root, name, row.filepath, row.line))
    return found[:_MAX_ROWS], unchecked
