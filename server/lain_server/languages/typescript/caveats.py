"""Where users of TypeScript and JavaScript can hide from the index."""

import re
from functools import partial

from lain_server.common.text import listed, plain
from lain_server.languages.facts import FILE
from lain_server.languages.project import Project
from lain_server.languages.symbols import NOTE, Symbol
from lain_server.languages.typescript.configuration import folder_of, join
from lain_server.languages.typescript.forms import COMPUTED_IMPORTS, SCRIPT
from lain_server.languages.typescript.modules import import_words

_COMPONENTS = (".vue", ".svelte", ".astro", ".mdx")
_IMPORT = re.compile(r"""\bimport\b[^"';]{0,2000}["'][^"'\n]*""")
_SHOWN = 3


def of(project: Project, symbol: Symbol) -> list[str]:
    found = []
    if loaders := _loaders(project, symbol.path):
        found.append(f"A computed import in {listed(loaders, _SHOWN)} may load this file.")
    words = import_words(project, symbol.path)[:1] if symbol.index == FILE else [symbol.name]
    if symbol.file.facts.exports.get("default") == symbol.name:
        words = import_words(project, symbol.path)[:1]
    by_word = project.memo.get("component words", lambda: _component_words(project))
    if components := sorted({plain(path) for word in words for path in by_word.get(word, ())}):
        found.append(f"Components that are not indexed mention it: {listed(components, _SHOWN)}.")
    if symbol.definition.namespace == SCRIPT:
        found.append("This is a global of a plain script, so pages and other scripts may use it.")
    return found


def _loaders(project: Project, path: str) -> list[str]:
    return [
        plain(file.path)
        for file in project.having(NOTE + COMPUTED_IMPORTS)
        if any(
            start.startswith(".") and path.startswith(join(folder_of(file.path), start + "*")[:-1])
            for start in file.facts.notes[COMPUTED_IMPORTS]
        )
    ]


def _component_words(project: Project) -> dict[str, list[str]]:
    """The names and paths that components import, since they cannot use anything without."""
    found: dict[str, list[str]] = {}
    for path in project.others():
        if path.endswith(_COMPONENTS):
            for word in project.memo.get(("component", path), partial(_imported, project, path)):
                found.setdefault(word, []).append(path)
    return found


def _imported(project: Project, path: str) -> set[str]:
    return set(re.findall(r"\w+", " ".join(_IMPORT.findall(project.text(path)))))
