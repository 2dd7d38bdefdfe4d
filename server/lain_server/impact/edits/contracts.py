"""What a definition promises its users, in a form that holds in any checkout."""

import re
from collections.abc import Sequence
from typing import TypeGuard

import msgspec
from msgspec.structs import replace

from lain_server.impact.edits.headers import (
    Tokens,
    object_keys,
    parameter_types,
    read_header,
    split,
)
from lain_server.index.graph import Graph
from lain_server.languages.expressions import Builtin, Either, record_fields
from lain_server.languages.facts import CALLABLES, TYPES, Definition, Kind, Parameter
from lain_server.languages.symbols import Symbol
from lain_server.languages.type_rules import PROMISE, RECORD, TEXT, VOID, TypeRules
from lain_server.languages.values import (
    UNKNOWN,
    Entity,
    Foreign,
    Function,
    Object,
    String,
    Value,
    Values,
    union,
)

INFERRED = "…"
"""Stands for a result whose type is not written."""
UNWRITTEN = "the wanted type"
_FUNCTION, _MAX_DEPTH = "()", 3
_NULLS = frozenset({"None", "null", "undefined"})
_FIXED = frozenset({"readonly", "final", "const", "val"})


class _Portable(msgspec.Struct, frozen=True, omit_defaults=True):
    pass


class Type(_Portable, frozen=True):
    name: str = ""
    """Empty if it is not known."""
    path: str = ""
    """The file that defines it, if the repository does."""
    arguments: "tuple[tuple[Type, ...], ...]" = ()


class Slot(_Portable, frozen=True):
    """A parameter's type, or a result's."""

    written: str = ""
    """Its tokens, with spaces between."""
    types: tuple[Type, ...] = ()
    keys: tuple[Parameter, ...] = ()
    """Those of an object that is described in place."""

    @property
    def options(self) -> frozenset[str]:
        """The members of a union, with every spelling of null as `None`."""
        return frozenset(_options(self.written.split(" ")))

    @property
    def shown(self) -> str:
        return re.sub(r" (?=[^\w|\"])|(?<=[^\w|,:]) (?!\|)", "", self.written)

    def values(self, graph: Graph) -> Values:
        return _restored(graph, self.types)


class Contract(_Portable, frozen=True):
    kind: Kind = "function"
    parameters: tuple[Parameter, ...] | None = None
    slots: tuple[Slot, ...] = ()
    """One for each parameter."""
    result: Slot = Slot()
    """For an async function, what awaiting it gives."""
    is_async: bool = False
    static: bool = False
    required: bool = False
    writable: bool = False
    words: frozenset[str] = frozenset()
    rest: tuple[str, ...] = ()

    def slot(self, parameter: Parameter | None) -> Slot:
        pairs = zip(self.parameters or (), self.slots, strict=False)
        return next((slot for each, slot in pairs if each is parameter), Slot())


def contract_of(graph: Graph, symbol: Symbol, tokens: Tokens | None = None) -> Contract:
    """`tokens` are the header's, where the source is at hand to tell where its comments end."""
    definition, language = symbol.definition, symbol.file.language
    rules, parameters = language.rules, definition.parameters or ()
    tokens = list(tokens or language.lexicon.tokens(definition.signature))
    header = read_header([t for t in tokens if not t.isspace()], definition, rules.order)
    written = parameter_types(header.parameters, parameters, rules.order)
    slots = []
    for at, each in enumerate(parameters):
        # Where the header does not show a type, its facts at least show whether it changed.
        text = " ".join(written[at]) if written else _spelled(graph, symbol, each)
        keys = object_keys(header.parameters[at], typed=bool(text)) if written else ()
        slots.append(Slot(text, _portable(graph.evaluate(symbol, each.type)), keys))
    result, is_async = _result(graph, symbol, list(header.result), rules)
    is_setter = bool(parameters) and definition.kind == "property"
    is_variable = definition.kind in ("field", "variable") or "var" in header.words
    return Contract(
        definition.kind,
        definition.parameters,
        tuple(slots),
        result,
        is_async or not header.words.isdisjoint(("async", "suspend")),
        definition.static,
        definition.required,
        is_setter or (is_variable and header.words.isdisjoint(_FIXED)),
        header.words,
        tuple(header.rest),
    )


def contract_of_value(graph: Graph, value: Value) -> Contract | None:
    """Of a function type, or of the method of an interface."""
    if isinstance(value, Entity) and value.symbol.definition.kind in CALLABLES:
        return contract_of(graph, value.symbol)
    if isinstance(value, Object) and value.type.definition.structural:  # a callback's protocol
        calls = value.type.children.get("__call__", [])
        if len(calls) == 1:
            return replace(contract_of(graph, calls[0]), kind="function")
    if isinstance(value, Object) and value.type.definition.type is not None:  # as Go names one
        value = next(iter(graph.resolver.calls.declared(Entity(value.type))), value)
    if not isinstance(value, Function):
        return None
    parameters = tuple(Parameter(str(at)) for at, _ in enumerate(value.parameters))
    slots = tuple(Slot(UNWRITTEN, _portable(each)) for each in value.parameters)
    result = Slot(UNWRITTEN if value.returns else INFERRED, _portable(value.returns))
    return Contract("function", parameters, slots, result)


def standard_contracts(graph: Graph, type_: Symbol, name: str) -> list[Contract]:
    """Of a method that a type inherits from the standard library."""
    bases = (each for each in graph.resolver.members.lineage(type_) if isinstance(each, Foreign))
    methods = (type_.file.language.rules.standard_method(each.name, name) for each in bases)
    return [
        Contract(
            "method",
            each.parameters,
            result=Slot(INFERRED),
            is_async=each.is_async,
            required=each.required,
            words=frozenset(["async"] * each.is_async),
        )
        for each in filter(None, methods)
    ][:1]


def tuple_length(definition: Definition) -> int:
    """How many values a function with no declared result always returns. 0 unless several."""
    returned = definition.type
    options = returned.options if isinstance(returned, Either) else (returned,)
    lengths = {
        len(e.arguments) if isinstance(e, Builtin) and e.name == "tuple" else 0 for e in options
    }
    return lengths.pop() if len(lengths) == 1 and definition.kind in CALLABLES else 0


def family(rules: TypeRules, value: Value) -> str:
    """Of a built-in value, or else nothing."""
    if isinstance(value, String):
        return TEXT if rules.families else ""
    if not isinstance(value, Foreign) or value.receiver is not None:
        return ""
    if value.name == VOID:
        return VOID
    known = rules.families.get(value.name.rpartition(".")[2], "")
    return known or (RECORD if record_fields(value.name) is not None else "")


def is_function(value: Value) -> TypeGuard[Entity]:
    """Or a class, which is no built-in value either."""
    definition = value.symbol.definition if isinstance(value, Entity) else None
    is_callable = definition and (definition.kind in CALLABLES or definition.kind == "class")
    return bool(definition and is_callable and not definition.decorators)


def _result(
    graph: Graph, symbol: Symbol, written: list[str], rules: TypeRules
) -> tuple[Slot, bool]:
    definition = symbol.definition
    if definition.kind in TYPES or definition.kind == "constructor":
        return Slot(), False
    values = graph.evaluate(symbol, definition.type)
    is_async = definition.kind in CALLABLES and bool(values and rules.unawaited)
    if is_async := is_async and all(family(rules, each) == PROMISE for each in values):
        values = union(symbol.file.language.awaited(graph.resolver, each) for each in values)
        written = written[2:-1] if written[1:2] == ["<"] else written
    is_void = written in (["None"], ["void"], ["(", ")"]) or (
        not written and rules.pointers and definition.kind in CALLABLES
    )
    if is_void:
        return Slot(VOID, (Type(VOID),)), is_async
    length = tuple_length(definition) if rules.exact_tuples else 0
    text = " ".join(written) or (f"{length} values" if length else INFERRED)
    return Slot(text, _portable(values)), is_async


def _spelled(graph: Graph, holder: Symbol, parameter: Parameter) -> str:
    """The type of a parameter that no header shows, such as a dataclass's field."""
    fields = (e for e in holder.children.get(parameter.name, ()) if e.definition.kind == "field")
    field = next(fields, None) if holder.definition.kind in TYPES else None
    if field and (written := contract_of(graph, field).result.written) not in (INFERRED, VOID):
        return written
    return " ".join(re.findall(r"'([^']*)'", repr(parameter.type)))


def _options(tokens: Sequence[str]) -> list[str]:
    tokens = list(tokens)
    if len(tokens) == 1 and tokens[0].startswith('"') and not tokens[0][1:2].islower():
        tokens = re.findall(r"\w+|[^\s\"]", tokens[0])  # a type in quotes
    while tokens[1:2] == ["."] and tokens[0] in ("t", "typing"):
        tokens = tokens[2:]
    if len(parts := split(tokens, "|")) > 1:
        return [option for each in parts if each for option in _options(each)]
    if tokens[:2] in (["Optional", "["], ["Union", "["], ["Literal", "["]):
        inner = [option for each in split(tokens[2:-1], ",") for option in _options(each)]
        return inner + ["None"] * (tokens[0] == "Optional")
    if tokens[:1] == ["("] and tokens[-1:] == [")"] and len(split(tokens[1:-1], ",")) == 1:
        return _options(tokens[1:-1])
    if tokens[-1:] == ["?"]:
        return [*_options(tokens[:-1]), "None"]
    text = " ".join(tokens)
    return ["None" if text in _NULLS else text]


def _portable(values: Values, depth: int = 0) -> tuple[Type, ...]:
    def of(value: Value) -> Type:
        if isinstance(value, Function | String):
            return Type(_FUNCTION if isinstance(value, Function) else "string")
        if is_function(value) and value.symbol.file.language.rules.dynamic:
            return Type(_FUNCTION)
        if not isinstance(value, Object | Foreign) or depth > _MAX_DEPTH:
            return Type()
        arguments = tuple(_portable(each, depth + 1) for each in value.arguments)
        if isinstance(value, Object):
            return Type(value.type.qualified, value.type.path, arguments)
        return Type(value.name, arguments=arguments)

    return tuple(dict.fromkeys(map(of, values)))


def _restored(graph: Graph, types: tuple[Type, ...]) -> Values:
    def of(type_: Type) -> Values:
        arguments = tuple(_restored(graph, each) for each in type_.arguments)
        if type_.name == _FUNCTION:
            return (Function(UNKNOWN),)
        if not type_.path or not type_.name:
            return (Foreign(type_.name, arguments),) if type_.name else UNKNOWN
        named = (e for e in graph.definitions(type_.name, type_.path) if e.qualified == type_.name)
        return (
            tuple(Object(e, arguments) for e in named if e.definition.kind in TYPES)[:1] or UNKNOWN
        )

    return union(map(of, types)) or UNKNOWN
