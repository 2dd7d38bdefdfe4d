"""Names that a mix of a file's versions uses, without the import or variable that binds them."""

import builtins
from collections.abc import Iterable

from lain_server.index.graph import Graph
from lain_server.languages.expressions import Attr, Call, Expr, Instance
from lain_server.languages.facts import CALLABLES, Import
from lain_server.languages.go.modules import usual_name
from lain_server.languages.symbols import SourceFile


def unbound_uses(
    graph: Graph, path: str, mix: bytes, wholes: Iterable[bytes]
) -> list[tuple[int, str]]:
    """Each line and name. `wholes` are versions that someone has really had.

    A name that one of them leaves unbound comes from elsewhere, as a global does. One that it
    defines for other files too may have moved there, which is for the index to judge.
    """
    others = {whole: graph.parse(path, whole) for whole in wholes}
    uses, lines = _free_uses(graph.parse(path, mix)), mix.split(b"\n")
    known = set(vars(builtins) if path.endswith(".py") else ())
    for other in others.values():
        known |= {name for _, name in _free_uses(other)} | _members(other)
    imported = {name for other in others.values() for name in _imported(other)}
    parsed = [whole for whole, other in others.items() if not other.facts.error_line]
    sound = {line for whole in parsed for line in whole.split(b"\n")}
    return sorted(
        (line, name)
        for line, name in uses
        if name not in known and (name in imported or not sound.isdisjoint(lines[line - 1 : line]))
    )


def _imported(file: SourceFile) -> set[str]:
    return {_name_of(file, each) for each in file.facts.imports} - {""}


def _name_of(file: SourceFile, imported: Import) -> str:
    is_package = file.path.endswith(".go") and not (imported.name or imported.alias)
    return usual_name(imported.module) if is_package else imported.alias


def _members(file: SourceFile) -> set[str]:
    """The definitions that are not inside a function."""
    return {
        symbol.name
        for symbol in file.symbols
        if symbol.owner
        and all(it.definition.kind not in CALLABLES for it in symbol.owner.outward())
    }


def _free_uses(file: SourceFile) -> set[tuple[int, str]]:
    """Of names that nothing in the file binds. A local variable's is no reference at all."""
    imported = _imported(file)
    return {
        (each.line, name)
        for each in file.references
        if (name := _first_name(each.expr))
        and name not in imported
        and not any(name in scope.children for scope in file.scopes[each.scope].outward())
    }


def _first_name(expr: Expr) -> str:
    match expr:
        case Attr(inner) | Call(inner) | Instance(inner):
            return _first_name(inner)
    return expr if isinstance(expr, str) else ""
