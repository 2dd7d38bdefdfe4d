"""The Python in a Jupyter notebook, as one module."""

import json
import re
from collections.abc import Iterator

import msgspec

from lain_server.common.errors import LainError
from lain_server.languages.embedded.code import Code

_STRING = r'"(?:[^"\\]|\\.)*+"'
_STRINGS = re.compile(_STRING)
_RUNS_PYTHON = "time|timeit|prun|capture|debug|px"
_OTHER_LANGUAGE = re.compile(rf"\s*%%(?!(?:{_RUNS_PYTHON})\b)")
_TIMED = re.compile(r"^(\s*)%(?:time|timeit|prun)(?: +-[nrp] ?\d+| +-\w)* +")
_MAGIC = re.compile(r"^(\s*)(?:(?:[\w, ]+= *)?(?:%%?[A-Za-z]|!(?!=))|\?|[\w.*]+\?+$).*")
_AUTOMAGIC = re.compile(r"^(\s*)(?:(?:pip|conda) install|cd|ls|cat) +[^=\s(].*")


class _Cell(msgspec.Struct):
    cell_type: str
    source: msgspec.Raw = msgspec.Raw(b"[]")


class _Kernel(msgspec.Struct):
    language: str = "python"


class _Metadata(msgspec.Struct):
    kernelspec: _Kernel = msgspec.field(default_factory=_Kernel)


class _Notebook(msgspec.Struct):
    cells: list[_Cell]
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)


def notebook_code(source: bytes) -> Code:
    try:
        notebook = msgspec.json.decode(source.strip() or b'{"cells": []}', type=_Notebook)
    except msgspec.DecodeError:
        raise LainError("it is not a valid notebook of format 4") from None
    is_python = "python" in notebook.metadata.kernelspec.language.lower()
    code: list[tuple[int, str]] = []
    offset, line = 0, 1
    for cell in notebook.cells if is_python else ():
        written = bytes(cell.source)
        start = max(source.find(written, offset), offset)
        line += source.count(b"\n", offset, start)
        if cell.cell_type == "code":
            code += _without_magics(list(_lines(written.decode(), line)))
        offset, line = start + len(written), line + written.count(b"\n")
    text = "".join(f"{each}\n" for _, each in code)
    return Code(text.encode(errors="replace"), "py", [number for number, _ in code] or [1])


def _lines(written: str, number: int) -> Iterator[tuple[int, str]]:
    """A cell's source is one string or a list of them, and a string may hold several lines."""
    offset, unfinished = 0, ""
    for string in _STRINGS.finditer(written):
        number += written.count("\n", offset, string.start())
        offset = string.end()
        *whole, unfinished = (unfinished + json.loads(string[0])).split("\n")
        yield from ((number, each.rstrip("\r")) for each in whole)
    if unfinished:
        yield number, unfinished


def _without_magics(lines: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    if _OTHER_LANGUAGE.match(next((each for _, each in lines if each.strip()), "")):
        return
    is_continued = False
    for number, line in lines:
        python = _AUTOMAGIC.sub(r"\1pass", _MAGIC.sub(r"\1pass", _TIMED.sub(r"\1", line)))
        yield number, "" if is_continued else python
        is_continued = (is_continued or python.strip() == "pass") and line.endswith("\\")
