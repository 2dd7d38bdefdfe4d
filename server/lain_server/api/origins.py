"""Read what a request's headers say about its sender."""

import os
from urllib.parse import unquote

from starlette.types import Scope

from lain_server.common.origin import Origin

_VARIABLE = b"lain-env-"


def origin_of(scope: Scope) -> Origin:
    headers: dict[bytes, bytes] = dict(scope["headers"])
    environment = {
        name[len(_VARIABLE) :].decode("latin-1").upper().replace("-", "_"): _text(value)
        for name, value in headers.items()
        if value and name.startswith(_VARIABLE)
    }
    cwd, pid = _text(headers.get(b"lain-cwd", b"")), headers.get(b"lain-pid", b"")
    return Origin(
        environment,
        cwd if os.path.isabs(cwd) and "\0" not in cwd else "",
        int(pid) if pid.isdigit() and len(pid) < 10 else 0,
        scope["state"]["trusted"],
        _text(headers.get(b"lain-wiring", b"")) + environment.get("CLAUDE_PLUGIN_ROOT", ""),
        scope["state"]["has_key"],
    )


def _text(value: bytes) -> str:
    return unquote(value.decode(errors="replace"))
