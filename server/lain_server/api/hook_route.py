"""`POST /hooks/<client>`: a client's hook payload in, its hook reply out."""

import json
import logging

import msgspec
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from lain_server.api.origins import origin_of
from lain_server.clients.adapters import ADAPTERS
from lain_server.common.text import plain
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.hook_events import Delivery
from lain_server.operations.hooks import relay

log = logging.getLogger(__name__)


async def hook_route(request: Request) -> Response:
    lain: Coordinator = request.app.state.lain
    client = request.path_params["client"]
    if client not in ADAPTERS:
        sentence = f"There is no client '{plain(client, 40)}'. Clients: {', '.join(ADAPTERS)}."
        return JSONResponse({"error": sentence}, 404)
    query = request.query_params
    delivery = Delivery(
        await request.body(),
        origin_of(request.scope),
        query.get("script", ""),
        query.get("path", ""),
    )
    try:
        output, conflict = await relay(lain, ADAPTERS[client], delivery)
    except Exception:
        log.exception("a %s hook failed, so its tool call went ahead unchecked", client)
        return Response()
    # Only a script has a stderr, and an HTTP client may cap the size of headers.
    stderr = json.dumps(msgspec.to_builtins(conflict)) if conflict and delivery.script else ""
    return Response(
        msgspec.json.encode(output) if output else b"",
        headers={"lain-stderr": stderr} if stderr else None,
        media_type="application/json" if output else None,
    )
