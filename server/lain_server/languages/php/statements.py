"""Reads variables, assignments and control flow."""

from tree_sitter import Node

from lain_server.languages.expressions import (
    NULL,
    Attr,
    Each,
    Expr,
    Instance,
    Item,
    Opaque,
    This,
)
from lain_server.languages.php import docblocks
from lain_server.languages.php.accesses import property_of
from lain_server.languages.php.reader import NAMES, SCALAR, Reader, array
from lain_server.languages.syntax import parts, text
from lain_server.languages.walking import Handlers, always

Narrowing = dict[str, Expr]
_EXITS = ("return", "throw", "continue", "break")


def _variable(reader: Reader, node: Node) -> Expr:
    name = text(node)
    return This() if name == "$this" else reader.builder.variables.get(name, Opaque(name[1:]))


def _store(reader: Reader, target: Node | None, value: Expr) -> None:
    pending = [(target, value)] if target else []
    while pending:
        node, value = pending.pop()
        if node.type == "variable_name":
            if text(node) not in reader.documented:
                reader.builder.bind(text(node), value)
            reader.documented.discard(text(node))
        elif node.type == "by_ref":
            pending += [(each, value) for each in parts(node)]
        elif node.type == "list_literal":
            pending += [(each, None) for each in parts(node)]
        elif node.type == "subscript_expression" and (inner := parts(node)):
            for key in inner[1:]:
                reader.value(key)
            held = reader.builder.variables.get(text(inner[0]), NULL)
            grown = reader.any_of([NULL if held == array(None) else held, array(value)])
            pending.append((inner[0], grown))
        elif node.type.endswith(("member_access_expression", "property_access_expression")):
            field = property_of(reader, node, "write")
            if isinstance(field, Attr) and isinstance(field.base, This):
                reader.assign_field(field.name, node, value)
        else:
            reader.value(node)


def _assignment(reader: Reader, node: Node) -> Expr:
    value = reader.builder.shared(reader.field(node, "right"))
    target, operator = node.child_by_field_name("left"), text(node.child_by_field_name("operator"))
    if operator == "??=":
        with reader.branch():
            _store(reader, target, value)
    elif operator:
        return reader.value(target)
    else:
        _store(reader, target, value)
    return value


def _comment(reader: Reader, node: Node) -> Expr:
    """`/** @var Cart $cart */` in a body."""
    is_member = node.parent is not None and node.parent.type == "declaration_list"
    for tag in docblocks.tags_in(None if is_member else node):
        if tag.name == "var" and tag.variable:
            reader.builder.bind(tag.variable, docblocks.type_in(reader, tag))
            if f"{tag.variable} " in text(node.next_named_sibling).partition("\n")[0].replace(
                ")", " "
            ):
                reader.documented.add(tag.variable)
    return None


def _foreach(reader: Reader, node: Node) -> Expr:
    if len(inner := parts(node)) < 2:
        return reader.last(node)
    source = reader.value(inner[0])
    *keys, element = (parts(inner[1]) if inner[1].type == "pair" else None) or [inner[1]]
    with reader.branch():
        for key in keys:
            _store(reader, key, SCALAR)
        _store(reader, element, Each(source))
        for each in inner[2:]:
            reader.value(each)
    return None


def _catch(reader: Reader, node: Node) -> Expr:
    with reader.branch():
        _store(reader, node.child_by_field_name("name"), reader.field(node, "type"))
        return reader.field(node, "body")


def _narrowed(reader: Reader, condition: Node | None, holds: bool) -> Narrowing:
    """What `instanceof` tests show where a condition holds, or fails."""
    known: Narrowing = {}
    pending = [(condition, holds)] if condition and b"instanceof" in (condition.text or b"") else []
    while pending:
        node, holds = pending.pop()
        operator, inner = text(node.child_by_field_name("operator")), parts(node)
        if node.type == "parenthesized_expression" or operator == "!":
            pending += [(each, holds != (operator == "!")) for each in inner]
        elif operator in ("&&", "||") and (holds or operator == "||") and len(inner) == 2:
            pending += [(each, holds) for each in inner] if holds == (operator == "&&") else []
        elif operator == "instanceof" and holds and inner and inner[-1].type in NAMES:
            name = text(inner[-1])
            type_ = This() if name in ("self", "static") else Instance(reader.qualified(name))
            known[text(inner[0])] = type_
    return known


def _if(reader: Reader, node: Node) -> Expr:
    condition, body = node.child_by_field_name("condition"), node.child_by_field_name("body")
    reader.value(condition)
    reader.perhaps(body, _narrowed(reader, condition, True))
    otherwise = _narrowed(reader, condition, False)
    for each in node.children_by_field_name("alternative"):
        reader.perhaps(each, otherwise)
    if otherwise and text(next(reversed(parts(body)), body)).startswith(_EXITS):
        reader.builder.variables.update(otherwise)
    return None


def _conditional(reader: Reader, node: Node) -> Expr:
    field = node.child_by_field_name
    chosen = reader.field(node, "condition")
    if field("body"):
        chosen = reader.perhaps(field("body"), _narrowed(reader, field("condition"), True))
    other = reader.perhaps(field("alternative"), _narrowed(reader, field("condition"), False))
    return reader.any_of([chosen, other])


def _binary(reader: Reader, node: Node) -> Expr:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    operator = text(node.child_by_field_name("operator"))
    first = reader.value(left)
    if operator == "instanceof":
        reader.class_of(right, "type")
    elif operator in ("&&", "||"):
        reader.perhaps(right, _narrowed(reader, left, operator == "&&"))
    else:
        second = reader.value(right)
        return reader.any_of([first, second]) if operator == "??" else SCALAR
    return SCALAR


def _subscript(reader: Reader, node: Node) -> Expr:
    base, *_ = [*map(reader.value, parts(node)), None]
    return Item(base)


def _match(reader: Reader, node: Node) -> Expr:
    reader.field(node, "condition")
    return reader.any_of([reader.last(arm) for arm in parts(node.child_by_field_name("body"))])


def _return(reader: Reader, node: Node) -> Expr:
    reader.returned += [reader.value(each) for each in parts(node)]
    return None


def _yield(reader: Reader, node: Node) -> Expr:
    reader.returned.append(array(reader.last(node)))
    return None


def _optional(reader: Reader, node: Node) -> Expr:
    with reader.branch():
        reader.walk(node)
    return None


HANDLERS: Handlers = {
    "variable_name": _variable,
    "assignment_expression": _assignment,
    "reference_assignment_expression": _assignment,
    "augmented_assignment_expression": _assignment,
    "comment": _comment,
    "foreach_statement": _foreach,
    "catch_clause": _catch,
    "if_statement": _if,
    "else_if_clause": _if,
    "conditional_expression": _conditional,
    "binary_expression": _binary,
    "subscript_expression": _subscript,
    "match_expression": _match,
    "return_statement": _return,
    "yield_expression": _yield,
    "while_statement": _optional,
    "for_statement": _optional,
    "case_statement": _optional,
    "default_statement": _optional,
    "parenthesized_expression": Reader.last,
    "clone_expression": Reader.last,
    "array_element_initializer": Reader.last,
    "null": always(NULL),
    "integer": always(SCALAR),
    "boolean": always(SCALAR),
}
