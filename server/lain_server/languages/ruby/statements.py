"""Reads literals, assignments and control flow. In Ruby each of them has a value."""

from contextlib import nullcontext

from tree_sitter import Node

from lain_server.languages.expressions import (
    NULL,
    Arguments,
    Attr,
    Builtin,
    Call,
    Each,
    Expr,
    Instance,
    Opaque,
    Text,
    This,
    dotted,
)
from lain_server.languages.facts import FILE
from lain_server.languages.ruby.definitions import assign_constant
from lain_server.languages.ruby.reader import CONSTANTS, STRING, Reader, array, literal
from lain_server.languages.syntax import parts, text
from lain_server.languages.walking import Handlers, always

_FIELDS = ("instance_variable", "class_variable")
_LISTS = ("left_assignment_list", "destructured_left_assignment", "rest_assignment")
_TYPE_TESTS = ("is_a?", "kind_of?", "instance_of?")
_MAX_TEXT = 200


def _field(reader: Reader, node: Node) -> Expr:
    name = text(node)
    if reader.enclosing_type == FILE:
        return reader.loose_fields.get(name, Opaque(name.lstrip("@")))
    return reader.builder.refer(Attr(This(), name), node)


def _store(reader: Reader, target: Node | None, value: Expr) -> None:
    pending = [(target, value)] if target else []
    while pending:
        node, value = pending.pop()
        name = text(node)
        if node.type == "identifier":
            reader.builder.bind(name, value or Opaque(name))
        elif node.type in _FIELDS and reader.enclosing_type == FILE:
            reader.loose_fields[name] = reader.builder.shared(value)
        elif node.type in _FIELDS:
            reader.builder.refer(Attr(This(), name), node, "write")
            reader.assign_field(name, node, value)
        elif node.type in _LISTS:
            pending += [(each, None) for each in parts(node)]
        elif node.type == "call" and (method := node.child_by_field_name("method")):
            setter = Attr(reader.field(node, "receiver"), text(method) + "=")
            reader.builder.refer(setter, method, "call", Arguments((value,)))
        elif node.type == "element_reference":
            _element(reader, node, "[]=")
        else:
            reader.value(node)


def _assignment(reader: Reader, node: Node) -> Expr:
    target, given = node.child_by_field_name("left"), node.child_by_field_name("right")
    if target and target.type in CONSTANTS:
        assign_constant(reader, target, node, given)
        return None
    operator = text(node.child_by_field_name("operator"))
    held = reader.value(target) if operator and target and target.type != "identifier" else None
    value = reader.builder.shared(reader.value(given))
    if operator in ("", "||="):
        with reader.branch() if operator else nullcontext():
            _store(reader, target, value)
        return value
    if target and target.type == "call":
        _store(reader, target, held)
    return held


def _element(reader: Reader, node: Node, method: str = "[]") -> Expr:
    base, *keys = [*map(reader.value, parts(node))] or [None]
    arguments = Arguments(tuple(keys))
    return reader.builder.call(reader.builder.refer(Attr(base, method), node, "call"), arguments)


def _binary(reader: Reader, node: Node) -> Expr:
    field = node.child_by_field_name
    operator, first = text(field("operator")), reader.field(node, "left")
    if operator in ("&&", "and"):
        return reader.perhaps(field("right"), _tested(reader, field("left")))
    second = reader.field(node, "right")
    if operator in ("||", "or"):
        return reader.any_of([first, second])
    if operator not in ("<<", "+", "-", "*", "/"):
        return Builtin("Boolean")
    method = reader.builder.refer(Attr(first, operator), node, "call", Arguments((second,)))
    return reader.builder.call(method, Arguments((second,)))


def _tested(reader: Reader, condition: Node | None) -> dict[str, Expr]:
    """What `cart.is_a?(Cart)` shows where it holds."""
    if condition is None or text(condition.child_by_field_name("method")) not in _TYPE_TESTS:
        return {}
    given = parts(condition.child_by_field_name("arguments"))
    return _one_of(reader, condition.child_by_field_name("receiver"), given)


def _one_of(reader: Reader, subject: Node | None, classes: list[Node]) -> dict[str, Expr]:
    names = [text(each).lstrip(":") for each in classes]
    if text(subject) not in reader.builder.variables or not all(n[:1].isupper() for n in names):
        return {}
    types = [Instance(dotted(name, "::")) for name in names]
    return {text(subject): reader.any_of([*types])} if types else {}


def _if(reader: Reader, node: Node) -> Expr:
    field = node.child_by_field_name
    reader.field(node, "condition")
    known = {} if node.type.startswith("unless") else _tested(reader, field("condition"))
    chosen = field("consequence") or field("body")
    options = [reader.perhaps(chosen, known)] if chosen else []
    options += [reader.perhaps(each) for each in node.children_by_field_name("alternative")]
    return reader.any_of(options)


def _case(reader: Reader, node: Node) -> Expr:
    subject, options = node.child_by_field_name("value"), []
    for each in parts(node):
        if each == subject:
            reader.value(each)
        else:
            patterns = each.children_by_field_name("pattern") if each.type == "when" else []
            options.append(reader.perhaps(each, _one_of(reader, subject, patterns)))
    return reader.any_of(options)


def _in_clause(reader: Reader, node: Node) -> Expr:
    pending = node.children_by_field_name("pattern")
    while pending:
        each = pending.pop()
        if each.type in ("identifier", "hash_key_symbol"):
            reader.builder.bind(text(each), Opaque(text(each)))
        pending += each.named_children
    return reader.last(node)


def _body(reader: Reader, node: Node) -> Expr:
    result: Expr = NULL
    for each in node.named_children:
        value = reader.value(each)
        if each.type not in ("rescue", "ensure", "comment", "heredoc_body"):
            result = value
    return result


def _rescue(reader: Reader, node: Node) -> Expr:
    classes = [
        Instance(reader.value(each)) for each in parts(node.child_by_field_name("exceptions"))
    ]
    with reader.branch():
        for each in parts(node.child_by_field_name("variable")):
            _store(reader, each, reader.any_of([*classes]) if classes else None)
        return reader.field(node, "body")


def _for(reader: Reader, node: Node) -> Expr:
    _store(reader, node.child_by_field_name("pattern"), Each(reader.field(node, "value")))
    return reader.perhaps(node.child_by_field_name("body"))


def _return(reader: Reader, node: Node) -> Expr:
    given = [reader.value(each) for listed in parts(node) for each in parts(listed)]
    reader.returned += given if len(given) < 2 else [array(None)]
    return NULL


def _string(reader: Reader, node: Node) -> Expr:
    if 0 < len(written := literal(node)) <= _MAX_TEXT:
        return Text(written)
    reader.walk(node)
    return STRING


def _pair(reader: Reader, node: Node) -> Expr:
    key = node.child_by_field_name("key")
    reader.value(key)
    if node.child_by_field_name("value") or not key:
        return reader.field(node, "value")
    name = literal(key)  # `f(cart:)` is short for `f(cart: cart)`
    variables = reader.builder.variables
    return variables[name] if name in variables else Call(reader.send_to_self(name, key))


def _collection(reader: Reader, node: Node) -> Expr:
    values = [reader.value(each) for each in parts(node)]
    element = reader.any_of(values) if values else None
    return Builtin("Hash", (None, element)) if node.type == "hash" else array(element)


_CONDITIONS = "if elsif unless if_modifier unless_modifier conditional"
_BODIES = "body_statement block_body then else begin do parenthesized_statements when in"
HANDLERS: Handlers = {
    **dict.fromkeys(_CONDITIONS.split(), _if),
    **dict.fromkeys(_BODIES.split(), _body),
    **dict.fromkeys(_FIELDS, _field),
    **dict.fromkeys(CONSTANTS, Reader.constant),
    "self": lambda reader, node: reader.this,
    "assignment": _assignment,
    "operator_assignment": _assignment,
    "element_reference": _element,
    "binary": _binary,
    "case": _case,
    "case_match": _case,
    "in_clause": _in_clause,
    "rescue": _rescue,
    "for": _for,
    "return": _return,
    "string": _string,
    "simple_symbol": _string,
    "pair": _pair,
    "array": _collection,
    "hash": _collection,
    "nil": always(NULL),
    "true": always(Builtin("Boolean")),
    "false": always(Builtin("Boolean")),
    "integer": always(Builtin("Integer")),
    "heredoc_beginning": always(STRING),
}
