"""A file as the list of lines that authorship is kept for.

Marker lines, which start with NUL, stand for the rest: that the file exists, its mode, its byte
order mark, and the whole of a file that is not text. So a creation, a chmod and a new image have
authors too.
"""

import codecs
import io
import json
from collections.abc import Callable, Sequence

from lain_server.changes.contents import ABSENT, Content, Mode, digest_of
from lain_server.common.errors import LainError
from lain_server.common.limits import MAX_LINES_PER_FILE

EXISTS = b"\0exists"
_MODES: dict[bytes, Mode] = {b"\0executable": "executable", b"\0link": "link"}
_BOM = b"\0bom"
"""Apart from the first line, or it would end up in mid-file when versions are mixed."""
_WHOLE = b"\0whole "
_NOTEBOOK = b"\0notebook "
"""A notebook is owned whole, and judged for losses by its cells' text."""


def lines_of(path: str, content: Content) -> list[bytes]:
    data = content.data
    if data is None:
        return []
    markers = [EXISTS, b"\0" + content.mode.encode()] if content.mode else [EXISTS]
    if content.mode == "link" or not _is_text(data):
        return [*markers, _WHOLE + digest_of(data).encode()]
    if path.endswith(".ipynb") and (cells := _cell_text(data)) is not None:
        markers.append(_NOTEBOOK + digest_of(data).encode())
        data = cells
    elif data.startswith(codecs.BOM_UTF8):
        markers.append(_BOM)
        data = data.removeprefix(codecs.BOM_UTF8)
    return markers + io.BytesIO(data).readlines()


def content_of(path: str, lines: Sequence[bytes], load: Callable[[str], bytes | None]) -> Content:
    """The reverse of `lines_of`, also for lines picked from several versions."""
    if not lines:
        return ABSENT
    markers = [line for line in lines if is_marker(line)]
    mode: Mode = next((_MODES[line] for line in markers if line in _MODES), "")
    if digests := [digest for line in markers if (digest := digest_in(line))]:
        if (data := load(digests[-1])) is None:
            raise LainError(
                f"The saved version {digests[-1][:12]} of {path} is damaged or missing."
            )
        return Content(data, mode)
    text = [line for line in lines if not is_marker(line)]
    ending = b"\r\n" if any(line.endswith(b"\r\n") for line in text) else b"\n"
    ended = (line if line.endswith(b"\n") else line + ending for line in text[:-1])
    return Content(b"".join([codecs.BOM_UTF8 * (_BOM in markers), *ended, *text[-1:]]), mode)


def is_marker(line: bytes) -> bool:
    return line.startswith(b"\0")


def is_mode(line: bytes) -> bool:
    return line in _MODES


def is_whole_file(line: bytes) -> bool:
    return line.startswith(_WHOLE)


def digest_in(line: bytes) -> str:
    """The saved content that a marker stands for, if any."""
    return line.partition(b" ")[2].decode() if line.startswith((_WHOLE, _NOTEBOOK)) else ""


def mixes_versions(lines: Sequence[bytes]) -> bool:
    """Two versions of a file that is owned whole, which cannot be merged by line."""
    return sum(bool(digest_in(line)) for line in lines) > 1


def can_be_lost(line: bytes) -> bool:
    return is_whole_file(line) if is_marker(line) else not line.isspace()


def marker_count(lines: Sequence[bytes]) -> int:
    """Markers come first, so this turns an index into a line number."""
    return sum(map(is_marker, lines[:3]))


def _is_text(data: bytes) -> bool:
    if b"\0" in data or (len(data) > MAX_LINES_PER_FILE and data.count(b"\n") > MAX_LINES_PER_FILE):
        return False
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeDecodeError:
        return False


def _cell_text(data: bytes) -> bytes | None:
    try:
        sources = ["".join(cell["source"]) for cell in json.loads(data)["cells"]]
        return "".join(f"{source}\n" for source in sources).replace("\0", "").encode()
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
