"""A real `lain server`, and a client that costs little enough to time it with."""

import copy
import json
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import psutil

from benchmarks.speed.bench import Bench
from tests.support.coordinator import free_port, unwrap
from tests.support.machine import LAIN

_POLL_SECS = 0.02


def http_request(route: str, body: object, headers: Mapping[str, str]) -> bytes:
    data = json.dumps(body).encode()
    fields = {"Host": "127.0.0.1", "Content-Length": len(data), **headers}
    lines = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return f"POST {route} HTTP/1.1\r\n{lines}\r\n".encode() + data


def body_length(head: bytes) -> int:
    if not head.startswith(b"HTTP/1.1 200"):
        raise RuntimeError(f"a request failed: {head[:200]!r}")
    return int(head.lower().partition(b"content-length:")[2].split()[0])


def tool_message(tool: str, arguments: Mapping[str, object]) -> dict[str, object]:
    params = {"name": tool, "arguments": arguments}
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}


def resident_megabytes(pid: int) -> float:
    """Of a process and all that it started."""
    process, total = psutil.Process(pid), 0
    for each in [process, *process.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += each.memory_info().rss
    return total / 1e6


def cpu_seconds(pid: int) -> float:
    """Of a process and all that it has started, ended or not."""
    process, total = psutil.Process(pid), 0.0
    for each in [process, *process.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += sum(each.cpu_times()[:4])
    return total


def disk_megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def connect_to(process: subprocess.Popen[bytes], port: int) -> socket.socket:
    while process.poll() is None:
        try:
            return socket.create_connection(("127.0.0.1", port))
        except ConnectionRefusedError:
            time.sleep(_POLL_SECS)
    raise RuntimeError(f"{process.args!r} ended before it listened")


class Server:
    def __init__(self, bench: Bench, root: Path, home: Path | None = None, **env: str) -> None:
        self.root, self.home, self.port = root, home or bench.folder(), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = bench.env | env
        self.env |= {"LAIN_HOME": str(self.home), "LAIN_URL": self.url, "LAIN_AUTOSTART": "0"}

    def __enter__(self) -> Self:
        with (self.home / "stderr").open("ab") as log:
            self.process = subprocess.Popen(
                [LAIN, "server"], cwd=self.root, env=self.env, stderr=log
            )
        self._socket = connect_to(self.process, self.port)
        self.headers = {"Lain-Token": (self.home / "token").read_text().strip()}
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()
        self.process.terminate()
        self.process.wait()

    @contextmanager
    def second_client(self) -> Iterator[Self]:
        client = copy.copy(self)
        with connect_to(self.process, self.port) as client._socket:
            yield client

    def exchange(self, request: bytes) -> bytes:
        self._socket.sendall(request)
        data = b""
        while b"\r\n\r\n" not in data:
            data += self._receive()
        head, _, body = data.partition(b"\r\n\r\n")
        while len(body) < body_length(head):
            body += self._receive()
        return body

    def tool_request(self, tool: str, **arguments: object) -> bytes:
        return http_request("/mcp", tool_message(tool, arguments), self.headers)

    def call(self, tool: str, **arguments: object) -> Any:
        return unwrap(json.loads(self.exchange(self.tool_request(tool, **arguments)))["result"])

    def is_indexed(self, root: Path | None = None) -> bool:
        index = self.call("get_health", workspace=str(root or self.root))["index"]
        return index["state"] == "ready"

    def await_index(self, root: Path | None = None) -> None:
        while not self.is_indexed(root):
            time.sleep(_POLL_SECS)

    def await_files(self) -> None:
        """Until answers are complete, though a large checkout may still lack its link table."""
        while (index := self.call("get_health")["index"])["state"] != "ready":
            if "linked" in index:
                return
            time.sleep(_POLL_SECS)

    def settle(self) -> None:
        """Wait until it is indexed and has finished whatever it does in the background."""
        self.await_index()
        before = -1.0
        while (spent := cpu_seconds(self.process.pid)) > before + 0.011:
            before = spent
            time.sleep(0.3)

    def _receive(self) -> bytes:
        if data := self._socket.recv(1 << 16):
            return data
        raise ConnectionError("the coordinator closed the connection")
