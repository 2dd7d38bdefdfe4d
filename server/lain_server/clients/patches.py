"""The files that an `apply_patch` call touches, and what it makes of each."""

import os
import re
from functools import partial

from lain_server.clients.replacing import replaced
from lain_server.operations.hook_events import FileUse

_SECTION = re.compile(r"^[ \t]*\*\*\* (Add|Delete|Update) File: (.+?)[ \t\r]*$", re.MULTILINE)
_MOVE = re.compile(r"^\*\*\* Move to: (.+?)[ \t\r]*$", re.MULTILINE)
_HUNK = re.compile(r"^@@.*\n", re.MULTILINE)


def patched_files(patch: str, folder: str = "") -> list[FileUse]:
    _, *fields = _SECTION.split(patch)
    uses = []
    for action, name, body in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        path = os.path.join(folder, name)
        if action == "Add":
            uses.append(FileUse(path, partial(_added, body), "replace"))
        elif action == "Delete":
            uses.append(FileUse(path, _gone, "replace"))
        elif move := _MOVE.search(body):
            uses += [FileUse(path, _gone), FileUse(os.path.join(folder, move[1]), how="replace")]
        else:
            quoted = tuple(_side(hunk, " -").encode() for hunk in _HUNK.split(body))
            uses.append(FileUse(path, partial(_updated, body), "edit", quoted))
    return uses


def _added(body: str, _content: bytes | None) -> bytes:
    return _side(body, "+").encode()


def _gone(_content: bytes | None) -> None:
    return None


def _updated(body: str, content: bytes | None) -> bytes | None:
    for hunk in _HUNK.split(body):
        old, new = _side(hunk, " -"), _side(hunk, " +")
        content = (
            replaced(content, old, new, everywhere=False)
            if old
            else (content or b"") + new.encode()
        )
    return content


def _side(hunk: str, signs: str) -> str:
    return "".join(f"{line[1:]}\n" for line in hunk.splitlines() if line and line[0] in signs)
