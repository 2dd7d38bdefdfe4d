"""The whole service."""

import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from lain_server import __version__
from lain_server.api.access import Access
from lain_server.api.board.page import module_route, page_route
from lain_server.api.board.passes import pass_route
from lain_server.api.event_route import event_route
from lain_server.api.guard import Guard
from lain_server.api.hook_route import hook_route
from lain_server.api.mcp_route import McpRoute
from lain_server.api.statusline_route import statusline_route
from lain_server.api.warming import warm_up
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.upkeep import keep_tidy


def create_app(lain: Coordinator, access: Access, stop: Callable[[], None]) -> ASGIApp:
    mcp = McpRoute(lain)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        lain.background.start(warm_up(lain))
        lain.background.start(keep_tidy(lain))
        lain.background.start(lain.team.run())
        yield
        for task in lain.background.tasks:
            task.cancel()
        await mcp.close()

    async def shutdown(request: Request) -> Response:
        if not request.state.trusted:
            return JSONResponse({"error": "Stopping needs the local token: run `lain stop`."}, 403)
        stop()
        return JSONResponse({"stopping": True, "pid": os.getpid()})

    app = Starlette(
        routes=[
            Route("/hooks/{client}", hook_route, methods=["POST"]),
            Route("/statusline", statusline_route, methods=["POST"]),
            Route("/mcp", mcp, methods=["POST"]),
            Route("/mcp/", mcp, methods=["POST"]),
            Route("/health", _health),
            Route("/events", event_route),
            Route("/shutdown", shutdown, methods=["POST"]),
            Route("/", page_route),
            Route("/board/pass", pass_route, methods=["POST"]),
            Route("/board/{name}.js", module_route),
        ],
        exception_handlers={ClientDisconnect: _nobody_listens},
        lifespan=lifespan,
    )
    app.state.lain = lain
    return Guard(app, access)


async def _health(_: Request) -> Response:
    return JSONResponse({"status": "ok", "server": "lain", "version": __version__})


async def _nobody_listens(_request: Request, _error: Exception) -> Response:
    return Response(status_code=400)
