"""What Claude Code's file tools do to a file."""

import json
from functools import partial

from lain_server.clients.replacing import replaced
from lain_server.operations.hook_events import FileUse, Payload, table_at, text_at
from lain_server.operations.writes import Rewrite


def edited(path: str, tool: str, given: Payload, response: Payload) -> FileUse:
    original = _original(given, response)
    if tool == "Write" and isinstance(content := given.get("content"), str):
        return FileUse(path, lambda _: content.encode(), blind=True, original=original)
    if tool == "NotebookEdit":
        return FileUse(path, partial(_with_cell_edited, given), blind=True, original=original)
    steps = given.get("edits", [given])
    if not isinstance(steps, list) or not all(text_at(step, "old_string") for step in steps):
        return FileUse(path, original=original)
    return FileUse(path, partial(_with_replacements, steps), original=original)


def read(path: str, response: Payload) -> FileUse:
    file = table_at(response, "file")
    start, count, total = (file.get(key) for key in ("startLine", "numLines", "totalLines"))
    if (
        isinstance(start, int)
        and isinstance(count, int)
        and isinstance(total, int)
        and count < total
    ):
        return FileUse(path, shown=range(start, start + count))
    return FileUse(path)


def _original(given: Payload, response: Payload) -> Rewrite | None:
    text = response.get("originalFile", response.get("original_file"))
    if isinstance(text, str) or response.get("type") == "create":
        return lambda _: text.encode() if isinstance(text, str) else None
    old, new = text_at(given, "old_string"), text_at(given, "new_string")
    everywhere = given.get("replace_all") is True
    return partial(replaced, old=new, new=old, everywhere=everywhere) if old and new else None


def _with_replacements(steps: list[Payload], content: bytes | None) -> bytes | None:
    for step in steps:
        old, new = text_at(step, "old_string"), text_at(step, "new_string")
        content = replaced(content, old, new, everywhere=step.get("replace_all") is True)
    return content


def _with_cell_edited(given: Payload, content: bytes | None) -> bytes | None:
    mode, wanted = text_at(given, "edit_mode") or "replace", text_at(given, "cell_id")
    try:
        notebook = json.loads(content or b"")
        for number, cell in enumerate(notebook["cells"]):
            if mode != "insert" and wanted in (cell.get("id"), f"cell-{number}"):
                cell["source"] = "" if mode == "delete" else text_at(given, "new_source")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return content
    return json.dumps(notebook).encode()
