"""A real coordinator process, on a free port and a scratch home, with a clock that tests move."""

import json
import os
import socket
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote

import httpx

_SERVE = """
import sys, time
from pathlib import Path
from lain_server.api.serve import serve
offset = Path(sys.argv[2])
serve(int(sys.argv[1]), "127.0.0.1", sys.argv[3:], False,
      lambda: time.time() + float(offset.read_text()))
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class ToolError(Exception):
    pass


class Coordinator:
    is_in_process = False
    hooks = None
    """The folder of the scripts that its windows run, if not this source's."""

    def __init__(self, home, *workspaces, prelude="", **environment):
        """`prelude` is Python that runs in the process first."""
        self.home, self.port = Path(home), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.workspaces = [str(each) for each in workspaces]
        self.env = {"LAIN_HOME": str(home), "LAIN_URL": self.url, "LAIN_AUTOSTART": "0"}
        self.process = None
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=60, verify=False)
        self._server_env, self._program = environment, prelude + _SERVE
        self._offset = self.home.with_name(f"{self.home.name}.clock")
        self._offset.write_text("0")
        self._log = self.home.with_name(f"{self.home.name}.log")

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
        self.http.close()

    @property
    def token(self):
        return (self.home / "token").read_text().strip()

    @property
    def log(self):
        return self._log.read_text()

    def start(self):
        command = [
            sys.executable,
            "-c",
            self._program,
            str(self.port),
            self._offset,
            *self.workspaces,
        ]
        self.process = subprocess.Popen(
            command, cwd="/", env=os.environ | self.env | self._server_env, stderr=subprocess.PIPE
        )
        with self._log.open("ab", buffering=0) as log:
            for line in self.process.stderr:
                log.write(line)
                if b"is listening" in line:
                    self._tee = subprocess.Popen(["cat"], stdin=self.process.stderr, stdout=log)
                    self.process.stderr.close()
                    return self
        self.process.stderr.close()
        self.process.wait()
        raise AssertionError(f"the coordinator did not start:\n{self.log}")

    def stop(self):
        # SIGKILL is both the quickest way out and one that the state must survive.
        if self.process and self.process.poll() is None:
            self.process.kill()
        if self.process:
            self.process.wait()
            self._tee.kill()
            self._tee.wait()

    def restart(self):
        self.stop()
        self.start()

    def advance(self, seconds):
        later = self._offset.with_suffix(".next")
        later.write_text(str(float(self._offset.read_text()) + seconds))
        later.replace(self._offset)

    def raw(self, tool, arguments=None, *, headers=None, meta=None):
        """The MCP result of a bare call, with the local token unless `headers` are given."""
        params = {"name": tool, "arguments": arguments or {}, **({"_meta": meta} if meta else {})}
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        headers = {"Lain-Token": self.token} if headers is None else headers
        return self.http.post("/mcp", content=json.dumps(body), headers=headers).json()["result"]

    def hook(self, payload, environment):
        """What a hook script would print on stdout and stderr, without starting one."""
        prefixes = "LAIN_", "LIEN_", "CLAUDE_", "PATH", "PYTHONPATH", "VIRTUAL_ENV"
        sent = {name: value for name, value in environment.items() if name.startswith(prefixes)}
        headers = {f"Lain-Env-{name}": quote(value) for name, value in sent.items()}
        headers |= {"Lain-Token": self.token, "Lain-Pid": str(os.getpid())}
        route = "/hooks/claude-code?script=session"
        # The simulator sends a million of these, and httpx would take most of its time.
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("POST", route, json.dumps(payload).encode(), headers)
            response = connection.getresponse()
            return response.read().decode(), response.getheader("lain-stderr", "")

    def call(self, tool, **arguments):
        return unwrap(self.raw(tool, arguments))

    def register(self, name, **arguments):
        """A function that calls tools as a newly registered agent."""
        issued = self.call("register_agent", name=name, **arguments)
        identity = {key: issued[key] for key in ("agent_id", "session_token")}

        def call(tool, **arguments):
            return self.call(tool, **identity, **arguments)

        call.identity = identity
        return call


def unwrap(result):
    text = result["content"][0]["text"]
    if result["isError"]:
        raise ToolError(text)
    return result["structuredContent"] if "structuredContent" in result else json.loads(text)
