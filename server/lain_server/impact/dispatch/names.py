"""What a name in a form stands for: a definition, a parameter, or the value given to it."""

import msgspec

from lain_server.impact.dispatch.dialects import dialect_of
from lain_server.impact.dispatch.effort import check_effort
from lain_server.impact.dispatch.forms import (
    ASSIGN,
    LOOP,
    SELF,
    Call,
    Form,
    Many,
    Name,
    Pair,
    Text,
    label,
)
from lain_server.impact.dispatch.reading import calls_around
from lain_server.impact.dispatch.source import WHOLE_FILE
from lain_server.index.graph import Graph
from lain_server.languages.expressions import Expr
from lain_server.languages.facts import CALLABLES, TYPES
from lain_server.languages.symbols import Symbol

DATA = frozenset({"variable", "field"})
_MAX_HOPS = 8
_MAX_VALUES = 16


class Parameter(msgspec.Struct, frozen=True):
    function: Symbol
    name: str

    def argument_in(self, call: Call) -> Form:
        for each in call.arguments:
            if isinstance(each, Pair) and label(each.key) == self.name:
                return each.value
        position = [each.name for each in self.function.definition.parameters or ()].index(
            self.name
        )
        return call.positional[position] if position < len(call.positional) else None


def scope_at(graph: Graph, path: str, line: int) -> Symbol | None:
    file = graph.file(path)
    return file.scope_at(line) if file else None


def decorated_by(graph: Graph, call: Call) -> Symbol | None:
    file = graph.file(call.path)
    below = [
        each
        for each in (file.symbols if file else ())
        if each.definition.line >= call.line and each.definition.kind in CALLABLES | TYPES
    ]
    # A call by convention stands at the very start of its definition.
    return min(
        below,
        key=lambda each: (each.definition.line, each.definition.span[0] != call.callee.offset),
        default=None,
    )


def definitions_of(graph: Graph, name: Name) -> list[Symbol]:
    """Resolved by the index, through the reference that it recorded at that place."""
    check_effort()
    file = graph.file(name.path)
    if not file:
        return []
    references = _references(graph, name)
    found = [symbol for scope, expr in references for symbol in graph.resolve(scope, expr)]
    if len(references) > 1 and (owner := label(name.base)):
        found = [each for each in found if f"{owner}." in each.qualified] or found
    if not found and (label(name.base) in SELF or not (name.base or parameter_of(graph, name))):
        found = _in_sight(file.scope_at(name.line), name)
    return list(dict.fromkeys(found))


def parameter_of(graph: Graph, name: Name) -> Parameter | None:
    scope = None if name.base else scope_at(graph, name.path, name.line)
    for function in scope.outward() if scope else ():
        if any(each.name == name.name for each in function.definition.parameters or ()):
            return Parameter(function, name.name)
    return None


def values_of(graph: Graph, form: Form, hops: int = _MAX_HOPS) -> list[Form]:
    """Follow variables, constants and members of literals. A dead end stands for itself."""
    check_effort()
    if isinstance(form, Call) and hops and (inner := _aliased(form)):
        return values_of(graph, inner, hops - 1)
    if not isinstance(form, Name) or not hops:
        return [form]
    given = _assigned(graph, form) or [
        item.value
        for whole in (values_of(graph, form.base, hops - 1) if form.base else ())
        if isinstance(whole, Many)
        for item in whole.items
        if isinstance(item, Pair) and label(item.key) == form.name
    ]
    # The index follows some things that are not read here, such as destructuring.
    if not given and len(references := _references(graph, form)) == 1:
        given = [Text((string,)) for string in graph.strings(*references[0])]
    values: list[Form] = []
    for each in given[:_MAX_VALUES]:
        values += values_of(graph, each, (hops - 1) // min(len(given), 3))
    return values[:_MAX_VALUES] or [form]


def _references(graph: Graph, name: Name) -> list[tuple[Symbol, Expr]]:
    file = graph.file(name.path)
    if not file:
        return []
    named = file.references_by_name.get(name.name, ())
    return [(file.scopes[each.scope], each.expr) for each in named if each.line == name.line]


def _aliased(call: Call) -> Form:
    dialect = dialect_of(call.path)
    if not dialect or call.name not in dialect.aliases:
        return None
    return call.positional[0] if call.positional else call.receiver


def _assigned(graph: Graph, name: Name) -> list[Form]:
    if name.base is None and (values := _local_values(graph, name)):
        return values
    if parameter_of(graph, name):
        return []
    return [
        call.arguments[0]
        for symbol in definitions_of(graph, name)
        if symbol.definition.kind in DATA
        for call in calls_around(graph, symbol.path, [symbol.name], _span_of(symbol))
        if call.name == ASSIGN and label(call.receiver) == symbol.name
    ]


def _span_of(symbol: Symbol) -> tuple[int, int]:
    """A field may be declared in one place and set in another."""
    owner = symbol.owner if symbol.definition.kind == "field" else None
    return (owner or symbol).definition.span


def _local_values(graph: Graph, name: Name) -> list[Form]:
    """What was put in a variable earlier in the same function, or in a script's own code."""
    scope = scope_at(graph, name.path, name.line)
    if scope is None:
        return []
    functions = [each for each in scope.outward() if each.definition.kind in CALLABLES]
    span = functions[-1].definition.span if functions else WHOLE_FILE
    values: list[Form] = []
    for call in calls_around(graph, name.path, [name.name], span):
        if call.name not in (ASSIGN, LOOP) or call.callee.offset >= name.offset:
            continue
        target, value = call.receiver, call.arguments[0]
        if call.name == LOOP:
            target, value = (value, target) if name.line <= call.end_line else (None, None)
        if not isinstance(target, Name) or target.name != name.name or target.base is not None:
            continue
        # Checked last, since the value may be a table with thousands of names.
        if call.name == ASSIGN and call.line <= name.line <= call.end_line and _holds(value, name):
            continue
        if functions or not _is_in_function(scope.file.scope_at(call.line)):
            values.append(value)
    # Among anonymous functions, whose edges are not known here, the nearest is the likeliest.
    return values if functions else values[-1:]


def _holds(form: object, name: Name) -> bool:
    if isinstance(form, msgspec.Struct):
        return form == name or _holds(msgspec.structs.astuple(form), name)
    return isinstance(form, tuple) and any(_holds(each, name) for each in form)


def _is_in_function(scope: Symbol) -> bool:
    return any(each.definition.kind in CALLABLES for each in scope.outward())


def _in_sight(scope: Symbol, name: Name) -> list[Symbol]:
    """A definition that the index reached with no reference, such as a nested function."""
    for owner in scope.outward():
        is_class = owner.definition.kind in TYPES
        # Inside a method, a bare name that the index left alone is a local.
        wanted = is_class if name.base else not (is_class and _is_in_function(scope))
        if wanted and (children := owner.children.get(name.name)):
            return children
    return []
