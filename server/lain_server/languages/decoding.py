"""Source as people save it, turned into what the grammars read."""

import codecs
import re

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DECLARED_CODING = re.compile(rb"(?:.*\n)?[ \t]*#.*?coding[:=][ \t]*([-\w.]+)")


def decoded(source: bytes) -> str:
    """Text with LF line ends and no byte order mark. Never fails."""
    return _text(source).replace("\r\n", "\n").replace("\r", "\n")


def normalized(source: bytes) -> bytes:
    """`decoded`, as UTF-8."""
    if source.isascii() and b"\r" not in source:
        return source
    return decoded(source).encode(errors="replace")


def _text(source: bytes) -> str:
    for mark, encoding in _MARKS:
        if source.startswith(mark):
            return source.decode(encoding, errors="replace")
    source = source.removeprefix(codecs.BOM_UTF8)
    try:
        return source.decode()
    except UnicodeDecodeError:
        declared = _DECLARED_CODING.match(source[:400])
    try:
        return source.decode(declared[1].decode() if declared else "latin-1")
    except (LookupError, ValueError):
        return source.decode("latin-1")
