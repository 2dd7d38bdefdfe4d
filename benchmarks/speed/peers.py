"""Other tools of lain's kind, run with telemetry off, a scratch home and no network."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, Self

from benchmarks.speed.bench import Bench
from benchmarks.speed.edits import run_timed

OFFLINE_FLAG = "--offline"
_FOLDER = Path(tempfile.gettempdir()) / "lain-peers"
_PYPI = ["agent-file-claim==0.1.0", "code-review-graph==2.3.9"]
_NPM = "@colbymchenry/codegraph@1.6.1"
_QUIET = {"DO_NOT_TRACK": "1", "CODEGRAPH_TELEMETRY": "0", "CODEGRAPH_NO_DAEMON": "1"}


def install() -> None:
    if (_FOLDER / "installed").exists():
        return
    subprocess.run([sys.executable, "-m", "venv", _FOLDER / "venv"], check=True)
    subprocess.run([_FOLDER / "venv/bin/pip", "install", "-q", *_PYPI], check=True)
    subprocess.run(["npm", "install", "--ignore-scripts", "--prefix", _FOLDER, _NPM], check=True)
    (_FOLDER / "installed").touch()


def restart_offline() -> NoReturn:
    """Run this command again with only a loopback interface, so that both sides are alike."""
    if not (shutil.which("unshare") and shutil.which("ip")):
        sys.exit("--peers needs Linux, with `unshare` and `ip`, to keep the peers off the network.")
    rights = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
    shell = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    command = [sys.executable, *sys.orig_argv[1:], OFFLINE_FLAG]
    os.execvp("unshare", ["unshare", "--net", *rights, *shell, *command])


@dataclass(frozen=True)
class Indexer:
    name: str
    program: Path
    folder: str
    index_command: str
    update_command: str

    def index(self, bench: Bench, root: Path) -> None:
        self._run(bench, root, self.index_command)

    def update(self, bench: Bench, root: Path) -> None:
        self._run(bench, root, self.update_command)

    def _run(self, bench: Bench, root: Path, command: str) -> None:
        subprocess.run(
            [self.program, command],
            cwd=root,
            env=bench.env | _QUIET,
            input=b"",
            capture_output=True,
            check=True,
        )


CODEGRAPH = Indexer(
    "codegraph", _FOLDER / "node_modules/.bin/codegraph", ".codegraph", "init", "sync"
)
_REVIEW = "code-review-graph"
INDEXERS = (
    CODEGRAPH,
    Indexer(_REVIEW, _FOLDER / "venv/bin" / _REVIEW, f".{_REVIEW}", "build", "update"),
)


def file_claim_hook(bench: Bench, payload: Mapping[str, Any]) -> Callable[[], float]:
    command, stdin = [_FOLDER / "venv/bin/agent-file-claim", "hook"], json.dumps(payload).encode()
    return lambda: run_timed(command, bench.env | _QUIET, payload["cwd"], stdin)[0]


class CodegraphServer:
    """Its MCP server on stdio."""

    def __init__(self, bench: Bench, root: Path) -> None:
        self._process = subprocess.Popen(
            [CODEGRAPH.program, "serve", "--mcp"],
            cwd=root,
            env=bench.env | _QUIET | {"CODEGRAPH_MCP_TOOLS": "impact"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            bufsize=1,
        )
        self.pid = self._process.pid

    def __enter__(self) -> Self:
        client = {"name": "benchmark", "version": "1"}
        self._ask("initialize", protocolVersion="2024-11-05", capabilities={}, clientInfo=client)
        self._send(method="notifications/initialized")
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate(timeout=30)

    def impact(self, symbol: str, depth: int) -> None:
        arguments = {"symbol": symbol, "depth": depth}
        result = self._ask("tools/call", name="codegraph_impact", arguments=arguments)
        if result.get("isError") or "Impact" not in result["content"][0]["text"]:
            raise RuntimeError(f"codegraph gave no answer: {result}")

    def _ask(self, method: str, **params: object) -> Any:
        self._send(id=1, method=method, params=params)
        assert self._process.stdout
        replies = map(json.loads, self._process.stdout)
        return next(reply["result"] for reply in replies if "method" not in reply)

    def _send(self, **message: object) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._process.stdin)
