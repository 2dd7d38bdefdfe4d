"""The definitions that run when a form is used as a handler."""

from msgspec.structs import replace

from lain_server.impact.dispatch.dialects import patterns_matching
from lain_server.impact.dispatch.forms import (
    SELF,
    Call,
    Closure,
    Form,
    Many,
    Name,
    Pair,
    Text,
    folded,
    label,
)
from lain_server.impact.dispatch.modules import as_dotted
from lain_server.impact.dispatch.names import (
    DATA,
    definitions_of,
    parameter_of,
    scope_at,
    values_of,
)
from lain_server.index.graph import Graph
from lain_server.languages.expressions import Expr
from lain_server.languages.facts import CALLABLES, TYPES
from lain_server.languages.symbols import Symbol
from lain_server.languages.values import Entity, Object

_OF_ITS_RECEIVER = frozenset({"as_view", "bind", "new", "class", "java", "self"})
_MAX_DEPTH = 4


def targets_of(graph: Graph, form: Form, *, wrapped: bool = True, depth: int = 0) -> list[Symbol]:
    """With `wrapped`, a call such as `login_required(view)` stands for what it is given."""

    def inner(*forms: Form) -> list[Symbol]:
        return [
            target
            for each in (forms if depth < _MAX_DEPTH else ())
            for target in targets_of(graph, each, wrapped=wrapped, depth=depth + 1)
        ]

    match form:
        case Name(name=name, base=Name() as base) if name in _OF_ITS_RECEIVER:
            return inner(base)
        case Name():
            code = [each for each in definitions_of(graph, form) if _is_code(each)]
            return code or inner(*(each for each in values_of(graph, form) if each is not form))
        case Closure(path=path, line=line, forwards_to=forwards_to):
            is_handler = forwards_to is not None and _is_own_code(graph, forwards_to)
            further = inner(forwards_to) if is_handler else []
            return [*filter(None, [scope_at(graph, path, line)]), *further]
        case Many(items=(owner, Text() as method)):
            return [m for each in inner(owner) for m in each.children.get(label(method), [each])]
        case Many(items=items):
            return inner(*items)
        case Pair(value=value):
            return inner(value)
        case Call(name="method", callee=callee, arguments=(Text() as method,)):
            return inner(replace(callee, name=label(method)))
        case Call(callee=callee, arguments=arguments):
            called = inner(callee)
            classes = [each for each in called if each.definition.kind in TYPES]
            return classes or ((inner(*arguments) or called) if wrapped else [])
    return []


def targets_named(graph: Graph, written: str) -> list[Symbol]:
    """The last word is the function's name, and the others must occur in where it lives."""
    *homes, name = as_dotted(written).split(".")
    return [
        each
        for each in (graph.definitions(name) if name else ())
        if _is_code(each) and (homes or each.owner is each.file.top)
        if all(folded(home) in folded(f"{each}{each.definition.namespace}") for home in homes)
    ]


def classes_in(graph: Graph, scope: Symbol, expr: Expr) -> list[Symbol]:
    """The repository's classes that one of the index's expressions is, or is an instance of."""
    found = [
        value.type if isinstance(value, Object) else value.symbol
        for value in graph.evaluate(scope, expr)
        if isinstance(value, Object | Entity)
    ]
    return [each for each in found if each.definition.kind in TYPES]


def lineage(graph: Graph, own: Symbol) -> list[Symbol]:
    line = [own]
    for each in line:
        for base in each.definition.bases:
            line += [new for new in classes_in(graph, each.owner or each, base) if new not in line]
    return line


def variable_of(graph: Graph, form: Form) -> Symbol | None:
    named = definitions_of(graph, form) if isinstance(form, Name) else []
    return next((each for each in named if each.definition.kind in DATA), None)


def _is_own_code(graph: Graph, callee: Name) -> bool:
    """Not a method of the anonymous function's argument, nor one more dispatch."""
    base = callee.base
    is_argument = (
        isinstance(base, Name)
        and base.name not in SELF
        and not (base.base or definitions_of(graph, base) or parameter_of(graph, base))
        and values_of(graph, base) == [base]
    )
    is_dispatch = any(not each.loose for each in patterns_matching(Call(callee, (), callee.line)))
    return not (is_argument or is_dispatch)


def _is_code(symbol: Symbol) -> bool:
    return symbol.definition.kind in CALLABLES or symbol.definition.kind == "class"
