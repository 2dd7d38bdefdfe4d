"""The types of arithmetic and of the standard library's results, which names do not depend on."""

import re
from collections.abc import Mapping

from lain_server.impact.edits.contracts import family
from lain_server.index.graph import Graph
from lain_server.languages.expressions import (
    OPERATION,
    Attr,
    Call,
    Each,
    Expr,
    Item,
    Local,
    Special,
    last_name,
)
from lain_server.languages.symbols import Symbol
from lain_server.languages.type_rules import BOOL, LIST, MAP, TEXT
from lain_server.languages.values import UNKNOWN, Foreign, String, Values

_MAX_DEPTH = 8
_FIELDS = re.compile(r"\.(?:length|size|name|stem|suffix|parent)$")


def value_of(graph: Graph, scope: Symbol, expr: Expr, depth: int = 0) -> Values:
    """`Graph.evaluate`, and where that stops at a library or an operator, a step further."""
    values, rules = graph.evaluate(scope, expr), scope.file.language.rules
    is_vague = all(
        e in UNKNOWN or (isinstance(e, Foreign) and not family(rules, e)) for e in values
    )
    if not is_vague or depth > _MAX_DEPTH:
        return values
    match expr:
        case Local(index):
            owner, held = scope.file.local(index)
            return value_of(graph, scope.file.scopes[owner], held, depth + 1)
        case Special(form, (left, right)) if form == OPERATION:
            sides = [value_of(graph, scope, each, depth + 1) for each in (left, right)]
            families = {family(rules, value) for side in sides for value in side}
            is_alike = len(families) == 1 or families.isdisjoint((TEXT, LIST))
            is_path = sides[0] == (Foreign("pathlib.Path"),)
            return (
                sides[0]
                if is_path or (is_alike and families.isdisjoint(("", BOOL, MAP)))
                else values
            )
        case Call(callee):
            return _listed(rules.gives, _library_name(graph, scope, callee, depth)) or values
        case Item(base) | Each(base):
            return _listed(rules.holds, _source_name(graph, scope, base, depth)) or values
        case Attr() if not rules.pointers:
            name = _library_name(graph, scope, expr, depth)
            return _listed(rules.gives, name) or values if _FIELDS.search(name) else values
    return values


def taken_by(graph: Graph, scope: Symbol, callee: Expr, count: int) -> Values:
    """The type of the first of `count` arguments to one of the library's functions, if known."""
    rules = scope.file.language.rules
    if isinstance(callee, Attr):
        match graph.evaluate(scope, callee.base):
            case (Foreign(name, (first, *rest)) as held,) if name.lower() != "tuple":
                is_map = family(rules, held) == MAP
                if is_map and rest and callee.name in rules.by_key:
                    return first
                if family(rules, held) and not rest and count == 1 and callee.name in rules.adding:
                    return first
    return _listed(rules.takes, _library_name(graph, scope, callee, 0))


def _library_name(graph: Graph, scope: Symbol, expr: Expr, depth: int) -> str:
    is_member = isinstance(expr, Attr)
    match (
        value_of(graph, scope, expr.base, depth + 1)
        if isinstance(expr, Attr)
        else graph.evaluate(scope, expr)
    ):
        case (Foreign(name),):
            return f"{name}.{last_name(expr)}" if is_member else name
        case (String(),) if is_member:
            return f"string.{last_name(expr)}"
    return ""


def _source_name(graph: Graph, scope: Symbol, expr: Expr, depth: int) -> str:
    """Of the library's variable, or of the function that made the value."""
    while isinstance(expr, Local):
        owner, expr = scope.file.local(expr.index)
        scope = scope.file.scopes[owner]
        if (depth := depth + 1) > _MAX_DEPTH:
            return ""
    return _library_name(graph, scope, expr.callee if isinstance(expr, Call) else expr, depth)


def _listed(table: Mapping[str, str], name: str) -> Values:
    return tuple(Foreign(type_) for type_, each in table.items() if re.fullmatch(each, name))[:1]
