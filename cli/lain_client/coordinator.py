"""Call the coordinator's tools as the current agent, starting it when it is not running."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

from lain_hook import NotRunning, Unavailable, launcher, starter
from lain_hook.target import Target
from lain_hook.wire import foreign_program
from lain_server.common.errors import LainError
from lain_server.common.origin import ANOTHER_HOME
from lain_server.common.text import plain

if TYPE_CHECKING:
    import httpx

Json = dict[str, Any]
START_SECONDS = 30
_HEALTH_SECONDS = 8
_CALL_SECONDS = 120


class Coordinator:
    """Raises `Unavailable` when no coordinator answers, and `LainError` when a tool refuses."""

    def __init__(self) -> None:
        # httpx does without its own command line, whose imports take longer than the rest of it.
        sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
        import httpx  # `lain --help` loads every command, and needs none of this.

        self.target = target = Target()
        # Loading certificates is slow, and a proxy cannot reach this machine's loopback.
        self._options: Json = {
            "base_url": target.url,
            "verify": target.scheme == "https",
            "trust_env": not target.is_loopback,
        }
        self._http = httpx.Client(**self._options)
        self.is_another_homes = False
        """Known after a call."""

    def call(self, tool: str, **arguments: object) -> Any:
        """The tool's structured result."""
        return fields_of(self.result(tool, arguments))

    def result(self, tool: str, arguments: Json) -> Json:
        """The whole MCP result of a call that succeeded."""
        self.connect()
        with self._explaining_failures():
            response = self._http.send(self._tool_request(tool, arguments, None))
        result = self._result_in(response)
        if result.get("isError"):
            raise LainError(text_of(result))
        if "lain-token-missing" in response.headers:
            self.is_another_homes = True
            _warn_of_another_home()
        return result

    async def forward(self, tool: str, arguments: Json, meta: object) -> Json:
        """The MCP result of a call. Cancelling hangs up, so a wait takes no claim for nobody."""
        import asyncio

        import httpx

        await asyncio.to_thread(self.connect)
        async with httpx.AsyncClient(**self._options) as http:
            with self._explaining_failures():
                return self._result_in(await http.send(self._tool_request(tool, arguments, meta)))

    def connect(self) -> None:
        """Make sure that a coordinator, and not an older one, is what will get the token."""
        try:
            starter.replace_if_older(self.target, self.version(), START_SECONDS)
        except NotRunning:
            if not starter.may_start(self.target):
                starter.refuse_if_walled_off(self.target)
                raise
            self.start()

    def start(self) -> None:
        launcher.record(launcher.own_command())
        starter.start(self.target, START_SECONDS)
        self.version(START_SECONDS)

    def version(self, patience: float = _HEALTH_SECONDS) -> str:
        with self._explaining_failures():
            health = self._decoded(self._http.get("/health", timeout=patience))
        if health.get("server") != "lain":
            raise foreign_program(self.target)
        return plain(str(health.get("version")), 40)

    def _tool_request(self, tool: str, arguments: Json, meta: object) -> "httpx.Request":
        params = {"name": tool, "arguments": arguments, "_meta": meta}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        return self._http.build_request(
            "POST",
            "/mcp",
            content=json.dumps(message),
            headers=self.target.headers(),
            timeout=None if arguments.get("wait_seconds") else _CALL_SECONDS,
        )

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        import httpx

        url, is_local = self.target.url, self.target.is_local
        try:
            yield
        except httpx.TimeoutException:
            fix = "Run `lain stop`, then try again." if is_local else "Check LAIN_URL."
            raise Unavailable(f"The coordinator at {url} does not answer. {fix}") from None
        except httpx.HTTPError as error:
            if is_local:
                raise self.target.not_running() from None
            raise Unavailable(f"{url} cannot be reached ({error}). Check LAIN_URL.") from None

    def _result_in(self, response: "httpx.Response") -> Json:
        reply = self._decoded(response)
        if isinstance(result := reply.get("result"), dict):
            return result
        error = reply.get("error")
        raise LainError(plain(str(error["message"] if isinstance(error, dict) else error), 400))

    def _decoded(self, response: "httpx.Response") -> Json:
        try:
            reply = response.json()
        except ValueError:
            reply = None
        if isinstance(reply, dict):
            return reply
        if "lain-version" in response.headers:
            raise Unavailable(f"The coordinator answered HTTP {response.status_code}. See its log.")
        raise foreign_program(self.target)


@cache
def _warn_of_another_home() -> None:
    print(f"lain: {ANOTHER_HOME}", file=sys.stderr)


def text_of(result: Json) -> str:
    return "\n".join(block["text"] for block in result["content"])


def fields_of(result: Json) -> Any:
    if "structuredContent" in result:
        return result["structuredContent"]
    return json.loads(result["content"][0]["text"])
