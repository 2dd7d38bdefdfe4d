"""The two edits that most clients have: search and replace, and a whole file."""

from functools import partial

from lain_server.operations.hook_events import FileUse


def whole_file(path: str, content: str) -> FileUse:
    return FileUse(path, lambda _: content.encode(), "replace")


def replacement(path: str, old: str, new: str, *, everywhere: bool) -> FileUse:
    result = partial(replaced, old=old, new=new, everywhere=everywhere)
    return FileUse(path, result, "edit", (old.encode(),))


def replaced(content: bytes | None, old: str, new: str, *, everywhere: bool) -> bytes:
    """Clients match text with LF line ends, and keep the file's own."""
    content, wanted, given = content or b"", old.encode(), new.encode()
    if wanted not in content:
        wanted, given = wanted.replace(b"\n", b"\r\n"), given.replace(b"\n", b"\r\n")
    return content.replace(wanted, given, -1 if everywhere else 1)
