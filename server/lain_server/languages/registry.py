"""Which language reads which file. A language's folder is imported on first use."""

from __future__ import annotations

import importlib
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lain_server.languages.protocol import Language

LANGUAGES = {
    "python": "py pyi",
    "typescript": "ts tsx mts cts js jsx mjs cjs",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "kotlin": "kt kts",
    "csharp": "cs",
    "ruby": "rb rake",
    "php": "php",
    "swift": "swift",
    "c": "c h cc cpp cxx hh hpp hxx",
}
_FOLDERS = {
    extension: folder for folder, listed in LANGUAGES.items() for extension in listed.split()
}


def indexed_extensions() -> list[str]:
    """Without the dot."""
    return sorted(_FOLDERS)


def extension_of(path: str) -> str:
    _, dot, extension = path.rpartition("/")[2].rpartition(".")
    return extension.lower() if dot else ""


def is_indexed(path: str) -> bool:
    return extension_of(path) in _FOLDERS


def language_name(path: str) -> str | None:
    return _FOLDERS.get(extension_of(path))


def language_of(path: str) -> Language:
    """For a path that no language can read, one that extracts nothing and says why."""
    return _load(language_name(path))


@lru_cache(maxsize=65536)
def is_test_file(path: str) -> bool:
    """By the conventions of the file's language. `path` is relative to the checkout."""
    return language_of(path).is_test_file(path)


@cache
def _load(folder: str | None) -> Language:
    from lain_server.languages.protocol import Unreadable

    if folder is None:
        return Unreadable("no language reads this kind of file")
    try:
        language: Language = importlib.import_module(f"{__package__}.{folder}").LANGUAGE
    except Exception as error:  # one broken language must not take the others down
        return Unreadable(f"support for {folder} could not be loaded ({error})")
    return language
