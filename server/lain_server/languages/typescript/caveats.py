"""Where users of TypeScript and JavaScript can hide from the index."""

from lain_server.common.text import listed, plain
from lain_server.languages.project import Project
from lain_server.languages.symbols import NOTE, Symbol
from lain_server.languages.typescript.configuration import folder_of, join
from lain_server.languages.typescript.forms import (
    COMPUTED_IMPORTS,
    SCRIPT,
    USED_WHOLE,
    WHOLE_EXPORT,
)
from lain_server.languages.typescript.modules import COMPONENTS, import_words, resolve

_SHOWN = 3


def of(project: Project, symbol: Symbol) -> list[str]:
    found = []
    if loaders := _loaders(project, symbol.path):
        found.append(f"A computed import in {listed(loaders, _SHOWN)} may load this file.")
    if symbol.path.endswith(COMPONENTS) and _may_be_prop(symbol):
        found.append("A component's props are not matched with the attributes of its tags.")
    if holders := _holders(project, symbol):
        found.append(f"The whole module is used as a value in {listed(holders, _SHOWN)}.")
    if symbol.definition.namespace == SCRIPT:
        found.append("This is a global of a plain script, so pages and other scripts may use it.")
    return found


def _holders(project: Project, symbol: Symbol) -> list[str]:
    exports = symbol.file.facts.exports
    is_offered = symbol.definition.exported or symbol.name in exports.values()
    if symbol.owner is not symbol.file.top or not is_offered or WHOLE_EXPORT in exports:
        return []
    holders = {
        plain(file.path)
        for word in import_words(project, symbol.path)
        for file in project.having(NOTE + USED_WHOLE + word)
        for module in file.facts.notes[USED_WHOLE + word]
        if symbol.path in (resolve(project, file.path, module) or ())
    }
    return sorted(holders)


def _loaders(project: Project, path: str) -> list[str]:
    return [
        plain(file.path)
        for file in project.having(NOTE + COMPUTED_IMPORTS)
        if any(
            start.startswith(".") and path.startswith(join(folder_of(file.path), start + "*")[:-1])
            for start in file.facts.notes[COMPUTED_IMPORTS]
        )
    ]


def _may_be_prop(symbol: Symbol) -> bool:
    holders = [each.name for each in symbol.outward()]
    is_exported = symbol.definition.exported and symbol.definition.signature.startswith("let")
    return is_exported or any(name.lower().endswith("props") for name in holders)
