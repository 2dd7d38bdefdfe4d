"""Serve the board's files. They hold no data: the page asks `/mcp` and `/events` for that."""

import base64
import hashlib
from functools import cache
from pathlib import Path

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

_FOLDER = Path(__file__).parent
_HEADERS = {
    "cache-control": "no-store",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
}


def page(status: int = 200) -> Response:
    html, policy = _document()
    return HTMLResponse(html, status, _HEADERS | {"content-security-policy": policy})


async def page_route(_: Request) -> Response:
    return page()


async def module_route(request: Request) -> Response:
    source = _modules().get(request.path_params["name"])
    if source is None:
        return Response("The board has no such module.", 404, _HEADERS, "text/plain")
    return Response(source, headers=_HEADERS, media_type="text/javascript")


@cache
def _document() -> tuple[str, str]:
    """The styles and the entry script are inline, so the page can ask for a key by itself."""
    style = "".join(file.read_text("utf-8") for file in sorted(_FOLDER.glob("styles/*.css")))
    script = (_FOLDER / "entry.js").read_text("utf-8")
    html = (_FOLDER / "index.html").read_text("utf-8")
    html = html.replace("<style>", f"<style>{style}").replace("</script>", f"{script}</script>")
    policy = (
        f"default-src 'none'; script-src 'self' {_hash(script)}; style-src {_hash(style)}; "
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'; require-trusted-types-for 'script'"
    )
    return html, policy


@cache
def _modules() -> dict[str, bytes]:
    return {file.stem: file.read_bytes() for file in _FOLDER.glob("modules/*.js")}


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
