"""Whether a name can be reached through a file that does not define it."""

from lain_server.impact.rows import is_type
from lain_server.index.graph import Graph
from lain_server.languages.expressions import Expr
from lain_server.languages.facts import CALLABLES
from lain_server.languages.symbols import SourceFile, Symbol
from lain_server.languages.values import Entity, Object, Values


def offered(graph: Graph, file: SourceFile, qualified: str) -> list[Symbol] | None:
    """The definitions behind a name that is re-exported, inherited or in a sibling file.

    Empty when the name is offered but leads out of the repository; None when it is not offered,
    or only declared.
    """
    first, *members = qualified.split(".")
    found = _symbols(graph.resolver.member(file.language, Entity(file.top), first))
    if not found and first in passed_on(file):
        return []
    if not found and first not in file.top.imports:
        found = graph.resolve(file.top, first)
    for name in members:
        owners = [Object(each) if is_type(each) else Entity(each) for each in found]
        found = [
            symbol
            for owner in owners
            for symbol in _symbols(graph.resolver.member(file.language, owner, name))
        ]
    found = [each for each in found if each.file.language.is_built_with(each, file)]
    is_only_promised = all(each.file.language.is_declaration(each) for each in found)
    return None if is_only_promised else found


def still_resolves(graph: Graph, scope: Symbol, expr: Expr, path: str, like: str = "") -> bool:
    """An import of something that `path` lacks may fall back on that file as a whole."""
    found = (e for e in graph.resolve(scope, expr) if not e.file.language.is_declaration(e))
    if file := graph.file(path):
        found = (e for e in found if e.file.language.is_built_with(e, file))
    if like and not scope.file.language.rules.dynamic:
        found = (e for e in found if (e.definition.kind in CALLABLES) == (like in CALLABLES))
    return any(each.owner or each.path != path for each in found)


def passed_on(file: SourceFile) -> set[str]:
    """Names that importers get from this file besides its definitions; `*module` for a star."""
    imports = (each for each in file.facts.imports if each.exported)
    names = {f"*{each.module}" if each.name == "*" else each.alias for each in imports}
    return (names | file.facts.exports.keys()) - {""}


def _symbols(values: Values) -> list[Symbol]:
    return [value.symbol for value in values if isinstance(value, Entity)]
