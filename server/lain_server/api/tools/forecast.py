"""The tool that says what will happen when branches meet."""

from typing import Annotated

import msgspec

from lain_server.api.tools.call import Arguments, Call
from lain_server.api.tools.registry import Answer, tool
from lain_server.forecast.report import prose_of

_FINDINGS_IN_PROSE = 40


class ForecastQuery(Arguments):
    base: Annotated[str, msgspec.Meta(description="The trunk, if not the usual one.")] = ""
    refs: Annotated[list[str], msgspec.Meta(description="Default: every worktree.")] = []


@tool(read_only=True)
async def get_forecast(call: Call, given: ForecastQuery) -> Answer:
    """What will conflict or break when the branches and their worktrees' uncommitted work are
    merged, and an order to merge them in."""
    report = await call.lain.forecasts.report(call.checkout(), given.base, given.refs)
    return Answer(prose_of(report, _FINDINGS_IN_PROSE), report)
