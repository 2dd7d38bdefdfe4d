"""Read a checkout's boundaries file, and find the entries that name a file."""

import codecs
import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import msgspec

from lain_server.common.text import plain
from lain_server.impact.boundaries.matching import covers
from lain_server.impact.boundaries.mentions import Mention, mentions_in
from lain_server.impact.boundaries.rows import read_rows

BOUNDARIES_FILE = "docs/dynamic-boundaries.md"
_MAX_BYTES = 1024 * 1024


class Boundary(msgspec.Struct, frozen=True):
    section: str
    line: int
    text: str
    paths: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Entry:
    boundary: Boundary
    mentions: tuple[Mention, ...]


@dataclass(frozen=True, slots=True)
class BoundariesFile:
    exists: bool
    entries: tuple[Entry, ...] = ()
    problem: str = ""
    """Why some or all of the file was not read."""


def boundaries_for(root: Path, path: str, symbol: str | None = None) -> list[Boundary]:
    return [
        entry.boundary
        for entry in load_boundaries(root).entries
        if any(covers(root, mention, path, symbol) for mention in entry.mentions)
    ]


def load_boundaries(root: Path) -> BoundariesFile:
    """Never fails: what cannot be read is named in `problem`."""
    file = Path(os.path.realpath(root / BOUNDARIES_FILE))
    if not os.path.lexists(root / BOUNDARIES_FILE):
        return BoundariesFile(exists=False)
    if not (os.path.isfile(file) and file.is_relative_to(root)):
        return BoundariesFile(True, problem=f"{BOUNDARIES_FILE} is not a file in this checkout.")
    try:
        with file.open("rb") as stream:
            data = stream.read(_MAX_BYTES + 1)
    except OSError as error:
        return BoundariesFile(True, problem=f"{BOUNDARIES_FILE} cannot be read: {error.strerror}.")
    cut = f"Only the first 1 MiB of {BOUNDARIES_FILE} is read." if len(data) > _MAX_BYTES else ""
    return BoundariesFile(True, parse_boundaries(data[:_MAX_BYTES]), cut)


@lru_cache(maxsize=16)
def parse_boundaries(data: bytes) -> tuple[Entry, ...]:
    entries = []
    for row in read_rows(_decoded(data)):
        if mentions := mentions_in(row):
            paths = tuple(str(mention) for mention in mentions if mention.certain)
            text = plain(" | ".join(row.cells), 300)
            entries.append(Entry(Boundary(plain(row.section), row.line, text, paths), mentions))
    return tuple(entries)


def _decoded(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    else:
        try:
            text = data.decode("utf-8")
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")
    return text.translate({0xFEFF: None, 0x200B: None, 0x1A: None, 0xA0: " ", 0xFF5C: "|"})
