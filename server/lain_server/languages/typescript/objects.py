"""Reads object literals, and makes definitions of values that have a lasting name."""

from tree_sitter import Node

from lain_server.languages.expressions import (
    NULL,
    Attr,
    Call,
    Declared,
    Expr,
    Instance,
    Lambda,
    This,
    either,
    last_name,
)
from lain_server.languages.facts import GIVEN, TYPES, Kind, Parameter
from lain_server.languages.syntax import parts, text
from lain_server.languages.typescript.classes import method_kind, read_class
from lain_server.languages.typescript.forms import COMPONENT_TYPES, record
from lain_server.languages.typescript.functions import anonymous, read_definition
from lain_server.languages.typescript.reader import FUNCTIONS, Reader, key_name, takes_context
from lain_server.languages.walking import Handlers

_MAX_MEMBERS = 200
"""A larger literal is data."""
_MAX_NESTING = 3
_CALLABLE = FUNCTIONS | {"method_definition"}
_WRAPPERS = ("parenthesized_expression", "satisfies_expression", "as_expression")


def define_value(
    reader: Reader,
    name: Node | str,
    whole: Node,
    value: Node | None,
    *,
    declared: Expr = None,
    owner: int | None = None,
    receiver: Expr = None,
) -> int:
    """Define `name` as the function, the class or the variable that `value` makes it."""
    holder = reader.definitions[reader.builder.scope if owner is None else owner]
    is_member = receiver is not None or holder.kind in TYPES

    def define(kind: Kind, body: Node | None) -> int:
        return reader.define(name, kind, whole, body, owner=owner, receiver=receiver)

    if value and value.type in _CALLABLE:
        kind = method_kind(value) if is_member else "function"
        if not is_member and text_of(name) in reader.constructor_functions:
            kind = "class"
        index = define(kind, value.child_by_field_name("body"))
        props = _props_of(declared)
        reader.expect(value, Lambda(None, (props,)) if props else declared)
        has_this = kind != "function" and value.type != "arrow_function"
        read_definition(reader, value, index, This() if has_this else None)
        if props and not (reader.definitions[index].parameters or [Parameter("")])[0].type:
            reader.definitions[index].parameters = (Parameter("{}", type=props),)
        if declared and not value.child_by_field_name("return_type"):
            reader.definitions[index].type = Call(declared)
    elif value and value.type == "class":
        index = define("class", value.child_by_field_name("body"))
        read_class(reader, value, index)
    else:
        index = define("field" if is_member else "variable", value)
        with reader.builder.inside(index) as definition:
            given = _held(reader, value, declared) if value else NULL
            definition.type = declared or given
            if declared and value and not _object_within(value):
                reader.builder.demand(GIVEN, given, value, declared)
        if not declared:
            reader.inferred.add(index)
    return index


def _props_of(declared: Expr) -> Expr:
    if isinstance(declared, Instance) and last_name(declared) in COMPONENT_TYPES:
        return next(iter(declared.arguments), None)
    return None


def text_of(name: Node | str) -> str:
    return name if isinstance(name, str) else text(name)


def member_holder(reader: Reader, index: int, node: Node) -> int:
    """The nameless type that holds the members of a variable or a function."""
    definition = reader.definitions[index]
    if definition.kind in TYPES:
        return index
    holder = reader.named_definitions.get((index, ""))
    if holder is None:
        holder = reader.define("", "class", node, node, owner=index)
        if definition.kind == "variable":
            definition.type = either(definition.type, Instance(Declared(holder)))
    return holder


def define_members(reader: Reader, literal: Node, owner: int, expected: Expr = None) -> None:
    holder = reader.definitions[owner]
    keys: list[tuple[Node, Expr]] = []
    spread: list[Expr] = []
    for each in parts(literal):
        key, value = entry(each)
        if each.type == "spread_element":
            spread.append(reader.builder.shared(reader.last(each)))
            holder.bases += (spread[-1],)
        elif key is None or key.type == "computed_property_name":
            reader.value(key)
            reader.value(value)
            spread.append(None)
        else:
            name = key_name(key)
            wanted = expected and Attr(expected, name)
            is_function = value and value.type in _CALLABLE
            declared = wanted if is_function else None
            if value and wanted and not is_function and takes_context(value):
                reader.expect(value, wanted)
            index = define_value(reader, name, each, value, declared=declared, owner=owner)
            keys.append((key, Declared(index)))
    reader.built(literal, expected, keys, spread)


def entry(node: Node) -> tuple[Node | None, Node | None]:
    """The key and the value of a part of an object literal."""
    if node.type == "pair":
        return node.child_by_field_name("key"), node.child_by_field_name("value")
    if node.type == "shorthand_property_identifier":
        return node, node
    return node.child_by_field_name("name"), node


def _held(reader: Reader, value: Node, declared: Expr) -> Expr:
    literal = _object_within(value)
    is_shallow = reader.builder.current.qualified.count(".") < _MAX_NESTING
    if not literal or literal.named_child_count > _MAX_MEMBERS or not is_shallow:
        return reader.expecting(value, declared)
    asserted = [reader.value(each) for each in parts(value)[1:]] if value.type in _WRAPPERS else []
    shape = declared or next(iter(asserted), None)
    holder = reader.define("", "class", literal, literal)
    reader.definitions[holder].bases = (shape,) if shape else ()
    if value.type == "as_expression":
        reader.asserted.add(literal.id)
    define_members(reader, literal, holder, reader.builder.shared(shape or reader.expected(value)))
    return Instance(Declared(holder))


def _object_within(node: Node) -> Node | None:
    """The literal in `{...}`, `{...} as T` or `Object.freeze({...})`."""
    inner = parts(node)[:1] if node.type in _WRAPPERS else [node]
    if node.type == "call_expression" and text(node.child(0)) == "Object.freeze":
        inner = parts(node.child_by_field_name("arguments"))
    return inner[0] if inner and inner[0].type == "object" else None


def _literal(reader: Reader, node: Node) -> Expr:
    expected = reader.expected(node)
    fields: dict[str, Expr] = {}
    keys: list[tuple[Node, Expr]] = []
    spread: list[Expr] = []
    for each in parts(node):
        if each.type == "spread_element":
            spread.append(reader.last(each))
            continue
        key, value = entry(each)
        name = key_name(key)
        if key and key.type == "computed_property_name":
            reader.value(key)
        wanted = expected and Attr(expected, name)
        if each.type == "method_definition":
            reader.expect(each, wanted)
            method = anonymous(reader, each, expected)
            fields[name] = Call(method) if method_kind(each) == "property" else method
        else:
            fields[name] = reader.expecting(value, wanted)
        if key and key.type != "computed_property_name":
            keys.append((key, fields[name]))
    reader.built(node, expected, keys, spread + [None] * (len(keys) < len(fields)))
    return reader.any_of([record(fields, is_open=bool(spread)), *spread])


HANDLERS: Handlers = {"object": _literal}
