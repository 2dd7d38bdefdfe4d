"""The baselines' server: starlette with one SQLite commit a request, and a hook that does nothing.

Usage: python -m benchmarks.speed.bare_server PORT DATABASE
"""

import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from benchmarks.speed.bench import Bench
from benchmarks.speed.server import connect_to
from tests.support.coordinator import free_port


@contextmanager
def bare_server(bench: Bench) -> Iterator[int]:
    """Gives its port."""
    port, database = free_port(), bench.folder() / "bare.sqlite3"
    with subprocess.Popen([sys.executable, "-m", __name__, str(port), database]) as process:
        try:
            connect_to(process, port).close()
            yield port
        finally:
            process.kill()


def _serve(port: int, file: str) -> None:
    database = sqlite3.connect(file)
    database.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
        "CREATE TABLE requests (agent TEXT PRIMARY KEY, tool TEXT)"
    )

    async def commit(request: Request) -> Response:
        params = (await request.json())["params"]
        with database:
            row = params["arguments"]["agent_id"], params["name"]
            database.execute("REPLACE INTO requests VALUES (?, ?)", row)
        return JSONResponse({"result": {"isError": False}})

    async def nothing(request: Request) -> Response:
        await request.body()
        return Response()

    routes = [Route("/mcp", commit, methods=["POST"]), Route("/hook", nothing, methods=["POST"])]
    uvicorn.run(Starlette(routes=routes), port=port, log_level="error", timeout_keep_alive=75)


if __name__ == "__main__":
    _serve(int(sys.argv[1]), sys.argv[2])
