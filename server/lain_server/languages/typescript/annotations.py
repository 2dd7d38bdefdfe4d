"""Reads types. Each is given as a value of that type."""

from tree_sitter import Node

from lain_server.languages import syntax
from lain_server.languages.expressions import (
    NULL,
    Attr,
    Await,
    Builtin,
    Call,
    Each,
    Expr,
    Instance,
    Item,
    Local,
    Special,
    Text,
    This,
    either,
)
from lain_server.languages.facts import UseKind
from lain_server.languages.syntax import parts, text
from lain_server.languages.typescript.forms import GUARD, STRING, array, record
from lain_server.languages.typescript.reader import TYPE_PREFIX, Reader, key_name, literal
from lain_server.languages.walking import Handlers

_SAME_MEMBERS = frozenset(
    ["Required", "Readonly", "NonNullable", "Omit", "Exclude", "Extract", "PropsWithChildren"]
)
_NOTHING = frozenset(["void", "never", "undefined", "null"])
_ANYTHING = frozenset(["any", "unknown", "object"])


def applied(type_: Expr, arguments: tuple[Expr, ...]) -> Expr:
    """A value of a type with these arguments, seen through the standard utility types."""
    if not arguments or not isinstance(type_, str):
        return Instance(type_, arguments)
    first = arguments[0]
    if type_ in ("Partial", "Pick"):
        return Special("partial", (first,))
    if type_ in _SAME_MEMBERS:
        return first
    utilities: dict[str, Expr] = {
        "Awaited": Await(first),
        "ReturnType": Call(first),
        "InstanceType": Instance(first),
        "ReadonlyArray": array(first),
    }
    return utilities.get(type_, Instance(type_, arguments))


def reference(reader: Reader, node: Node, kind: UseKind = "type") -> Expr:
    """A type that may be given by name. The name is recorded as `kind`."""
    if node.type not in ("generic_type", "type_identifier", "nested_type_identifier"):
        return reader.value(node)
    arguments = type_arguments(reader, node)
    name = node.child_by_field_name("name") if node.type == "generic_type" else node
    if name is None:
        return None
    if member := name.child_by_field_name("name"):
        return Instance(
            reader.builder.member(reader.field(name, "module"), member, kind), arguments
        )
    local = reader.builder.variables.get(TYPE_PREFIX + text(name), text(name))
    if isinstance(local, str):
        return applied(reader.builder.refer(local, name, kind), arguments)
    if isinstance(local, Local):
        reader.builder.refer(Special("definition", (local,)), name, kind, name=text(name))
    return local and Instance(local, arguments)


def type_arguments(reader: Reader, node: Node) -> tuple[Expr, ...]:
    listed = node.child_by_field_name("type_arguments")
    return tuple(map(reader.value, parts(listed))) if listed else ()


def type_parameters(reader: Reader, node: Node) -> tuple[tuple[str, Expr], ...]:
    """Each with its constraint, or else its default."""
    found = []
    for each in parts(node.child_by_field_name("type_parameters")):
        constraint, default = reader.field(each, "constraint"), reader.field(each, "value")
        found.append((text(each.child_by_field_name("name")), constraint or default))
    return tuple(found)


def operands(node: Node) -> list[Node]:
    """The members of a union or an intersection, which nest to the left."""
    found, kind = [], node.type
    while node.type == kind and (inner := parts(node)):
        found += inner[1:]
        node = inner[0]
    return [node, *reversed(found)] if node.type != kind else found


def _union(reader: Reader, node: Node) -> Expr:
    options = [reader.value(each) for each in operands(node)]
    return either(*(STRING if isinstance(each, Text) else each for each in options))


def _predefined(reader: Reader, node: Node) -> Expr:
    name = text(node)
    return None if name in _ANYTHING else NULL if name in _NOTHING else Builtin(name)


def _tuple(reader: Reader, node: Node) -> Expr:
    elements = (each.child_by_field_name("type") or each for each in parts(node))
    return Builtin("tuple", tuple(map(reader.value, elements)))


def _lookup(reader: Reader, node: Node) -> Expr:
    whole, key, *_ = [*parts(node), None, None]
    base = reader.value(whole)
    if key and (name := literal(syntax.child(key, "string"))):
        return reader.builder.refer(Attr(base, name), key, "type")
    reader.value(key)
    return base and Item(base, int(text(key)) if text(key).isdecimal() else None)


def _conditional(reader: Reader, node: Node) -> Expr:
    with reader.builder.block():
        reader.field(node, "left")
        reader.field(node, "right")
        return either(reader.field(node, "consequence"), reader.field(node, "alternative"))


def _introduced(reader: Reader, node: Node) -> Expr:
    """`infer T` and `[K in ...]`."""
    reader.builder.variables[TYPE_PREFIX + text(syntax.child(node, "type_identifier"))] = None
    for each in parts(node)[1:]:
        reader.value(each)
    return None


def _object(reader: Reader, node: Node) -> Expr:
    fields: dict[str, Expr] = {}
    others: list[Expr] = []
    with reader.builder.block():
        for each in parts(node):
            name = each.child_by_field_name("name")
            if name and name.type == "computed_property_name":
                reader.value(name)
            if each.type == "property_signature":
                fields[key_name(name)] = reader.field(each, "type")
            elif each.type == "method_signature":
                # Any class with such a method may stand here.
                fields[key_name(name)] = either(reader.value(each), None)
            else:
                others.append(reader.value(each))
    return reader.builder.shared(either(*others, *([record(fields)] if fields else [])) or None)


def _index_signature(reader: Reader, node: Node) -> Expr:
    reader.value(node.child_by_field_name("index_type") or syntax.child(node, "mapped_type_clause"))
    return Builtin("Record", (STRING, reader.field(node, "type")))


def _query(reader: Reader, node: Node) -> Expr:
    value = reader.last(node)
    return Await(value) if syntax.child(node, "call_expression") else value  # `typeof import("m")`


def _keys(reader: Reader, node: Node) -> Expr:
    reader.last(node)
    return STRING


_TRANSPARENT = (
    "type_annotation opting_type_annotation adding_type_annotation omitting_type_annotation"
    " type_predicate_annotation asserts_annotation parenthesized_type readonly_type optional_type"
    " constraint default_type literal_type"
)
HANDLERS: Handlers = {
    **dict.fromkeys(_TRANSPARENT.split(), Reader.last),
    "type_identifier": reference,
    "nested_type_identifier": reference,
    "generic_type": reference,
    "predefined_type": _predefined,
    "this_type": lambda reader, node: This(),
    "union_type": _union,
    "intersection_type": _union,
    "array_type": lambda reader, node: array(reader.last(node)),
    "rest_type": lambda reader, node: Each(reader.last(node)),
    "type_query": _query,
    "tuple_type": _tuple,
    "lookup_type": _lookup,
    "conditional_type": _conditional,
    "infer_type": _introduced,
    "mapped_type_clause": _introduced,
    "object_type": _object,
    "index_signature": _index_signature,
    "index_type_query": _keys,
    "template_literal_type": _keys,
    "type_predicate": lambda reader, node: Builtin(GUARD, (reader.field(node, "type"),)),
    "asserts": lambda reader, node: reader.value(syntax.child(node, "type_predicate")),
}
