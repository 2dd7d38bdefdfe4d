"""check_overlap."""

import asyncio

from lain_server.api.tools.call import Arguments, Call
from lain_server.api.tools.registry import tool
from lain_server.impact.overlap import overlapping_symbols, read_fork


class Branches(Arguments):
    base: str
    head: str = "HEAD"


@tool(listed=False)
async def check_overlap(call: Call, given: Branches) -> dict[str, object]:
    """The definitions that two commits have both changed since their merge base."""
    head = given.head or "HEAD"
    fork = await asyncio.to_thread(read_fork, call.checkout().root, given.base, head)
    overlaps = await call.ask(
        lambda graph: {file.path: overlapping_symbols(graph, file) for file in fork.contested}
    )
    return {
        "base": given.base,
        "head": head,
        "merge_base": fork.merge_base,
        "total_overlaps": sum(len(symbols or ()) for symbols in overlaps.values()),
        "files": [{"path": path, "symbols": names} for path, names in overlaps.items() if names],
        "not_compared": [path for path, symbols in overlaps.items() if symbols is None],
    }
