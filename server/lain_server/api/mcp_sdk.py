"""The tools, served through the official MCP SDK. Imported on the first handshake."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

import msgspec
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.types import ASGIApp

from lain_server import __version__
from lain_server.api.mcp_route import tool_call
from lain_server.api.tools.catalog import INSTRUCTIONS, is_named_in_instructions, listed_tools
from lain_server.api.tools.registry import run_tool
from lain_server.common.limits import MAX_BODY_BYTES
from lain_server.operations.coordinator import Coordinator

CallTool = Callable[
    [ServerRequestContext[Any], types.CallToolRequestParams], Awaitable[types.CallToolResult]
]


def sdk_server(call_tool: CallTool) -> Server[Any]:
    """The same tools and instructions over HTTP and over `lain mcp`."""
    tools = [
        types.Tool(
            name=tool.name,
            description=tool.description,
            input_schema=tool.input_schema(),
            annotations=types.ToolAnnotations(
                read_only_hint=tool.read_only,
                destructive_hint=tool.destructive,
                open_world_hint=False,
            ),
            _meta={"anthropic/alwaysLoad": True} if is_named_in_instructions(tool) else None,
        )
        for tool in listed_tools()
    ]

    async def list_tools(
        _context: ServerRequestContext[Any], _params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    return Server(
        "lain",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


@asynccontextmanager
async def running(lain: Coordinator) -> AsyncIterator[ASGIApp]:
    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        assert isinstance(context.request, Request)
        call = tool_call(lain, context.request, context.params or {})
        result = await run_tool(params.name, params.arguments or {}, call)
        return types.CallToolResult.model_validate(msgspec.to_builtins(result))

    manager = StreamableHTTPSessionManager(
        sdk_server(call_tool),
        json_response=True,
        stateless=True,
        max_request_body_size=MAX_BODY_BYTES,
    )
    async with manager.run():
        yield manager.handle_request
