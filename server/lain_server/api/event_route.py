"""`GET /events`: the event log as server-sent events."""

import asyncio
from collections.abc import AsyncIterator

import msgspec
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from lain_server.agents.events import EventLog

_KEEP_ALIVE_SECS = 15


async def event_route(request: Request) -> Response:
    events: EventLog = request.app.state.lain.events
    resumed = request.headers.get("last-event-id") or request.query_params.get("after", "")
    is_id = resumed.isascii() and resumed.isdigit() and len(resumed) < 19
    start = min(int(resumed), events.last_id) if is_id else events.last_id
    return StreamingResponse(
        _stream(events, start),
        media_type="text/event-stream",
        headers={"cache-control": "no-store"},
    )


async def _stream(events: EventLog, last_id: int) -> AsyncIterator[bytes]:
    yield b"retry: 1000\n\n"
    while not events.closed:
        if batch := events.after(last_id):
            last_id = batch[-1].id
            yield b"".join(b"id: %d\ndata: %s\n\n" % (e.id, msgspec.json.encode(e)) for e in batch)
            continue
        try:
            await asyncio.wait_for(events.arrival_after(last_id), _KEEP_ALIVE_SECS)
        except TimeoutError:
            yield b": still here\n\n"
