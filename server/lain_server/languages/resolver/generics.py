"""Binding type parameters and filling them in."""

from msgspec.structs import replace

from lain_server.languages.symbols import Symbol
from lain_server.languages.values import (
    Foreign,
    Function,
    Object,
    Placeholder,
    String,
    Value,
    Values,
    union,
)

Bindings = dict[str, Values]
_MAX_NESTING = 4
"""Deeper type arguments are forgotten, so that a recursive type cannot grow without end."""


def bindings_of(generic: Symbol, arguments: tuple[Values, ...]) -> Bindings:
    parameters = generic.definition.type_parameters
    return {name: given for (name, _), given in zip(parameters, arguments, strict=False) if given}


def substitute(values: Values, bindings: Bindings, depth: int = 0) -> Values:
    if not bindings:
        return values
    if depth > _MAX_NESTING:
        return ()
    return union([_substitute(value, bindings, depth + 1) for value in values])


def is_generic(values: Values) -> bool:
    return any(isinstance(v, Placeholder) or any(map(is_generic, _inner(v))) for v in values)


def may_be_ours(values: Values) -> bool:
    """Whether one of the repository's types may be among these, or inside a foreign one."""
    return any(
        any(map(may_be_ours, each.arguments))
        if isinstance(each, Foreign)
        else not isinstance(each, String)
        for each in values
    )


def _inner(value: Value) -> tuple[Values, ...]:
    if isinstance(value, Object | Foreign):
        return value.arguments
    return (value.returns, *value.parameters) if isinstance(value, Function) else ()


def _substitute(value: Value, bindings: Bindings, depth: int) -> Values:
    if isinstance(value, Placeholder):
        bound = bindings.get(value.name)
        # Inside its own type a parameter stands for itself, and must keep its bound.
        if bound:
            return (value,) if bound == (Placeholder(value.name),) else bound
        # A callback's bound may name the other parameters, as in `F: FnMut(&mut T)`.
        is_callback = any(isinstance(each, Function) for each in value.bound)
        limits = substitute(value.bound, bindings, depth) if is_callback else value.bound
        return (Placeholder(value.name, limits),)
    inner = tuple([substitute(each, bindings, depth) for each in _inner(value)])
    if isinstance(value, Function):
        return (Function(inner[0], inner[1:]),)
    return (replace(value, arguments=inner) if inner else value,)
