"""Reads method calls and their blocks."""

from tree_sitter import Node

from lain_server.languages.computed_calls import COMPUTED_CALLS
from lain_server.languages.expressions import (
    Arguments,
    Attr,
    Call,
    Expr,
    Lambda,
    Special,
    Super,
    Text,
    This,
    last_name,
)
from lain_server.languages.facts import CALLABLES, FILE
from lain_server.languages.ruby import macros
from lain_server.languages.ruby.definitions import read_parameters
from lain_server.languages.ruby.reader import CONSTANTS, STATIC, Reader, literal
from lain_server.languages.syntax import parts, text
from lain_server.languages.walking import Handlers

_SENDERS = frozenset(["send", "__send__", "public_send", "try", "try!"])
_NAME_A_METHOD = frozenset(["method", "respond_to?"])
_DEFINE_VARIABLES = frozenset(["let", "let!", "subject"])


def _arguments(reader: Reader, given: list[Node]) -> Arguments:
    positional, keywords, kinds = [], [], {each.type for each in given}
    for each in given:
        if each.type == "pair":
            keywords.append((literal(each.child_by_field_name("key")), reader.value(each)))
        elif each.type.endswith("_argument"):
            reader.walk(each)
        else:
            positional.append(reader.value(each))
    forwards = "forward_argument" in kinds
    spread, keyword_spread = "splat_argument" in kinds, "hash_splat_argument" in kinds
    return Arguments(
        tuple(positional), tuple(keywords), spread or forwards, keyword_spread or forwards
    )


def _call(reader: Reader, node: Node) -> Expr:
    field = node.child_by_field_name
    receiver, place, given = field("receiver"), field("method") or node, parts(field("arguments"))
    name = text(field("method")) or "call"
    if receiver is None and given and (macro := macros.macro_named(reader, name)):
        macro(reader, name, node, given)
        _block(reader, node, None, {})
        return None
    if receiver is None and reader.builder.current.kind == "class":
        macros.note_callbacks(reader, name, given)
    if name in _SENDERS and given and literal(given[0]):
        name, place, given = literal(given[0]), given[0], given[1:]
    elif name in _SENDERS:
        reader.builder.facts.notes[COMPUTED_CALLS] = []
    base = None if name == "new" else reader.value(receiver)
    arguments = _arguments(reader, given)
    if name == "new":
        callee = _constructed(reader, receiver, place, arguments)
    elif place.type == "super":
        callee = _super(reader, place, arguments)
    elif receiver is None:
        callee = reader.send_to_self(name, place, arguments)
    else:
        callee = reader.builder.refer(Attr(base, name), place, "call", arguments)
    if name in _NAME_A_METHOD and given and (method := literal(given[0])):
        reader.builder.refer(Attr(base if receiver else reader.this, method), given[0])
    variables = macros.example_variables(name, next(iter(arguments.positional), None))
    result = _block(reader, node, callee, variables)
    if name in _DEFINE_VARIABLES and receiver is None and field("block"):
        for each in filter(None, [*map(literal, given), name if name == "subject" else ""]):
            reader.builder.bind(each, result)
    if result is not None:
        arguments = Arguments(arguments.positional, trailing=(Lambda(result),))
    return reader.builder.call(callee, arguments)


def _constructed(reader: Reader, receiver: Node | None, place: Node, arguments: Arguments) -> Expr:
    """`Cart.new` is recorded as a call of `Cart`, which is how a constructor's users are found."""
    if receiver and receiver.type in CONSTANTS:
        return reader.constant(receiver, "call", arguments)
    is_own = text(receiver) in ("", "self", "self.class") and reader.enclosing_type != FILE
    class_ = This(static=True) if is_own else reader.value(receiver)
    name = reader.definitions[reader.enclosing_type].name if is_own else last_name(class_)
    if name[:1].isupper():
        reader.builder.refer(class_, place, "call", arguments, name=name)
    return class_


def _super(reader: Reader, place: Node, arguments: Arguments | None = None) -> Expr:
    method = reader.builder.current
    if method.kind not in CALLABLES:
        return None
    name = method.name + (STATIC if method.static else "")
    return reader.builder.refer(Attr(Super(), name), place, "call", arguments)


def _block(reader: Reader, call: Node, callee: Expr, variables: dict[str, Expr]) -> Expr:
    """Reads the block of a call, or its `&:name`. Gives the block's result."""

    def passed(position: int) -> Expr:
        return callee and reader.builder.shared(Special("yielded", (callee, Text(str(position)))))

    last = next(reversed(parts(call.child_by_field_name("arguments"))), None)
    if last and last.type == "block_argument" and (name := literal(last.children[-1])):
        return Call(reader.builder.refer(Attr(passed(0), name), last, "call", Arguments()))
    if (block := call.child_by_field_name("block")) is None:
        return None
    listed = block.child_by_field_name("parameters")
    types = {text(each): passed(position) for position, each in enumerate(parts(listed))}
    outer = reader.defines_static
    reader.defines_static |= last_name(callee) == "class_methods"
    with reader.builder.block():
        read_parameters(reader, listed, types)
        reader.builder.variables.update(variables)
        if listed is None and b"_1" in reader.builder.source[block.start_byte : block.end_byte]:
            reader.builder.variables["_1"] = passed(0)
        result = reader.field(block, "body")
        inner = reader.builder.variables.maps[0]
    for name in sorted(inner.keys() - types.keys() - variables.keys()):
        if name in reader.builder.variables:
            reader.builder.bind(name, reader.any_of([reader.builder.variables[name], inner[name]]))
    reader.defines_static = outer
    return result


def _lambda(reader: Reader, node: Node) -> Expr:
    with reader.function(closure=True):
        read_parameters(reader, node.child_by_field_name("parameters"), {})
        body = node.child_by_field_name("body")
        return Lambda(reader.field(body, "body") if body else None)


def _identifier(reader: Reader, node: Node) -> Expr:
    name = text(node)
    for block in reader.builder.variables.maps:
        if name in block:
            return block[name]
    if name == "new":
        return reader.builder.call(_constructed(reader, None, node, Arguments()), Arguments())
    return Call(reader.send_to_self(name, node, Arguments()))


HANDLERS: Handlers = {
    "call": _call,
    "identifier": _identifier,
    "super": lambda reader, node: Call(_super(reader, node)),
    "lambda": _lambda,
}
