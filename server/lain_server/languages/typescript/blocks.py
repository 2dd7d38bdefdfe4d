"""Reads blocks and control flow, and narrows types where a condition tests them."""

from typing import NamedTuple

from tree_sitter import Node

from lain_server.languages.expressions import (
    NULL,
    Attr,
    Await,
    Builtin,
    Call,
    Each,
    Expr,
    Instance,
    Special,
    Text,
)
from lain_server.languages.facts import DROPPED, NARROWED, TESTED
from lain_server.languages.syntax import child, parts, text
from lain_server.languages.typescript.forms import BOOLEAN, NUMBER, STRING
from lain_server.languages.typescript.patterns import bind_locals, bound_names
from lain_server.languages.typescript.reader import Narrowing, Reader, local_keys
from lain_server.languages.walking import Handlers

_EXITS = ("return_statement", "throw_statement", "continue_statement", "break_statement")
_COMPARISONS = ("==", "===", "!=", "!==", "<", "<=", ">", ">=", "in", "instanceof")


class _Tested(NamedTuple):
    value: Expr
    if_true: Narrowing
    if_false: Narrowing


def read_statements(reader: Reader, block: Node) -> None:
    """Walks statements in the block that is open. A closure sees what is declared below it."""
    statements = block.named_children
    for each in statements:
        kind = each.type
        if kind in ("lexical_declaration", "variable_declaration"):
            for declarator in each.named_children:
                for name in bound_names(declarator.child_by_field_name("name")):
                    reader.reserve(text(name), hoisted=kind == "variable_declaration")
        elif kind.endswith("_declaration"):
            for key in local_keys(text(each.child_by_field_name("name")), kind):
                reader.reserve(key, followed=True)
    for each in statements:
        reader.value(each)


def _block(reader: Reader, node: Node) -> Expr:
    with reader.builder.block():
        read_statements(reader, node)
    return None


def _for_each(reader: Reader, node: Node) -> Expr:
    field = node.child_by_field_name
    source, keyword = reader.field(node, "right"), field("kind")
    element = (source and Each(source)) if text(field("operator")) == "of" else STRING
    if child(node, "await"):
        element = element and Await(element)
    else:
        reader.builder.demand(DROPPED, element, node)
    with reader.builder.block():
        if keyword:
            bind_locals(reader, field("left"), element, hoisted=keyword.type == "var")
        elif not reader.assign(text(field("left")), element):
            reader.value(field("left"))
        reader.field(node, "body")
    return None


def _catch(reader: Reader, node: Node) -> Expr:
    with reader.builder.block():
        bind_locals(reader, node.child_by_field_name("parameter"), reader.field(node, "type"))
        return reader.field(node, "body")


def _if(reader: Reader, node: Node) -> Expr:
    # A chain of `else if` nests to the right, so a loop keeps the stack shallow.
    otherwise: Narrowing = {}
    afterwards: Narrowing = {}
    branch: Node | None = node
    while branch and branch.type == "if_statement":
        tested = _test(reader, branch.child_by_field_name("condition"), otherwise)
        consequence = branch.child_by_field_name("consequence")
        _given(reader, otherwise | tested.if_true, consequence)
        otherwise = otherwise | tested.if_false
        if branch is node and tested.if_false and _exits(consequence):
            afterwards = tested.if_false
        branch = next(iter(parts(branch.child_by_field_name("alternative"))), None)
    _given(reader, otherwise, branch)
    if afterwards and node.parent and node.parent.type == "statement_block":
        reader.narrow(afterwards)
    return None


def _while(reader: Reader, node: Node) -> Expr:
    tested = _test(reader, node.child_by_field_name("condition"), {})
    return _given(reader, tested.if_true, node.child_by_field_name("body"))


def _ternary(reader: Reader, node: Node) -> Expr:
    field, expected = node.child_by_field_name, reader.expected(node)
    tested = _test(reader, field("condition"), {})
    return reader.any_of(
        [
            _given(reader, tested.if_true, field("consequence"), expected),
            _given(reader, tested.if_false, field("alternative"), expected),
        ]
    )


def _exits(node: Node | None) -> bool:
    last = parts(node)[-1:] if node and node.type == "statement_block" else [node]
    return any(each and each.type in _EXITS for each in last)


def _given(reader: Reader, known: Narrowing, node: Node | None, expected: Expr = None) -> Expr:
    if not known:
        return reader.expecting(node, expected)
    with reader.builder.block():
        reader.builder.variables.update(known)
        return reader.expecting(node, expected)


def _test(reader: Reader, node: Node | None, known: Narrowing) -> _Tested:
    """Reads a condition, given what is known before it."""
    negated = False
    while node and (node.type == "parenthesized_expression" or _operator(node) == "!"):
        negated ^= node.type == "unary_expression"
        node = next(reversed(parts(node)), None)
    value = _given(reader, known, node)
    if node:
        reader.builder.demand(TESTED, value, node)
    if_true, if_false = reader.tested.pop(node.id, ({}, {})) if node else ({}, {})
    if node and node.type == "call_expression":
        if_true = _guarded(reader, node, value)
    return _Tested(BOOLEAN, if_false, if_true) if negated else _Tested(value, if_true, if_false)


def _operator(node: Node) -> str:
    operator = node.child_by_field_name("operator")
    return operator.type if operator else ""


def _binary(reader: Reader, node: Node) -> Expr:
    operator, operands, first = _operator(node), [], node
    # Long sums and conjunctions nest to the left.
    while (left := first.child_by_field_name("left")) and _operator(first) == operator:
        operands.append(first.child_by_field_name("right"))
        first = left
    operands = [first, *reversed(operands)] if operands else [*parts(node)]
    if operator in ("&&", "||"):
        values, known = [], Narrowing()
        for each in operands:
            tested = _test(reader, each, known)
            values.append(tested.value)
            known |= tested.if_true if operator == "&&" else tested.if_false
        if known:
            reader.tested[node.id] = (known, {}) if operator == "&&" else ({}, known)
        return values[-1] if operator == "&&" else reader.any_of(values)
    values = [reader.value(each) for each in operands]
    result: Expr = None
    if operator in ("??", "instanceof") or NULL in values:
        reader.builder.demand(NARROWED if operator == "instanceof" else TESTED, values[0], node)
    elif len(values) > 1:
        result = reader.builder.operate(operator, values[0], values[1], node)
    if operator == "??":
        return reader.any_of(values)
    if operator == "instanceof":
        reader.tested[node.id] = _narrow(reader, first, Instance(values[-1])), {}
    if operator == "+":
        is_text = any(type(each) is Text or each == STRING for each in values)
        return STRING if is_text else result or Builtin("")
    return BOOLEAN if operator in _COMPARISONS else NUMBER


def _guarded(reader: Reader, node: Node, result: Expr) -> Narrowing:
    """`isCircle(shape)` and `shape.isCircle()` may be declared as type guards."""
    call = reader.builder.held(result)
    if not reader.typed or not isinstance(call, Call):
        return {}
    if call.arguments.positional:
        subject = next(iter(parts(node.child_by_field_name("arguments"))), None)
        before = call.arguments.positional[0]
    elif isinstance(call.callee, Attr) and (function := node.child_by_field_name("function")):
        subject, before = function.child_by_field_name("object"), call.callee.base
    else:
        return {}
    return _narrow(reader, subject, Special("guarded", (result, before)))


def _narrow(reader: Reader, subject: Node | None, value: Expr) -> Narrowing:
    if subject and subject.type == "member_expression":
        reader.narrowed_members.add(text(subject.child_by_field_name("property")))
    elif (
        not subject or subject.type != "identifier" or isinstance(reader.lookup(text(subject)), str)
    ):
        return {}
    return {text(subject): reader.builder.shared(value)}


HANDLERS: Handlers = {
    "statement_block": _block,
    "switch_body": _block,
    "for_statement": _block,
    "for_in_statement": _for_each,
    "catch_clause": _catch,
    "if_statement": _if,
    "while_statement": _while,
    "ternary_expression": _ternary,
    "binary_expression": _binary,
}
