"""A search-and-replace edit, as clients apply it."""


def replaced(content: bytes | None, old: str, new: str, *, everywhere: bool) -> bytes:
    """Clients match text with LF line ends, and keep the file's own."""
    content, wanted, given = content or b"", old.encode(), new.encode()
    if wanted not in content:
        wanted, given = wanted.replace(b"\n", b"\r\n"), given.replace(b"\n", b"\r\n")
    return content.replace(wanted, given, -1 if everywhere else 1)
