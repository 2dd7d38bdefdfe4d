"""`POST /mcp`: a bare tool call is answered here, and everything else by the MCP SDK."""

import asyncio
import importlib
from collections.abc import Mapping
from typing import Any

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lain_server.api import warming
from lain_server.api.origins import origin_of
from lain_server.api.tools import agents, claims, status
from lain_server.api.tools.call import Call
from lain_server.api.tools.registry import run_tool, tools_in
from lain_server.clients.mcp_calls import announced_id
from lain_server.common.errors import LainError
from lain_server.common.json_input import decode_json
from lain_server.operations.coordinator import Coordinator

_FIRST_TOOLS = tools_in(agents, claims, status)
"""These do not wait for the rest of the catalog to be imported."""
_PARSE_ERROR = -32700
_SDK_HEADERS = [
    (b"content-type", b"application/json"),
    (b"accept", b"application/json, text/event-stream"),
]


def tool_call(lain: Coordinator, request: Request, params: Mapping[str, object]) -> Call:
    origin = origin_of(request.scope)
    return Call(lain, origin, announced_id(params, origin), request.is_disconnected)


class McpRoute:
    """The SDK takes a second to import and milliseconds a call, which commands must not pay."""

    def __init__(self, lain: Coordinator) -> None:
        self._lain = lain
        self._sdk: asyncio.Future[ASGIApp] | None = None
        self._sdk_task: asyncio.Task[None] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        body = await request.body()
        try:
            message = decode_json(body)
        except LainError as error:
            failure = {"code": _PARSE_ERROR, "message": str(error)}
            return await _json_rpc(None, 400, error=failure)(scope, receive, send)
        if "mcp-protocol-version" in request.headers or not _is_tool_call(message):
            return await self._through_sdk(scope, body, receive, send)
        params = message["params"]
        if params["name"] not in _FIRST_TOOLS:
            await warming.load(warming.TOOL_CATALOG)
        call = tool_call(self._lain, request, params)
        result = await run_tool(params["name"], params.get("arguments") or {}, call)
        await _json_rpc(message["id"], 200, result=result)(scope, receive, send)

    async def close(self) -> None:
        if self._sdk_task:
            self._sdk_task.cancel()
            await asyncio.wait([self._sdk_task])

    async def _through_sdk(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        if self._sdk is None:
            self._sdk = asyncio.Future()
            self._sdk_task = asyncio.create_task(self._run_sdk(self._sdk))
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        # The SDK refuses curl's default content type, and an Accept header that names too little.
        headers = [each for each in scope["headers"] if each[0] not in dict(_SDK_HEADERS)]
        app = await asyncio.shield(self._sdk)
        await app({**scope, "headers": headers + _SDK_HEADERS}, replay, send)

    async def _run_sdk(self, ready: asyncio.Future[ASGIApp]) -> None:
        try:
            sdk = await asyncio.to_thread(importlib.import_module, "lain_server.api.mcp_sdk")
            async with sdk.running(self._lain) as app:
                ready.set_result(app)
                await asyncio.Future()
        except Exception as error:
            self._sdk = None
            if not ready.done():
                ready.set_exception(error)


def _is_tool_call(message: Any) -> bool:
    match message:
        case {"id": _, "method": "tools/call", "params": {"name": str()} as params}:
            return isinstance(params.get("arguments") or {}, dict)
    return False


def _json_rpc(request_id: object, status: int, **outcome: object) -> Response:
    body = msgspec.json.encode({"jsonrpc": "2.0", "id": request_id, **outcome})
    return Response(body, status, media_type="application/json")
