"""`POST /statusline`: a status line's payload in, one line of text out. It changes no agent."""

import os
from contextlib import suppress

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from lain_server.api.origins import origin_of
from lain_server.common.errors import LainError
from lain_server.common.json_input import decode_json
from lain_server.common.origin import Origin
from lain_server.index.checkouts import NotAttachedError
from lain_server.operations import callers
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.hook_events import text_at
from lain_server.overview.glance import glance
from lain_server.overview.view import view_of

_FIRST_WAIT_SECS = 0.3


async def statusline_route(request: Request) -> Response:
    payload: object = None
    with suppress(LainError):  # In a terminal there is none.
        payload = decode_json(await request.body())
    try:
        line = await _line(request.app.state.lain, origin_of(request.scope), payload)
    except NotAttachedError:
        line = "lain: protection is off, see `lain doctor`"
    return PlainTextResponse(line)


async def _line(lain: Coordinator, origin: Origin, payload: object) -> str:
    given = text_at(payload, "cwd")
    folder = given if os.path.isabs(given) and "\0" not in given else origin.cwd
    checkout = lain.checkouts.around(folder, origin) if folder else None
    if checkout is None:
        return "lain: not in a git checkout"
    if session_id := text_at(payload, "session_id"):
        session = lain.agents.sessions.get(session_id)
        reader = lain.agents.get(session.agent_id) if session else None
    else:
        reader = callers.enclosing_window(lain, origin)
    view = await view_of(lain.overview, str(checkout.root), lain.checkouts.repository(checkout))
    alarms, is_current = await lain.reports.latest_alarms(view, _FIRST_WAIT_SECS)
    return glance(view, reader, alarms, is_current=is_current)
