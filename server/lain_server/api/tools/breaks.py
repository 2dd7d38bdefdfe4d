"""The tool that lists what is broken."""

from typing import Annotated

import msgspec

from lain_server.agents.relations import named_with_subagents
from lain_server.api.tools.call import Arguments, Call
from lain_server.api.tools.registry import Answer, tool
from lain_server.common.errors import LainError
from lain_server.common.text import counted, plain
from lain_server.overview.breakage import BreakRow, breaks_in


class BreakQuery(Arguments):
    agent: Annotated[str, msgspec.Meta(description="Only those that this agent caused.")] = ""
    limit: Annotated[int, msgspec.Meta(ge=1, le=10_000)] = 200
    cursor: Annotated[str | int, msgspec.Meta(description="From an answer that was cut.")] = ""


@tool(read_only=True)
async def get_breaks(call: Call, given: BreakQuery) -> Answer:
    """Every use in this checkout that a recent change has broken, or may have, and whose change
    it was."""
    start = str(given.cursor) or "0"
    if not (start.isascii() and start.isdigit() and len(start) < 10):
        raise LainError("The argument `cursor` of get_breaks is not one that it gave.")
    agents = call.lain.agents
    authors = (
        {each.name for each in named_with_subagents(agents, given.agent)} if given.agent else None
    )
    rows, caveats = await breaks_in(call.lain.overview, str(call.checkout().root))
    rows = [row for row in rows if authors is None or row.author in authors]
    end = int(start) + given.limit
    shown, cursor = rows[int(start) : end], str(end) if end < len(rows) else None
    if cursor:
        caveats.append(f'{len(rows) - end} more are left out. Call again with cursor "{cursor}".')
    none = f"No break is credited to {plain(given.agent)}." if given.agent else "Nothing is broken."
    head = f"{counted(len(rows), 'break')}." if rows or caveats else none
    fields = {"breaks": shown, "count": len(rows), "cursor": cursor, "caveats": caveats}
    return Answer("\n".join([head, *map(_line, shown), *caveats]), fields)


def _line(row: BreakRow) -> str:
    reason = f": {plain(row.reason)}" if row.reason else ""
    cause = f"{plain(row.target)}, changed by {row.author or 'no agent'}"
    return f"{row.certainty} {plain(row.filepath)}:{row.line} ({cause}){reason}"
