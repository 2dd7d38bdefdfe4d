"""MCP over stdio. It keeps no state, so the coordinator can restart under it."""

import asyncio
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.stdio import stdio_server

from lain_client.coordinator import Coordinator
from lain_hook import Unavailable
from lain_server.api.mcp_sdk import sdk_server
from lain_server.common.errors import LainError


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
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())
