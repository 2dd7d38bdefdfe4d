"""Uses that were inferred from a name, on an object that cannot be the repository's."""

import re

from lain_server.impact.edits.flows import references_of
from lain_server.index.edges import Use
from lain_server.index.graph import Graph
from lain_server.languages.expressions import Attr, Await, Call, Either, Expr, Local, Special, Text
from lain_server.languages.nominal.pairing import flattened
from lain_server.languages.resolver.generics import may_be_ours
from lain_server.languages.symbols import Symbol
from lain_server.languages.values import Entity, Foreign

_MAX_DEPTH = 8
_FETCHING = ("get", "load", "loads", "resolve", "pop", "next", "getattr", "inject", "import_module")
"""A library's functions that hand back what the repository gave it earlier."""
_MAKES_A_LOGGER = re.compile(r"(?i)(?:get|create)_?logger$|LoggerAdapter$")
_DERIVING = ("getChild", "child", "bind")
"""Methods that make one logger from another."""


def is_from_a_library(graph: Graph, use: Use) -> bool:
    """As `log` is, in `log = logging.getLogger(__name__)`."""
    receivers = [each.expr for each in references_of(graph, use)]
    is_held = graph.project.exists(use.path)  # to a superproject, this checkout is the library
    return (
        is_held
        and bool(receivers)
        and all(
            isinstance(each, Attr) and _is_made_outside(graph, use.user, each.base, 0)
            for each in receivers
        )
    )


def _is_made_outside(graph: Graph, scope: Symbol, value: Expr, depth: int) -> bool:
    def through(inner: Expr, at: Symbol = scope) -> bool:
        return depth < _MAX_DEPTH and _is_made_outside(graph, at, inner, depth + 1)

    match value:
        case Local(index):
            owner, held = scope.file.local(index)
            return through(held, scope.file.scopes[owner])
        case Await(inner) | Special("field", (inner,)):
            return through(inner)
        case Either(options):
            return bool(options) and all(map(through, options))
        case Call(Attr(base, name)) if name in _DERIVING and through(base):
            return True
        case Call(callee, arguments):
            callees = graph.resolver.concrete(scope, callee)
            names = [each.name for each in callees if isinstance(each, Foreign)]
            if any(map(_MAKES_A_LOGGER.search, names)):
                return True
            ours = [each.symbol for each in callees if isinstance(each, Entity)]
            if ours and len(ours) == len(callees):
                return all(
                    each.definition.kind in ("function", "method")
                    and through(each.definition.type, each)
                    for each in ours
                )
            given = (
                graph.evaluate(scope, e) for e in flattened(arguments) if not isinstance(e, Text)
            )
            is_fetching = any(n.rpartition(".")[2] in _FETCHING or "Mock" in n for n in names)
            is_plain = not (is_fetching or arguments.spread or any(map(may_be_ours, given)))
            return len(names) == len(callees) and is_plain
    named = graph.resolver.named(scope, value) if value else ()
    return bool(named) and all(
        isinstance(each, Entity)
        and each.symbol.definition.kind in ("variable", "field")
        and through(each.symbol.definition.type, each.symbol)
        for each in named
    )
