"""A browser cannot send a key when it imports a module, so it trades the key for a cookie.

Cookies reach every port of a host. This one therefore opens the board's scripts and nothing else.
"""

import re
import secrets
from hmac import compare_digest

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Scope

_COOKIE = "lain-board"
_PASS = secrets.token_urlsafe(24)
_MODULE_PATH = re.compile(r"/board/\w+\.js")


async def pass_route(_: Request) -> Response:
    response = Response(status_code=204)
    response.set_cookie(_COOKIE, _PASS, max_age=60, path=None, httponly=True, samesite="strict")
    return response


def pass_admits(scope: Scope) -> bool:
    shown = Request(scope).cookies.get(_COOKIE, "").encode()
    return bool(_MODULE_PATH.fullmatch(scope["path"])) and compare_digest(shown, _PASS.encode())
