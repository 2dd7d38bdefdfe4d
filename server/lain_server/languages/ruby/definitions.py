"""Reads classes, modules, constants and methods."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from lain_server.languages.doctypes import read_type
from lain_server.languages.expressions import (
    NULL,
    Attr,
    Builtin,
    Call,
    Expr,
    Instance,
    Opaque,
    This,
    dotted,
    either,
)
from lain_server.languages.facts import FILE, Definition, Kind, Parameter, ParameterKind
from lain_server.languages.ruby.reader import Reader, array, literal
from lain_server.languages.syntax import parts, text
from lain_server.languages.walking import Handlers

_MAKES_CLASS = re.compile(rb"(?:::)?(?:Struct\.new|Data\.define|Class\.new|Module\.new)\b")
_YARD_TAG = re.compile(r"@(param|return)\s+(\w*)\s*\[([^\]]*)\]\s*(\w*)")
_PARAMETER_KINDS: dict[str, ParameterKind] = {
    "splat_parameter": "variadic",
    "hash_splat_parameter": "keywords",
    "keyword_parameter": "keyword",
}


def _define_constant(reader: Reader, name: Node, kind: Kind, node: Node, end: Node | None) -> int:
    """`A::B` belongs to `A`, which is taken for an enclosing module if there is one so named."""
    *path, last = text(name).split("::")
    owner = reader.enclosing_type
    index = reader.builder.define(last, kind, node, body=end, owner=owner)
    if path:
        reader.field(name, "scope")
        outer = reader.definitions[owner].qualified.split(".")
        outer = outer[: outer.index(path[0])] if path[0] in outer else outer if path[0] else []
        definition = reader.definitions[index]
        definition.namespace = ".".join(filter(None, outer + path))
        definition.qualified = f"{definition.namespace}.{last}".lstrip(".")
    return index


@contextmanager
def _class_body(reader: Reader, index: int) -> Iterator[Definition]:
    outer = reader.self_is_class, reader.defines_static
    reader.self_is_class, reader.defines_static = True, False
    with reader.builder.inside(index) as definition, reader.function():
        definition.partial = True
        yield definition
    reader.self_is_class, reader.defines_static = outer


def _class(reader: Reader, node: Node) -> Expr:
    name, parent = node.child_by_field_name("name"), node.child_by_field_name("superclass")
    if name is None:
        return None
    # The superclass is looked up outside the class.
    bases = [reader.builder.shared(Instance(reader.constant(e, "base"))) for e in parts(parent)]
    index = _define_constant(reader, name, "class", node, (parent or name).next_sibling)
    with _class_body(reader, index) as definition:
        definition.bases = tuple(bases)
        for each in parts(parent):
            _struct_members(reader, each)
        reader.field(node, "body")
    return None


def assign_constant(reader: Reader, name: Node, whole: Node, value: Node | None) -> None:
    if value is None or value.type != "call" or not _MAKES_CLASS.match(value.text or b""):
        kind: Kind = "variable" if reader.enclosing_type == FILE else "field"
        with reader.builder.inside(_define_constant(reader, name, kind, whole, value)) as constant:
            constant.static, constant.type = True, reader.value(value)
        return
    block = value.child_by_field_name("block")
    with _class_body(reader, _define_constant(reader, name, "class", whole, block)) as definition:
        given = parts(value.child_by_field_name("arguments"))
        definition.bases = tuple(reader.constant(e, "base") for e in given if not literal(e))
        _struct_members(reader, value)
        reader.value(block and block.child_by_field_name("body"))


def _struct_members(reader: Reader, call: Node) -> None:
    for each in parts(call.child_by_field_name("arguments")):
        if each.type == "simple_symbol":
            reader.define_method(literal(each), each).parameters = ()


def _singleton_class(reader: Reader, node: Node) -> Expr:
    reader.field(node, "value")
    outer, reader.defines_static = reader.defines_static, True
    reader.field(node, "body")
    reader.defines_static = outer
    return None


def _method(reader: Reader, node: Node) -> Expr:
    field = node.child_by_field_name
    if (name := field("name")) is None:
        return None
    owner, object_ = reader.enclosing_type, field("object")
    static = object_ is not None or reader.defines_static
    kind: Kind = "constructor" if text(name) == "initialize" and not static else "method"
    receiver = reader.value(object_) if text(object_) not in ("", "self") else None
    if receiver is None and owner == FILE:
        kind = "function"
    end = (field("parameters") or name).next_sibling
    index = reader.builder.define(name, kind, node, body=end, owner=owner, receiver=receiver)
    outer, reader.self_is_class = reader.self_is_class, static
    with reader.builder.inside(index) as definition, reader.function() as returned:
        documented = _documented(reader, node)
        definition.static = static
        definition.parameters = read_parameters(reader, field("parameters"), documented)
        returned.append(reader.field(node, "body") if field("body") else NULL)
        definition.type = documented.get("return") or reader.any_of(returned)
    reader.self_is_class = outer
    return None


def read_parameters(
    reader: Reader, node: Node | None, types: dict[str, Expr]
) -> tuple[Parameter, ...]:
    """Also binds them."""
    found = []
    for each in parts(node):
        name = text(each.child_by_field_name("name") or each)
        default = each.child_by_field_name("value")
        kind = _PARAMETER_KINDS.get(each.type, "positional")
        given = reader.value(default) if default else NULL
        collected = {"variadic": array(None), "keywords": Builtin("Hash")}.get(kind)
        unknown = Opaque(name) if given == NULL else either(None, given)
        reader.builder.bind(name, collected or types.get(name) or unknown)
        if each.type == "destructured_parameter":
            reader.builder.variables.update(dict.fromkeys(re.findall(r"\w+", name)))
        if each.type == "forward_parameter":
            found += [Parameter("...", "variadic", True), Parameter("...", "keywords", True)]
        elif each.type not in ("block_parameter", "hash_splat_nil"):
            optional = default is not None or collected is not None
            found.append(Parameter(name, kind, optional, types.get(name)))
    return tuple(found)


def _documented(reader: Reader, method: Node) -> dict[str, Expr]:
    """The types in the YARD comment above a method, by parameter name or under `return`."""
    if not reader.has_yard_tags:
        return {}

    def named(name: str, arguments: tuple[Expr, ...]) -> Expr:
        if name in ("self", "nil", "void"):
            return This() if name == "self" else NULL
        is_class = name[:1].isupper() and name != "Object"
        return Instance(dotted(name, "::"), arguments) if is_class else None

    # The comment above the first statement of a body stands before that body.
    comment = method.prev_named_sibling or (method.parent and method.parent.prev_named_sibling)
    found: dict[str, Expr] = {}
    while comment and comment.type == "comment":
        for tag, before, written, after in _YARD_TAG.findall(text(comment)):
            union = written if "<" in written else written.replace(",", "|")
            found[(before or after) if tag == "param" else tag] = read_type(union, named)
        comment = comment.prev_named_sibling
    return found


def define_alias(reader: Reader, names: list[Node], whole: Node) -> None:
    if len(names) == 2 and reader.enclosing_type != FILE:
        new, old = (literal(each) or text(each) for each in names)
        original = reader.builder.refer(Attr(This(reader.defines_static), old), names[1])
        reader.define_method(new, whole).type = Call(original)


HANDLERS: Handlers = {
    "class": _class,
    "module": _class,
    "singleton_class": _singleton_class,
    "method": _method,
    "singleton_method": _method,
    "alias": lambda reader, node: define_alias(reader, parts(node), node),
}
