"""Names that a mix of a file's versions uses, without the import that binds them."""

import builtins
from collections.abc import Iterable

from lain_server.index.graph import Graph
from lain_server.languages.expressions import Attr, Call, Expr, Instance
from lain_server.languages.facts import Import
from lain_server.languages.go.modules import usual_name
from lain_server.languages.symbols import SourceFile


def unbound_uses(
    graph: Graph, path: str, mix: bytes, wholes: Iterable[bytes]
) -> list[tuple[int, str]]:
    """Each line and name. `wholes` are versions that someone has really had.

    A name that one of them uses with no import comes from elsewhere, as a global does.
    """
    file, others = graph.parse(path, mix), [graph.parse(path, it) for it in wholes]
    names = {name for other in others for name in _imported(other)} - _bound(file)
    if path.endswith(".py"):
        names -= vars(builtins).keys()
    for other in others if names else ():
        names -= {name for _, name in _uses(other)} - _bound(other)
    return sorted(use for use in _uses(file) if use[1] in names) if names else []


def _imported(file: SourceFile) -> set[str]:
    return {_name_of(file, each) for each in file.facts.imports} - {""}


def _name_of(file: SourceFile, imported: Import) -> str:
    is_package = file.path.endswith(".go") and not (imported.name or imported.alias)
    return usual_name(imported.module) if is_package else imported.alias


def _bound(file: SourceFile) -> set[str]:
    return _imported(file) | file.top.children.keys()


def _uses(file: SourceFile) -> set[tuple[int, str]]:
    """Without those that a definition nearer by answers."""
    return {
        (each.line, name)
        for each in file.references
        if (name := _first_name(each.expr))
        and not any(name in it.children for it in file.scopes[each.scope].outward() if it.owner)
    }


def _first_name(expr: Expr) -> str:
    match expr:
        case Attr(inner) | Call(inner) | Instance(inner):
            return _first_name(inner)
    return expr if isinstance(expr, str) else ""
