"""Uses of a definition that exist only in another worktree."""

from functools import partial

import msgspec

from lain_server.impact.dependents import direct_users
from lain_server.impact.rows import Row
from lain_server.impact.targets import target_in
from lain_server.index.graph import Graph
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
) -> list[UseElsewhere]:
    siblings = [str(each.root) for each in sources.gate.checkouts.active_worktrees_beside(checkout)]
    question, found = partial(_users, path=path, symbol=symbol), []
    here = await sources.gate.checkouts.ask(str(checkout.root), question) if siblings else []
    known = {(row.filepath, row.symbol) for row in here}
    for root in siblings[:_MAX_WORKTREES]:
        for row in await sources.gate.checkouts.ask_within(_LOOKUP_SECS, root, question) or ():
            if (row.filepath, row.symbol) not in known:
                edits = [
                    it
                    for it in sources.journal.revisions.of_path(root, row.filepath)
                    if it.agent_id
                ]
                name = sources.agents.name_of(edits[-1].agent_id) if edits else ""
                found.append(UseElsewhere(root, name, row.filepath, row.line))
    return found[:_MAX_ROWS]


def _users(graph: Graph, path: str, symbol: str | None) -> list[Row]:
    return direct_users(graph, target_in(graph, path, symbol))
