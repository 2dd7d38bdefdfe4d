"""Reads functions: their parameters, their bodies and what they return."""

from msgspec.structs import replace
from tree_sitter import Node

from lain_server.languages import syntax
from lain_server.languages.expressions import (
    NULL,
    Await,
    Builtin,
    Call,
    Each,
    Expr,
    Lambda,
    Special,
    Text,
    This,
    either,
)
from lain_server.languages.facts import RETURNED, Kind, Parameter
from lain_server.languages.syntax import parts, text
from lain_server.languages.typescript.annotations import type_parameters
from lain_server.languages.typescript.blocks import read_statements
from lain_server.languages.typescript.forms import promise
from lain_server.languages.typescript.jsdoc import Documentation, documentation
from lain_server.languages.typescript.patterns import bind_locals
from lain_server.languages.typescript.reader import TYPE_PREFIX, Body, Reader
from lain_server.languages.walking import Handlers

_PROPERTY_MARKS = ("accessibility_modifier", "readonly", "override_modifier")


def read_definition(reader: Reader, node: Node, index: int, this: Expr = None) -> None:
    """Fills in a definition from the function `node`."""
    expected = reader.expected(node)
    with reader.builder.inside(index) as definition:
        definition.type_parameters = type_parameters(reader, node)
        reader.builder.variables["this"] = this
        definition.parameters, definition.type = _read(reader, node, expected)
    previous = reader.definitions[index - 1]
    is_overloaded = (previous.qualified, previous.kind) == (definition.qualified, definition.kind)
    is_implementation = reader.typed and _body(node) and definition.kind != "property"
    if is_overloaded and is_implementation and previous.static == definition.static:
        # Callers see only the overloads, never the implementation's own header.
        definition.parameters, definition.type = previous.parameters, previous.type


def anonymous(reader: Reader, node: Node, this: Expr = None) -> Expr:
    """A function that is no definition, or a function type."""
    builder, expected = reader.builder, reader.expected(node)
    with builder.block():
        for each in parts(node.child_by_field_name("type_parameters")):
            builder.variables[TYPE_PREFIX + text(each.child_by_field_name("name"))] = None
        for name, bound in type_parameters(reader, node):
            builder.bind(TYPE_PREFIX + name, bound)
        if node.type != "arrow_function" and _body(node):
            builder.variables["this"] = this
            if node.type != "method_definition" and (own := node.child_by_field_name("name")):
                builder.variables[text(own)] = None
        parameters, returns = _read(reader, node, expected)
    return builder.shared(Lambda(returns, tuple([each.type for each in parameters])))


def declaration(reader: Reader, node: Node) -> Expr:
    if name := node.child_by_field_name("name"):
        is_class = text(name) in reader.constructor_functions and reader.at_top
        kind: Kind = "class" if is_class else "function"
        index = reader.declare(name, kind, node, _body(node))
        read_definition(reader, node, index, This() if is_class else None)
    return None


def _body(node: Node) -> Node | None:
    return node.child_by_field_name("body")


def _read(reader: Reader, node: Node, expected: Expr) -> tuple[tuple[Parameter, ...], Expr]:
    """Walks a function in the block that is open. Gives its parameters and its result."""
    documented, body = documentation(reader, node), _body(node)
    with reader.function() as state:
        parameters = _parameters(reader, node, expected, documented)
        annotation = node.child_by_field_name("return_type") or node.child_by_field_name("type")
        declared = reader.value(annotation) or documented.returns
        state.expected = declared or (expected and Call(expected))
        if body and body.type == "statement_block":
            read_statements(reader, body)
        elif body:
            is_awaited = state.expected and syntax.child(node, "async")
            _give_back(reader, body, Await(state.expected) if is_awaited else state.expected)
    is_open = state.reads_arguments and not reader.typed
    if is_open and not any(each.kind == "variadic" for each in parameters):
        parameters.append(Parameter("arguments", "variadic", optional=True))
    return tuple(parameters), declared or (_result(reader, node, state) if body else None)


def _result(reader: Reader, node: Node, state: Body) -> Expr:
    if state.yielded:
        return Builtin("Generator", (reader.any_of(state.yielded),))
    result = reader.any_of(state.returned) if state.returned else NULL
    return promise(Await(result)) if syntax.child(node, "async") else result


def _parameters(
    reader: Reader, function: Node, expected: Expr, documented: Documentation
) -> list[Parameter]:
    single = function.child_by_field_name("parameter")
    found: list[Parameter] = []
    for node in [single] if single else parts(function.child_by_field_name("parameters")):
        if node.type == "identifier" and not documented.parameters:  # Nothing but a name.
            passed = expected and Special("parameter", (expected, Text(str(len(found)))))
            bind_locals(reader, node, passed)
            found.append(Parameter(text(node)))
            continue
        field = node.child_by_field_name
        for decorator in node.children_by_field_name("decorator"):
            reader.value(decorator)
        pattern = field("pattern") or field("left") or node
        name = text(pattern)
        declared = reader.value(field("type")) or documented.parameters.get(name.lstrip("."))
        if pattern.type == "this":
            reader.builder.bind("this", declared)
            continue
        default = field("value") or field("right")
        given = reader.expecting(default, declared) if default else NULL
        is_rest = pattern.type == "rest_pattern"
        passed = expected and Special("parameter", (expected, Text(str(len(found)))))
        value = declared or (None if is_rest else either(passed, given))
        bind_locals(reader, pattern, value, annotated=declared is not None)
        optional = bool(default) or node.type == "optional_parameter" or name in documented.optional
        parameter = Parameter(_label(pattern), optional=optional or is_rest, type=declared)
        if is_rest:
            parameter = replace(parameter, kind="variadic", type=declared and Each(declared))
        found.append(parameter)
        if syntax.child(node, *_PROPERTY_MARKS) and reader.builder.current.kind == "constructor":
            owner = reader.builder.current.owner
            index = reader.define(pattern, "field", node, default, owner=owner)
            reader.definitions[index].type = declared or reader.builder.shared(given)
    return found


def _label(pattern: Node) -> str:
    """A destructured parameter has no name, and what it takes apart is not the caller's concern."""
    shapes = {"object_pattern": "{}", "array_pattern": "[]"}
    return shapes.get(pattern.type) or text(pattern).lstrip(".")


def _return(reader: Reader, node: Node) -> Expr:
    expected = reader.body.expected and Await(reader.body.expected)
    for each in parts(node):
        _give_back(reader, each, expected)
    return None


def _give_back(reader: Reader, node: Node, expected: Expr) -> None:
    value = reader.expecting(node, expected)
    reader.body.returned.append(reader.builder.demand(RETURNED, value, node, reader.body.expected))


def _yield(reader: Reader, node: Node) -> Expr:
    value = reader.last(node)
    reader.body.yielded.append(Each(value) if syntax.child(node, "*") else value)
    return None


_ANONYMOUS = (
    "arrow_function function_expression generator_function method_definition function_type"
    " constructor_type method_signature call_signature construct_signature"
)
HANDLERS: Handlers = {
    **dict.fromkeys(_ANONYMOUS.split(), anonymous),
    "function_declaration": declaration,
    "generator_function_declaration": declaration,
    "function_signature": declaration,
    "return_statement": _return,
    "yield_expression": _yield,
}
