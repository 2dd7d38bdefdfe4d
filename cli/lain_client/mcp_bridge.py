"""MCP over stdio. It keeps no state, so the coordinator can restart under it."""

import asyncio
from typing import Any

import anyio
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from lain_client.coordinator import Coordinator
from lain_hook import Unavailable
from lain_server.api.mcp_sdk import sdk_server
from lain_server.common.errors import LainError

Incoming = SessionMessage | Exception


def serve_stdio() -> None:
    asyncio.run(_serve(Coordinator()))


async def _serve(lain: Coordinator) -> None:
    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        meta = (context.params or {}).get("_meta")
        try:
            result = await lain.forward(params.name, params.arguments or {}, meta)
        except (LainError, Unavailable) as error:
            result = {"content": [{"type": "text", "text": str(error)}], "isError": True}
        return types.CallToolResult.model_validate(result)

    # A client lists the tools once, so the list must not depend on a coordinator being up.
    server = sdk_server(call_tool)
    options = server.create_initialization_options()
    async with stdio_server() as (reader, writer), writer, anyio.create_task_group() as group:
        # A client that has tired of waiting for `server/discover` falls back on `initialize`,
        # which the SDK refuses once it has seen the first. So a handshake gets a new connection.
        connection = None
        async for message in reader:
            if connection is None or _is_handshake(message):
                if connection:
                    connection.close()
                connection, incoming = anyio.create_memory_object_stream[Incoming]()
                group.start_soon(server.run, incoming, writer.clone(), options)
            await connection.send(message)
        if connection:
            connection.close()


def _is_handshake(incoming: Incoming) -> bool:
    message = incoming.message if isinstance(incoming, SessionMessage) else None
    return isinstance(message, types.JSONRPCRequest) and message.method == "initialize"
