"""`POST /hooks/<client>`: a client's hook payload in, its hook reply out."""

import asyncio
import json
import logging
from contextlib import closing, suppress

import msgspec
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from lain_server.api.origins import origin_of
from lain_server.clients.adapters import ADAPTERS
from lain_server.common.tasks import Deadline
from lain_server.common.text import plain
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.hook_events import Delivery
from lain_server.operations.hooks import ANSWER_SECS, relay
from lain_server.store.database import UnsavedStateError

log = logging.getLogger(__name__)


async def hook_route(request: Request) -> Response:
    lain: Coordinator = request.app.state.lain
    client = request.path_params["client"]
    if client not in ADAPTERS:
        sentence = f"There is no client '{plain(client, 40)}'. Clients: {', '.join(ADAPTERS)}."
        return JSONResponse({"error": sentence}, 404)
    query, origin = request.query_params, origin_of(request.scope)
    delivery = Delivery(
        await request.body(),
        # Copilot runs its own hooks and Claude Code's, which are then two wirings of one script.
        msgspec.structs.replace(origin, wiring=origin.wiring and origin.wiring + client),
        query.get("script", ""),
        query.get("path", ""),
    )
    deadline = Deadline(ANSWER_SECS)
    await asyncio.sleep(0)  # A request that waited in the backlog may have been given up.
    try:
        answer = await relay(lain, ADAPTERS[client], delivery, deadline)
    except Exception:
        log.exception("a %s hook failed, so its tool call went ahead unchecked", client)
        return Response()
    if answer.letters:
        # This is saved after the answer has left, so a crash repeats a notice and loses none.
        has_left = _has_left(request) if deadline.left else await request.is_disconnected()
        lain.outbox.settle(answer.letters, delivered=not has_left)
    # Only a script has a stderr, and an HTTP client may cap the size of headers.
    conflict = answer.conflict if delivery.script else None
    return Response(
        msgspec.json.encode(answer.output) if answer.output else b"",
        headers={"lain-stderr": json.dumps(msgspec.to_builtins(conflict))} if conflict else None,
        media_type="application/json" if answer.output else None,
        background=BackgroundTask(_save, lain) if answer.letters else None,
    )


def _has_left(request: Request) -> bool:
    """`is_disconnected` gives the loop a turn, in which work that can wait delays the answer."""
    with closing(request.receive().__await__()) as receiving:
        try:
            next(receiving)
        except StopIteration as received:
            return bool(received.value["type"] == "http.disconnect")
    return False


async def _save(lain: Coordinator) -> None:
    with suppress(UnsavedStateError):
        lain.database.commit()
