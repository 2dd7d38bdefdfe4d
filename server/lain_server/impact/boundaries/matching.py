"""Decide whether a mention covers a file or a definition."""

import os
import posixpath
import re
import unicodedata
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from lain_server.impact.boundaries.mentions import Mention

_CHOICE = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MAX_SPELLINGS = 64


def covers(root: Path, mention: Mention, path: str, symbol: str | None = None) -> bool:
    if symbol and mention.symbol and not _names_overlap(mention.symbol, symbol):
        return False
    path = unicodedata.normalize("NFC", path)
    for written in _spellings(mention.path):
        if _is_within(path, written):
            return True
        if _resembles(path, written, mention.certain) and not os.path.lexists(root / written):
            return True
    return False


def _names_overlap(written: str, qualified: str) -> bool:
    """A class covers its methods, and a method may be written without its class."""
    return f".{written}." in f".{qualified}." or written.startswith(qualified + ".")


def _is_within(path: str, written: str) -> bool:
    if path == written or path.startswith(written + "/"):
        return True
    is_glob = "*" in written or "?" in written or "[" in written
    return is_glob and _glob_matches(written.split("/"), path.split("/"))


def _resembles(path: str, written: str, certain: bool) -> bool:
    """The looser readings: other capitals, the leading folders left out, a dotted module."""
    if certain:
        path, written = path.casefold(), written.casefold()
        return f"/{written}/" in f"/{path}/" or _is_within(path, "**/" * ("*" in written) + written)
    module = posixpath.splitext(path)[0].removesuffix("/__init__").replace("/", ".")
    dotted = written.replace("/", ".")
    return any(
        "." in name and f".{module}".endswith(f".{name}")
        for name in (dotted, dotted.rpartition(".")[0])
    )


def _glob_matches(pattern: list[str], parts: list[str]) -> bool:
    """A glob that matches a folder covers what is in it."""
    reached = {0}
    for segment in pattern:
        if segment == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(parts) and fnmatchcase(parts[n], segment)}
        if not reached:
            return False
    return True


@lru_cache(maxsize=1024)
def _spellings(written: str) -> tuple[str, ...]:
    """`a/{b,c}.py` stands for two paths."""
    done, pending = list[str](), [written]
    while pending and len(done) < _MAX_SPELLINGS:
        text = pending.pop()
        if choice := _CHOICE.search(text):
            head, tail = text[: choice.start()], text[choice.end() :]
            pending += [head + option.strip() + tail for option in choice[1].split(",")]
        else:
            done.append(text)
    return tuple(done)
