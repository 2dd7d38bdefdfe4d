"""Which language reads which file. A language's folder is imported on first use."""

from __future__ import annotations

import codecs
import importlib
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from lain_server.languages.reading import Skipped, read_inside

if TYPE_CHECKING:
    from lain_server.languages.protocol import Language

LANGUAGES = {
    "python": "py pyi ipynb",
    "typescript": "ts tsx mts cts js jsx mjs cjs vue svelte astro",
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
_TEMPLATES = "html htm djhtml jinja jinja2 j2 erb rhtml haml slim jbuilder"
_ONLY_USERS = {"mdx": "typescript"} | dict.fromkeys(_TEMPLATES.split(), "templates")
"""They are read for what they use, and define nothing that an edit could break."""
_IN_TEMPLATE_FOLDERS = frozenset({"txt", "xml", "md", "rst", "tpl", "tmpl", "email"})
_INTERPRETERS = {
    **dict.fromkeys(["python", "pypy", "uv", "pipx", "poetry"], "py"),
    **dict.fromkeys(["node", "nodejs", "zx"], "js"),
    **dict.fromkeys(["deno", "bun", "tsx", "ts-node"], "mts"),
    "ruby": "rb",
    "php": "php",
}
_SHEBANG_BYTES = 200


def indexed_extensions() -> list[str]:
    """Without the dot."""
    return sorted(_FOLDERS)


def extension_of(path: str) -> str:
    _, dot, extension = path.rpartition("/")[2].rpartition(".")
    return extension.lower() if dot else ""


def is_indexed(path: str) -> bool:
    """Whether this is source code, by its name."""
    return extension_of(path) in _FOLDERS


def has_facts(path: str, content: bytes) -> bool:
    """Whether the index reads this file: source code, a script or a template."""
    if extension := extension_of(path):
        is_template = extension in _IN_TEMPLATE_FOLDERS and "/templates/" in f"/{path}"
        return is_template or extension in _FOLDERS or extension in _ONLY_USERS
    return bool(script_extension(content))


def is_read(root: Path, path: str) -> bool:
    """`has_facts` for a file on disk, which is opened only if its name does not tell."""
    try:
        return has_facts(path, b"" if extension_of(path) else read_inside(root, path))
    except Skipped:
        return False


def script_extension(source: bytes) -> str:
    """The extension that a shebang stands for, if it names a language that is indexed."""
    first = source[:_SHEBANG_BYTES].removeprefix(codecs.BOM_UTF8).partition(b"\n")[0]
    words = first[2:].decode(errors="replace").split() if first.startswith(b"#!") else []
    programs = (word.rpartition("/")[2].rstrip("0123456789.") for word in words)
    return next((_INTERPRETERS[each] for each in programs if each in _INTERPRETERS), "")


def language_name(path: str) -> str | None:
    return _FOLDERS.get(extension_of(path))


def language_of(path: str) -> Language:
    """For a path that no language can read, one that extracts nothing and says why."""
    extension = extension_of(path)
    other = "templates" if extension in _IN_TEMPLATE_FOLDERS else _ONLY_USERS.get(extension)
    return _load(_FOLDERS.get(extension, other))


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
