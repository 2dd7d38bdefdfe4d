"""A member that one option of a union has lost, and that the others still have."""

import re

from lain_server.impact.edits.types import Types
from lain_server.index.graph import Graph
from lain_server.languages.expressions import Attr, Expr
from lain_server.languages.symbols import Symbol
from lain_server.languages.values import Object

_BRANCH = re.compile(r"\b(?:if|case|while|assert\w*|and|or)\b|&&|\|\||\s\?\s")


def is_lost_by_one_option(graph: Graph, scope: Symbol, expr: Expr, member: str) -> bool:
    language = scope.file.language
    if not (isinstance(expr, Attr) and language.rules.dynamic):
        return False
    holder, types = member.rpartition(".")[0], Types(graph, language)
    return any(
        isinstance(each, Object)
        and each.type.qualified == holder
        and types.has(each, expr.name) is False
        for each in graph.resolver.concrete(scope, expr.base)
    )


def may_be_narrowed(graph: Graph, scope: Symbol, line: int) -> bool:
    """Tags are not followed, so any branch on the way may have ruled that option out."""
    lines = graph.project.lines(scope.path)[scope.definition.start_line - 1 : line]
    return any(map(_BRANCH.search, lines))
