"""Reads names, literals and the small expressions that only pass a value on."""

from tree_sitter import Node

from lain_server.languages.expressions import (
    NULL,
    Attr,
    Await,
    Builtin,
    Each,
    Expr,
    Instance,
    Item,
    Super,
    Text,
)
from lain_server.languages.facts import DROPPED, NARROWED, TESTED
from lain_server.languages.syntax import child, parts, text
from lain_server.languages.typescript.annotations import type_arguments
from lain_server.languages.typescript.forms import BOOLEAN, NUMBER, STRING, array
from lain_server.languages.typescript.reader import Reader, literal
from lain_server.languages.walking import Handlers, always

_MAX_TEXT = 200
_MAX_TUPLE = 4
_DIGITS = frozenset("0123456789")
_UNARY_RESULTS: dict[str, Expr] = {"void": NULL, "typeof": STRING, "!": BOOLEAN, "delete": BOOLEAN}


def _member(reader: Reader, node: Node) -> Expr:
    base, name = node.child_by_field_name("object"), node.child_by_field_name("property")
    if text(name) == "prototype":
        return Instance(reader.value(base))
    if name and base and base.type == "call_expression" and child(base, "import"):
        # Outside a call, `import("m").T` is a type.
        return Instance(reader.builder.member(Await(reader.value(base)), name, "type"))
    return reader.named(node)


def _string(reader: Reader, node: Node) -> Expr:
    if node.end_byte - node.start_byte <= _MAX_TEXT and (written := literal(node)) is not None:
        return Text(written)
    for each in node.named_children:
        if each.type == "template_substitution":
            reader.builder.demand("format", reader.last(each), each)
    return STRING


def _subscript(reader: Reader, node: Node) -> Expr:
    base, key = reader.field(node, "object"), node.child_by_field_name("index")
    if key and (name := literal(key)):
        return reader.builder.refer(Attr(base, name), key)
    reader.value(key)
    position = text(key) if key and key.type == "number" else ""
    item = base and Item(base, int(position) if position in _DIGITS else None)
    return reader.builder.demand(DROPPED, item, node)


def _array(reader: Reader, node: Node) -> Expr:
    expected, elements = reader.expected(node), parts(node)
    values = [reader.expecting(each, expected and Each(expected)) for each in elements]
    if 1 < len(values) <= _MAX_TUPLE and all(each.type != "spread_element" for each in elements):
        return reader.builder.shared(Builtin("tuple", tuple(values)))
    return array(reader.any_of(values) if values else None)


def _cast(reader: Reader, node: Node) -> Expr:
    """`value as T`, `value satisfies T` and `<T>value`."""
    inner: list[Node | None] = [*parts(node), None, None]
    value, type_ = inner[:2]
    if node.type == "type_assertion":
        value, type_ = type_, next(iter(parts(value)), None)
    asserted = reader.value(type_)
    if value and node.type != "satisfies_expression":
        reader.asserted.update(each.id for each in (value, *value.named_children))
    given = reader.expecting(value, asserted)
    return (
        given
        if node.type == "satisfies_expression" or text(type_) == "const"
        else asserted or given
    )


def _parenthesized(reader: Reader, node: Node) -> Expr:
    expected, found = reader.expected(node), None
    for each in parts(node):
        found = reader.expecting(each, expected)
    return found


def _instantiation(reader: Reader, node: Node) -> Expr:
    type_arguments(reader, node)
    return reader.value(node.child(0))


def _operation(reader: Reader, node: Node) -> Expr:
    operand, operator = reader.last(node), node.children[0].type if node.children else ""
    if operator in ("!", "typeof"):
        reader.builder.demand(TESTED if operator == "!" else NARROWED, operand, node)
    return _UNARY_RESULTS.get(operator, NUMBER)


def _spread(reader: Reader, node: Node) -> Expr:
    return reader.builder.demand(DROPPED, Each(reader.last(node)), node)


def _awaited(reader: Reader, node: Node) -> Expr:
    return reader.builder.demand(DROPPED, Await(reader.last(node)), node)


def _statement(reader: Reader, node: Node) -> Expr:
    value = reader.last(node)
    if node.child_count and node.children[0].type == "call_expression":
        reader.builder.demand(DROPPED, value, node)
    return None


def _asserted_present(reader: Reader, node: Node) -> Expr:
    return reader.builder.demand(TESTED, reader.last(node), node)


HANDLERS: Handlers = {
    "identifier": Reader.named,
    "shorthand_property_identifier": Reader.named,
    "nested_identifier": Reader.named,
    "member_expression": _member,
    "subscript_expression": _subscript,
    "this": lambda reader, node: reader.builder.variables.get("this"),
    "super": always(Super()),
    "string": _string,
    "template_string": _string,
    "number": always(NUMBER),
    "true": always(BOOLEAN),
    "false": always(BOOLEAN),
    "null": always(NULL),
    "undefined": always(NULL),
    "regex": always(Builtin("RegExp")),
    "jsx_closing_element": always(None),
    "array": _array,
    "spread_element": _spread,
    "await_expression": _awaited,
    "expression_statement": _statement,
    "parenthesized_expression": _parenthesized,
    "non_null_expression": _asserted_present,
    "sequence_expression": Reader.last,
    "as_expression": _cast,
    "satisfies_expression": _cast,
    "type_assertion": _cast,
    "instantiation_expression": _instantiation,
    "unary_expression": _operation,
}
