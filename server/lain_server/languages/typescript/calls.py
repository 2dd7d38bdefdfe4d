"""Reads calls, `new` and JSX elements."""

from tree_sitter import Node

from lain_server.languages.expressions import (
    Arguments,
    Attr,
    Await,
    Call,
    Expr,
    Instance,
    Lambda,
    Special,
    Super,
    either,
)
from lain_server.languages.facts import DROPPED, FILE
from lain_server.languages.syntax import child, parts, text
from lain_server.languages.typescript import assignments, imports
from lain_server.languages.typescript.annotations import type_arguments
from lain_server.languages.typescript.forms import BOOLEAN, WHOLE_EXPORT, promise, record
from lain_server.languages.typescript.reader import FUNCTIONS, Reader, literal, takes_context
from lain_server.languages.walking import Handlers

_NAME_A_MODULE = frozenset(
    [
        Attr("require", "resolve"),
        *(Attr("jest", name) for name in ("mock", "doMock", "requireActual")),
        *(Attr("vi", name) for name in ("mock", "doMock", "importActual")),
    ]
)
_SPIES = frozenset([Attr("jest", "spyOn"), Attr("vi", "spyOn"), Attr("sinon", "stub")])
_HOLD_THEIR_ARGUMENT = (
    "useState",
    "useRef",
    "createContext",
    "ref",
    "reactive",
    "writable",
    "signal",
)
"""In `useState<User>({…})`, the type argument is that of the first argument."""
_MAX_TYPED_ARGUMENTS = 10
_INHERIT = ("inherits", "util.inherits", "Object.setPrototypeOf")


def _call(reader: Reader, node: Node) -> Expr:
    field = node.child_by_field_name
    function, listed = field("function") or field("constructor"), field("arguments")
    # The grammar takes `await f<T>()` for a call of `await f`.
    awaited = function is not None and function.type == "await_expression"
    if (function := next(iter(parts(function)), None) if awaited else function) is None:
        return None
    given = parts(listed)
    form = function.type
    if form == "import":
        return promise(_dynamic_import(reader, node, given))
    if form == "parenthesized_expression" and child(function, *FUNCTIONS):
        return _immediate_call(reader, function, given)
    callee: Expr
    place: Node | None
    if form == "super":
        callee, place, name = Attr(Super(), "constructor"), function, "constructor"
    elif given and form == "identifier" and function.text == b"require":
        return imports.load(reader, given[0], WHOLE_EXPORT)
    elif reader.at_top and len(given) > 1 and _define_by_call(reader, text(function), given):
        return None
    else:
        callee, place = reader.locate(function)
        name = text(place)
    if given and (callee in _NAME_A_MODULE or _is_module_url(callee, given)):
        imports.load(reader, given[0])
    is_tagged = listed is not None and listed.type == "template_string"
    types = type_arguments(reader, node)
    holds = types[0] if types and name in _HOLD_THEIR_ARGUMENT else None
    arguments = _arguments(reader, callee, given, holds)
    if len(arguments.positional) > 1 and callee in _SPIES and (spied := literal(given[1])):
        reader.builder.refer(Attr(arguments.positional[0], spied), given[1], "patch")
    if place:
        reader.builder.refer(callee, place, "call", None if is_tagged else arguments, name=name)
        callee = callee.operands[0] if type(callee) is Special else callee
    if types:
        call = Special("applied", (Call(callee, arguments), *types))
        made = call if field("function") else Instance(callee, types)
        result = reader.builder.result(made, arguments)
    else:
        result = callee and reader.builder.call(callee, arguments)
    return reader.builder.demand(DROPPED, Await(result), node) if awaited else result


def _immediate_call(reader: Reader, function: Node, given: list[Node]) -> Expr:
    """A function that is called where it is written receives exactly these arguments."""
    arguments = _arguments(reader, None, given)
    return Call(reader.expecting(function, Lambda(None, arguments.positional)))


def _arguments(reader: Reader, callee: Expr, given: list[Node], first: Expr = None) -> Arguments:
    positional: list[Expr] = []
    spread = False
    for each in given:
        spread = spread or each.type == "spread_element"
        expected = None
        if first and not positional and each.type in ("object", "array"):
            expected = first
        elif (
            callee and not spread and len(positional) < _MAX_TYPED_ARGUMENTS and takes_context(each)
        ):
            expected = Special("argument", (Call(callee, Arguments(tuple(positional))),))
        value = reader.expecting(each, expected)
        if not spread:
            positional.append(value)
    return Arguments(tuple(positional), spread=spread)


def _dynamic_import(reader: Reader, node: Node, given: list[Node]) -> Expr:
    source = next(iter(given), None)
    module = imports.load(reader, source)
    if module and source and node.parent and node.parent.type == "arrow_function":
        # A loader such as `lazy(() => import("./Page"))` takes the default export.
        reader.builder.refer(Attr(module, "default"), source)
    return module


def _is_module_url(callee: Expr, given: list[Node]) -> bool:
    return callee == "URL" and text(given[-1]) == "import.meta.url"


def _define_by_call(reader: Reader, function: str, given: list[Node]) -> bool:
    """Reads the calls by which older code exports and inherits."""
    first = text(given[0])
    if function in _INHERIT:
        index = reader.named_definitions.get((FILE, first.removesuffix(".prototype")))
        if index is not None:
            with reader.builder.inside(index) as definition:
                base = given[1].child(0) if text(given[1]).endswith(".prototype") else given[1]
                definition.bases += (reader.named(base or given[1], "base"),)
        return index is not None
    if function.endswith("__exportStar"):
        assignments.export_all(reader, given[0])
    elif first not in ("exports", WHOLE_EXPORT):
        return False
    elif function == "Object.assign":
        for each in given[1:]:
            export = assignments.export_entries if each.type == "object" else assignments.export_all
            export(reader, each)
    elif function == "Object.defineProperty" and (name := literal(given[1])):
        descriptor = reader.value(given[-1])
        described = either(Call(Attr(descriptor, "get")), Attr(descriptor, "value"))
        reader.builder.export(name, Special("definition", (described,)), given[1])
    else:
        return False
    return True


def _element(reader: Reader, node: Node) -> Expr:
    name = node.child_by_field_name("name")
    is_component = name and (name.type == "member_expression" or not text(name)[:1].islower())
    component, place = reader.locate(name) if name and is_component else (None, None)
    callee = component.operands[0] if isinstance(component, Special) and place else component
    wanted: Expr = callee and Special("argument", (Call(callee, Arguments(props=True)),))
    wanted = reader.builder.shared(wanted)
    type_arguments(reader, node)
    keys: list[tuple[Node, Expr]] = []
    spread: list[Expr] = []
    for attribute in node.children_by_field_name("attribute"):
        key, *values = parts(attribute) or [attribute]
        if attribute.type != "jsx_attribute":
            spread.append(reader.last(key))
            continue
        value: Expr = None if values else BOOLEAN
        for each in values:
            for inner in parts(each) if each.type == "jsx_expression" else [each]:
                value = reader.expecting(inner, wanted and Attr(wanted, text(key)))
        keys.append((key, value))
    if name and wanted:
        implied = ("children",) if node.type == "jsx_opening_element" else ()
        reader.built(name, wanted, keys, spread, *implied)
        fields = {text(key): value for key, value in keys} | dict.fromkeys(implied)
        given = Arguments((record(fields, is_open=bool(spread)),), props=True)
        if place:
            reader.builder.refer(component, place, "call", given, name=text(place))
    return None


def _shown(reader: Reader, node: Node) -> Expr:
    return reader.builder.demand("format", reader.last(node), node)


HANDLERS: Handlers = {
    "call_expression": _call,
    "new_expression": _call,
    "jsx_expression": _shown,
    "jsx_opening_element": _element,
    "jsx_self_closing_element": _element,
}
