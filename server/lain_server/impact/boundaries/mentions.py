"""Pick out what may be a path from a row, however it was quoted, linked or decorated."""

import html
import posixpath
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from lain_server.impact.boundaries.rows import Row
from lain_server.languages.registry import is_indexed

_KEY_COLUMN = re.compile(
    r"(?i)\W*(topic|event|key|token|channel|signal|queue|route|url|endpoint|note|comment|why"
    r"|reason|description|owner|kind|type)s?\W*"
)
_PIECE = re.compile(
    r"`+(?P<code>[^`]+)`+"
    r"|\[[^\[\]]*\]\(<?(?P<link>[^()<>\s]+)>?\)"
    r"|[\"\u201c](?P<quoted>[^\"\u201c\u201d`]+)[\"\u201d]"
)
_NOISE = re.compile(r"~~[^~]*~~|\b\w{2,8}://[^\s)]+|</?[a-zA-Z]{1,6}\s*/?>")
_SEPARATOR = re.compile(r"[,;](?![^{}]{0,200}\})|[-=]+>|<-+|[\u2190-\u21ff\u2013\u2014]|\\\|")
_EMPHASIS = re.compile(r"(\*{1,3}|_{1,2})([^*/].*?)\1")
_LOCATION = re.compile(r"(.*?)(?:::(.+)|[:#]L?\d[-:\dL]*|[:#]([A-Za-z_][\w.]*))?")
_DATA_SUFFIXES = (".toml", ".yaml", ".yml", ".json", ".ini", ".cfg", ".xml", ".proto", ".graphql")
_MAX_CHARACTERS = 400


@dataclass(frozen=True, slots=True)
class Mention:
    path: str
    """A file, a folder, a glob or a dotted module."""
    symbol: str
    certain: bool
    """It can only be meant as a path, so it is a mistake if it names nothing."""

    def __str__(self) -> str:
        return f"{self.path}::{self.symbol}" if self.symbol else self.path


def mentions_in(row: Row) -> tuple[Mention, ...]:
    found: dict[str, Mention] = {}
    for number, cell in enumerate(row.cells):
        has_heading = number < len(row.columns)
        holds_keys = has_heading and bool(_KEY_COLUMN.fullmatch(row.columns[number]))
        holds_paths = has_heading and number > 0 and not holds_keys
        for word, set_apart in _words(cell):
            mention = _mention(word, set_apart, holds_paths)
            if mention and not (holds_keys and ("*" in mention.path or not mention.certain)):
                found.setdefault(str(mention), mention)
    return tuple(found.values())


def _words(cell: str) -> Iterator[tuple[str, bool]]:
    """Each candidate, and whether it stands apart from any sentence."""
    cell = _NOISE.sub(",", re.sub(r"`\s*::\s*`?", "::", unicodedata.normalize("NFC", cell)))
    phrases = []
    for piece in _PIECE.finditer(cell):
        text = piece["code"] or piece["quoted"] or unquote(piece["link"])
        if text.strip().count(" ") and text.count(".") == 1 and is_indexed(text.split("::")[0]):
            yield text.strip(), True
        else:
            phrases += _SEPARATOR.split(text)
    rest = re.sub(r"\\([_*])(?![*.])", r"\1", html.unescape(_PIECE.sub(" \0 ", cell)))
    for phrase in [*phrases, *_SEPARATOR.split(rest)]:
        words = re.sub(r" ?:: ?", "::", phrase).split()
        for word in words:
            yield word, len(words) == 1 or (word == words[0] and word.endswith(":"))
        if len(words) > 1 and "/" in words[0] and not is_indexed(words[0]):
            yield " ".join(words), False


def _mention(word: str, set_apart: bool, holds_paths: bool) -> Mention | None:
    if len(word) > _MAX_CHARACTERS or "\0" in word:
        return None
    location = _LOCATION.fullmatch(_unwrapped(word).replace("\\", "/"))
    if not location or not re.search(r"\w", written := location[1]):
        return None
    symbol = (location[2] or location[3] or "").replace("::", ".")
    # A link from docs/ climbs to the root first.
    path = posixpath.normpath(written).removeprefix("../").lstrip("/")
    is_file = is_indexed(path) or path.endswith(_DATA_SUFFIXES)
    if not (set_apart or is_file or "/" in written):
        return None
    is_url = written.startswith("/") and not is_file
    if is_url and not set_apart:
        return None
    is_nested = "/" in path and ("*" in path or (holds_paths and set_apart and len(path) > 3))
    is_group = written.endswith("/") or is_nested
    is_product = not set_apart and bool(re.fullmatch(r"[A-Z]\w+\.js", path))
    certain = (is_file or is_group) and not (
        is_url or is_product or (" " in path and not set_apart)
    )
    return Mention(path, symbol, certain)


def _unwrapped(word: str) -> str:
    before = ""
    while word != before:
        before = word
        word = word.strip("'\"`\u2018\u2019\u201c\u201d").rstrip(".:!?").removesuffix("()")
        for opening, closing in ("()", "[]", "<>"):
            if word.startswith(opening) and (word.endswith(closing) or closing not in word):
                word = word[1:]
            if word.endswith(closing) and opening not in word:
                word = word[:-1]
        if emphasis := _EMPHASIS.fullmatch(word):
            word = emphasis[2]
    return word
