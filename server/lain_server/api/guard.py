"""Refuse foreign and oversized requests, and mark those that carry the local token."""

from hmac import compare_digest

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lain_server import __version__
from lain_server.api.access import Access
from lain_server.api.board.page import page
from lain_server.api.board.passes import pass_admits
from lain_server.common.limits import MAX_BODY_BYTES, MIB
from lain_server.common.network import is_loopback

_VERSION_HEADER = (b"lain-version", __version__.encode())
_TOO_LARGE = f"The request's body is over the limit of {MAX_BODY_BYTES // MIB} MiB."


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access
        self._token = access.token.encode()
        self._keys = [key.encode() for key in access.keys]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        stamps = [_VERSION_HEADER]

        async def send_with_version(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *stamps]
            await send(message)

        headers: dict[bytes, bytes] = dict(scope["headers"])
        if refusal := self._refusal(scope, headers):
            response = _refused(*refusal, scope["path"], headers)
            return await response(scope, receive, send_with_version)
        trusted = compare_digest(headers.get(b"lain-token", b""), self._token)
        scope["state"] = {**scope.get("state", {}), "trusted": trusted, "has_key": bool(self._keys)}
        stamps += [] if trusted or self._keys else [(b"lain-token-missing", b"1")]
        streamed = b"transfer-encoding" in headers
        await self._app(scope, _bounded(receive) if streamed else receive, send_with_version)

    def _refusal(self, scope: Scope, headers: dict[bytes, bytes]) -> tuple[int, str] | None:
        host = headers.get(b"host", b"localhost").decode("latin-1").lower()
        name = host if host.endswith("]") else host.rpartition(":")[0] or host
        if not self._access.beyond_loopback and not is_loopback(name):
            return 403, "The Host header does not name this machine."
        origin = headers.get(b"origin")
        if origin and origin.decode("latin-1").lower().partition("://")[2] != host:
            return 403, "Requests from another web origin are refused."
        if self._keys and not (
            scope["path"] == "/health" or self._has_key(headers) or pass_admits(scope)
        ):
            return 401, "This coordinator needs a key: set LAIN_API_KEY (Authorization: Bearer)."
        if int(headers.get(b"content-length", b"0")) > MAX_BODY_BYTES:
            return 413, _TOO_LARGE
        return None

    def _has_key(self, headers: dict[bytes, bytes]) -> bool:
        scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
        return scheme.lower() == b"bearer" and any(
            compare_digest(key.strip(), known) for known in self._keys
        )


def _refused(status: int, sentence: str, path: str, headers: dict[bytes, bytes]) -> Response:
    if status != 401:
        return JSONResponse({"error": sentence}, status, {"connection": "close"})
    # A browser cannot send a key when it opens a page, so it gets one that asks for the key.
    opens_board = path == "/" and b"text/html" in headers.get(b"accept", b"")
    response = page(status) if opens_board else JSONResponse({"error": sentence}, status)
    response.headers["www-authenticate"] = "Bearer"
    return response


def _bounded(receive: Receive) -> Receive:
    size = 0

    async def counting() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > MAX_BODY_BYTES:
            raise HTTPException(413, _TOO_LARGE, {"connection": "close"})
        return message

    return counting
