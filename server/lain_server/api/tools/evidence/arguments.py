"""Arguments that several evidence tools take."""

import os
from typing import Annotated

import msgspec

from lain_server.api.tools.call import Call
from lain_server.common.errors import LainError
from lain_server.common.limits import MAX_FILES_PER_REQUEST
from lain_server.languages.registry import is_indexed

SymbolName = Annotated[
    str, msgspec.Meta(description="A name, Class.method, path::name or a file path.")
]
Count = Annotated[int, msgspec.Meta(ge=1)]
MAX_DEPTH = 10


def spelled(call: Call, typed: str) -> str:
    """A path or symbol, made absolute when it names a file from a command's own folder."""
    path, separator, name = typed.strip().partition("::")
    if not is_indexed(path) or "\0" in path:
        return typed
    path = path.replace("\\", "/")
    if call.origin.cwd and not os.path.isabs(path):
        place = call.place(path)
        if place.root == str(call.checkout().root) and os.path.isfile(place.file):
            path = place.path
    return path + separator + name


def path_list(
    call: Call, argument: str, given: str | list[str], most: int = MAX_FILES_PER_REQUEST
) -> list[str]:
    paths = [given] if isinstance(given, str) else given
    if not 1 <= len(paths) <= most or not all(path.strip() for path in paths):
        raise LainError(f"`{argument}` takes one path, or a list of up to {most} paths.")
    return list(dict.fromkeys(spelled(call, path) for path in paths))
