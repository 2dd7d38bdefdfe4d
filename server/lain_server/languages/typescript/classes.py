"""Reads classes, interfaces, enums and type aliases."""

from tree_sitter import Node

from lain_server.languages import syntax
from lain_server.languages.expressions import NULL, Declared, Expr, Instance, This
from lain_server.languages.facts import GIVEN, Definition, Kind
from lain_server.languages.syntax import child, parts, text
from lain_server.languages.typescript import annotations
from lain_server.languages.typescript.forms import CALL_SIGNATURE, INDEX_SIGNATURE, NUMBER
from lain_server.languages.typescript.functions import read_definition
from lain_server.languages.typescript.jsdoc import documentation
from lain_server.languages.typescript.reader import FUNCTIONS, Reader, key_name
from lain_server.languages.walking import Handlers

_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_FIELDS = ("public_field_definition", "field_definition", "property_signature")


def read_class(reader: Reader, node: Node, index: int) -> None:
    with reader.builder.inside(index) as definition:
        if node.type == "class" and (own := node.child_by_field_name("name")):
            reader.builder.variables[text(own)] = Declared(index)
        definition.type_parameters = annotations.type_parameters(reader, node)
        decorators = node.children_by_field_name("decorator")
        definition.decorators = tuple(decorator(reader, each) for each in decorators)
        definition.bases = tuple(_bases(reader, child(node, "class_heritage")))
        read_members(reader, node.child_by_field_name("body"))


def decorator(reader: Reader, node: Node) -> Expr:
    return reader.builder.held(reader.last(node))


def read_members(reader: Reader, body: Node | None) -> None:
    """Defines the members of the type that is the current scope."""
    decorators: list[Node] = []
    for node in parts(body):
        kind = node.type
        if kind == "decorator":
            decorators.append(node)
            continue
        if kind in _METHODS or kind in _FIELDS:
            _member(reader, node, decorators)
        elif kind in ("call_signature", "construct_signature"):
            read_definition(reader, node, reader.define(CALL_SIGNATURE, "method", node))
        elif kind == "index_signature":
            with reader.builder.inside(reader.define(INDEX_SIGNATURE, "field", node)) as definition:
                definition.type = reader.value(node)
        else:
            with reader.builder.block():
                reader.builder.variables["this"] = This(static=True)
                reader.value(node)
        decorators = []


def method_kind(node: Node) -> Kind:
    return "property" if child(node, "get", "set") else "method"


def _member(reader: Reader, node: Node, decorators: list[Node]) -> None:
    field = node.child_by_field_name
    if (name := field("name") or field("property")) is None:
        return
    function = node if node.type in _METHODS else _function_held(node)
    kind: Kind = "field" if function is None else method_kind(node)
    if text(name) == "constructor":
        kind = "constructor"
    body = function.child_by_field_name("body") if function else field("value")
    index = reader.define(key_name(name) if name.type == "string" else name, kind, node, body)
    with reader.builder.inside(index) as definition:
        definition.static = child(node, "static", "static get") is not None
        is_private = text(child(node, "accessibility_modifier")) == "private"
        definition.exported = not is_private and not definition.name.startswith("#")
        is_declared = reader.definitions[definition.owner].kind == "interface"
        definition.required = (is_declared or bool(child(node, "abstract"))) and not child(
            node, "?"
        )
        if decorators:
            _start_at(definition, decorators[0])
        decorators = decorators + node.children_by_field_name("decorator")
        definition.decorators = tuple(decorator(reader, each) for each in decorators)
        if name.type == "computed_property_name":
            reader.value(name)
        reader.builder.variables["this"] = This(definition.static)
        if function is None:
            declared = reader.field(node, "type") or documentation(reader, node).type
            given = reader.expecting(body, declared) if body else NULL
            definition.type = declared or given
            if body and declared:
                reader.builder.demand(GIVEN, given, body, declared)
            if not declared:
                reader.inferred.add(index)
    if function:
        read_definition(reader, function, index, This(definition.static))


def _function_held(node: Node) -> Node | None:
    """A field that is given a function, or an interface's field of function type, is a method."""
    value, annotation = node.child_by_field_name("value"), node.child_by_field_name("type")
    if node.type == "property_signature":
        return child(annotation, "function_type")
    return value if value and value.type in FUNCTIONS and not annotation else None


def _start_at(definition: Definition, node: Node) -> None:
    definition.start_line = syntax.line(node)
    definition.span = (node.start_byte, definition.span[1])


def _bases(reader: Reader, heritage: Node | None) -> list[Expr]:
    bases: list[Expr] = []
    for clause in parts(heritage):
        if clause.type == "implements_clause":
            bases += [annotations.reference(reader, each, "base") for each in parts(clause)]
            continue
        base = clause.child_by_field_name("value") if clause.type == "extends_clause" else clause
        if base and base.type == "call_expression":
            # A mixin's result extends the classes that it is given.
            bases.append(reader.value(base))
            given = parts(base.child_by_field_name("arguments"))
            bases += [reader.named(each, "base") for each in given if each.type == "identifier"]
        elif base:
            arguments = annotations.type_arguments(reader, clause)
            bases.append(Instance(reader.named(base, "base"), arguments))
    return bases


def _class_declaration(reader: Reader, node: Node) -> Expr:
    if name := node.child_by_field_name("name"):
        body = node.child_by_field_name("body")
        read_class(reader, node, reader.declare(name, "class", node, body))
    return None


def _class_expression(reader: Reader, node: Node) -> Expr:
    index = reader.define("", "class", node, node.child_by_field_name("body"))
    read_class(reader, node, index)
    return Declared(index)


def read_interface(reader: Reader, node: Node, index: int) -> None:
    extended = parts(child(node, "extends_type_clause"))
    _read_shape(reader, node, index, extended, [node.child_by_field_name("body")])


def _read_shape(
    reader: Reader, node: Node, index: int, bases: list[Node], bodies: list[Node | None]
) -> None:
    with reader.builder.inside(index) as definition:
        definition.type_parameters = annotations.type_parameters(reader, node)
        definition.bases = tuple(annotations.reference(reader, each, "base") for each in bases)
        for body in bodies:
            read_members(reader, body)
        definition.structural = any(each.kind == "method" for each in reader.definitions[index:])


def _interface(reader: Reader, node: Node) -> Expr:
    if name := node.child_by_field_name("name"):
        body = node.child_by_field_name("body")
        read_interface(reader, node, reader.declare(name, "interface", node, body))
    return None


def _alias(reader: Reader, node: Node) -> Expr:
    name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
    if name is None or value is None:
        return None
    joined = annotations.operands(value) if value.type == "intersection_type" else [value]
    if bodies := [each for each in joined if each.type == "object_type"]:
        # An object type with a name has members that can be used, like an interface.
        bases = [each for each in joined if each.type != "object_type"]
        index = reader.declare(name, "interface", node, bodies[0])
        _read_shape(reader, node, index, bases, [*bodies])
        return None
    with reader.builder.inside(reader.declare(name, "alias", node)) as definition:
        definition.type_parameters = annotations.type_parameters(reader, node)
        definition.type = reader.value(value)
    return None


def _enum(reader: Reader, node: Node) -> Expr:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    if name is None:
        return None
    with reader.builder.inside(reader.declare(name, "class", node, body)):
        for each in parts(body):
            value = each.child_by_field_name("value")
            label = key_name(each.child_by_field_name("name") or each)
            member = reader.definitions[reader.define(label, "field", each, value)]
            member.static, member.type = True, reader.value(value) or NUMBER
            reader.builder.variables[label] = None
    return None


def define_assigned_fields(reader: Reader) -> None:
    """JavaScript declares a field by assigning it. Call this once all members are known."""
    for owner, name, value in reader.assigned_fields:
        index = reader.named_definitions.get((owner, text(name)))
        if index is None and not reader.typed and name.parent:
            index = reader.define(name, "field", name.parent, owner=owner)
            reader.definitions[index].type = NULL
            reader.inferred.add(index)
        reader.widen(index, value)


HANDLERS: Handlers = {
    "class_declaration": _class_declaration,
    "abstract_class_declaration": _class_declaration,
    "class": _class_expression,
    "interface_declaration": _interface,
    "type_alias_declaration": _alias,
    "enum_declaration": _enum,
}
