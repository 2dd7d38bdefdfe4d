"""What Claude Code's file tools do to a file."""

import json
from functools import partial

from lain_server.changes.calls import Transform
from lain_server.changes.views import Excerpt
from lain_server.clients.replacing import replaced
from lain_server.operations.hook_events import FileUse, Payload, table_at, text_at


def edited(path: str, tool: str, given: Payload, response: Payload) -> FileUse:
    use = partial(
        FileUse, path, original=_original(given, response), confirmed=_is_confirmed(response)
    )
    if isinstance(updated := response.get("updated_file"), str):
        return use(lambda _: updated.encode(), "edit cell")
    if tool == "Write" and isinstance(content := given.get("content"), str):
        return use(lambda _: content.encode(), "replace")
    if tool == "NotebookEdit":
        return use(partial(_with_cell_edited, given), "edit cell")
    steps = given.get("edits", [given])
    if not isinstance(steps, list) or not all(text_at(step, "old_string") for step in steps):
        return use()
    quoted = tuple(text_at(step, "old_string").encode() for step in steps)
    return use(partial(_with_replacements, steps), "edit", quoted)


def read(path: str, response: Payload) -> FileUse:
    file = table_at(response, "file")
    start, count, total = (file.get(key) for key in ("startLine", "numLines", "totalLines"))
    text, is_cut = file.get("content"), file.get("truncatedByTokenCap") is True
    if "part" in file or response.get("type") == "file_unchanged":
        return FileUse(path, shown=Excerpt(count=0, to_end=False))
    if not (isinstance(start, int) and isinstance(count, int) and isinstance(total, int)):
        return FileUse(
            path, shown=Excerpt(1, text if isinstance(text, str) else None, to_end=not is_cut)
        )
    # The client counts the nothing after the last newline as a line.
    to_end = not is_cut and start + count >= total
    return FileUse(
        path, shown=Excerpt(start, text if isinstance(text, str) else None, count, to_end)
    )


def _is_confirmed(response: Payload) -> bool:
    """A write that the user altered at its prompt is not the one that the input describes."""
    reported = "originalFile" in response or "original_file" in response
    return reported and response.get("userModified") is not True


def _original(given: Payload, response: Payload) -> Transform | None:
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
