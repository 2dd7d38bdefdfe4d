"""Reads calls, members and the strings by which PHP names callables and files."""

import re

from tree_sitter import Node

from lain_server.languages.computed_calls import COMPUTED_CALLS
from lain_server.languages.expressions import (
    Arguments,
    Attr,
    Call,
    Expr,
    Instance,
    Special,
    Text,
    This,
)
from lain_server.languages.facts import FILE, UseKind
from lain_server.languages.php.declarations import read_class
from lain_server.languages.php.reader import NAMES, SCALAR, Reader, array
from lain_server.languages.syntax import child, parts, text
from lain_server.languages.walking import Handlers

_MAX_TEXT = 200
_NAME = re.compile(r"[A-Za-z_]\w*")
_CLASS_STRING = re.compile(r"((?:\\{0,2}[A-Z]\w*)(?:\\{1,2}[A-Z]\w*)+)(?:(?:::|@)(\w+))?")
_INCLUDED = re.compile(
    r"""\(?\s*(?:(__DIR__|dirname\(__FILE__\))|(dirname\(__DIR__\))|[^'"]*?)[\s.]*"""
    r"""['"]([^'"$]+)['"]\s*\)?"""
)


def _arguments(reader: Reader, node: Node | None) -> Arguments | None:
    """None for `f(...)`, which makes a closure."""
    positional, keywords, spread = [], [], False
    for each in parts(node):
        if each.type == "variadic_placeholder":
            return None
        given = next(reversed(parts(each)), None)
        value = reader.value(given)
        if name := each.child_by_field_name("name"):
            keywords.append((text(name), value))
        elif given and given.type == "variadic_unpacking":
            spread = True
        else:
            positional.append(value)
    return Arguments(tuple(positional), tuple(keywords), spread, spread)


def _result(reader: Reader, callee: Expr, arguments: Arguments | None) -> Expr:
    return callee if arguments is None or callee is None else reader.builder.call(callee, arguments)


def _function_call(reader: Reader, node: Node) -> Expr:
    function, listed = node.child_by_field_name("function"), node.child_by_field_name("arguments")
    arguments = _arguments(reader, listed)
    if function is None or function.type not in NAMES:
        return _result(reader, reader.value(function), arguments)
    for position, each in enumerate(arguments.positional if arguments else ()):
        if not isinstance(each, Text) or not _NAME.fullmatch(each.value):
            continue
        if text(function) == "define" and position == 0:
            reader.builder.define(each.value, "variable", node, body=parts(listed)[-1], owner=FILE)
            reader.definitions[-1].namespace = ""
        else:
            reader.builder.refer(Special("callback", (each,)), node, name=each.value)
    return _result(reader, reader.global_named(function, "call", arguments), arguments)


def _method_call(reader: Reader, node: Node) -> Expr:
    field = node.child_by_field_name
    base = reader.class_of(field("scope")) if field("scope") else reader.field(node, "object")
    arguments, name = _arguments(reader, field("arguments")), field("name")
    if name is None or name.type != "name":
        reader.builder.facts.notes[COMPUTED_CALLS] = []
        reader.value(name)
        return None
    return _result(reader, reader.builder.member(base, name, "call", arguments), arguments)


def _new(reader: Reader, node: Node) -> Expr:
    anonymous = child(node, "anonymous_class")
    arguments = _arguments(reader, child(anonymous or node, "arguments")) or Arguments()
    if anonymous:
        return Instance(read_class(reader, anonymous))
    class_ = reader.class_of(next(iter(parts(node)), None), "call", arguments)
    if class_ is None or node.type == "attribute":
        return Call(class_, arguments)
    return reader.builder.call(class_, arguments)


def property_of(reader: Reader, node: Node, kind: UseKind = "value") -> Expr:
    """Properties are named with their `$`, since a method may have the same name."""
    scope, name = node.child_by_field_name("scope"), node.child_by_field_name("name")
    base = reader.class_of(scope) if scope else reader.field(node, "object")
    if name is None or name.type != ("variable_name" if scope else "name"):
        reader.value(name)
        return None
    found = reader.builder.refer(Attr(base, "$" + text(name).lstrip("$")), name, kind)
    return reader.builder.variables.get(text(node), found) if isinstance(base, This) else found


def _class_constant(reader: Reader, node: Node) -> Expr:
    if len(inner := parts(node)) != 2:
        return reader.last(node)
    base = reader.class_of(inner[0])
    return base if text(inner[1]) == "class" else reader.builder.member(base, inner[1])


def _string(reader: Reader, node: Node) -> Expr:
    if any(each.type not in ("string_content", "escape_sequence") for each in node.named_children):
        reader.walk(node)
        return SCALAR
    if len(written := text(node)[1:-1]) > _MAX_TEXT:
        return SCALAR
    if "\\" in written and (found := _CLASS_STRING.fullmatch(written)):
        name = "\\" + found[1].replace("\\\\", "\\").lstrip("\\")
        class_ = reader.class_named(name, node, "value")
        return reader.builder.refer(Attr(class_, found[2]), node) if found[2] else class_
    return Text(written)


def _array(reader: Reader, node: Node) -> Expr:
    elements = parts(node)
    values = [reader.last(each) for each in elements]
    if len(values) == 2 and not any(child(each, "=>") for each in elements):
        base, name = values
        if isinstance(name, Text) and _NAME.fullmatch(name.value) and not isinstance(base, Text):
            return reader.builder.refer(Attr(base, name.value), elements[1])
    return array(reader.any_of(values) if values else None)


def _include(reader: Reader, node: Node) -> Expr:
    source = next(iter(parts(node)), None)
    if found := _INCLUDED.fullmatch(text(source)):
        start = "./" if found[1] else "../" if found[2] else ""
        reader.builder.add_import(start + found[3].lstrip("/"), "", "", node)
    reader.value(source)
    return None


HANDLERS: Handlers = {
    **dict.fromkeys(NAMES[:3], Reader.global_named),
    "function_call_expression": _function_call,
    "member_call_expression": _method_call,
    "nullsafe_member_call_expression": _method_call,
    "scoped_call_expression": _method_call,
    "object_creation_expression": _new,
    "attribute": _new,
    "member_access_expression": property_of,
    "nullsafe_member_access_expression": property_of,
    "scoped_property_access_expression": property_of,
    "class_constant_access_expression": _class_constant,
    "string": _string,
    "encapsed_string": _string,
    "array_creation_expression": _array,
    "include_expression": _include,
    "include_once_expression": _include,
    "require_expression": _include,
    "require_once_expression": _include,
}
