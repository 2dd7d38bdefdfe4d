"""Reads namespaces, `use`, classes and functions."""

import re

from tree_sitter import Node

from lain_server.languages.expressions import (
    Declared,
    Expr,
    Instance,
    Lambda,
    Opaque,
    This,
    last_name,
)
from lain_server.languages.facts import FILE, TYPES, Definition, Kind, Parameter
from lain_server.languages.php import docblocks
from lain_server.languages.php.docblocks import Tag
from lain_server.languages.php.reader import NAMES, Reader, array
from lain_server.languages.syntax import child, parts, text
from lain_server.languages.walking import Handlers

_MAGIC_METHOD = re.compile(r"(?:static\s+(?=\S+\s+\w+\())?(?:([^(]*?)\s+)?(\w+)\s*\(")


def _dotted(node: Node | None) -> str:
    return text(node).strip("\\").replace("\\", ".")


def _namespace(reader: Reader, node: Node) -> Expr:
    name = _dotted(node.child_by_field_name("name"))
    reader.builder.namespace, reader.aliases = name, {}
    reader.definitions[FILE].namespace = reader.definitions[FILE].namespace or name
    return reader.field(node, "body")


def _use(reader: Reader, node: Node) -> Expr:
    prefix = _dotted(child(node, "namespace_name"))
    for clause in parts(node.child_by_field_name("body") or node):
        if clause.type == "namespace_use_clause":
            full = ".".join(filter(None, [prefix, _dotted(child(clause, *NAMES))]))
            namespace, _, name = full.rpartition(".")
            alias = text(clause.child_by_field_name("alias")) or name
            reader.builder.add_import(namespace, name, alias, clause)
            if not (clause.child_by_field_name("type") or node.child_by_field_name("type")):
                reader.aliases[alias.lower()] = full
    return None


def _define(reader: Reader, name: Node | str, kind: Kind, node: Node, body: Node | None) -> int:
    """Classes and functions are global wherever they are declared."""
    is_global = bool(name) and kind in (*TYPES, "function")
    index = reader.builder.define(name, kind, node, body=body, owner=FILE if is_global else None)
    definition = reader.definitions[index]
    definition.qualified = definition.qualified.removesuffix(".")
    _apply_modifiers(definition, node)
    if attributes := node.child_by_field_name("attributes"):
        skipped = len(reader.builder.header(attributes, None))
        definition.signature = definition.signature[skipped:].lstrip()
        with reader.builder.inside(index):
            listed = [each for group in parts(attributes) for each in parts(group)]
            definition.decorators = tuple(map(reader.value, listed))
    return index


def _apply_modifiers(definition: Definition, node: Node) -> None:
    definition.static = child(node, "static_modifier") is not None
    definition.exported = text(child(node, "visibility_modifier")) != "private"


def read_class(reader: Reader, node: Node) -> Expr:
    body, tags = node.child_by_field_name("body"), docblocks.tags_above(node)
    kind: Kind = "interface" if node.type == "interface_declaration" else "class"
    index = _define(reader, node.child_by_field_name("name") or "", kind, node, body)
    with reader.builder.inside(index) as definition:
        definition.type_parameters = tuple(dict(docblocks.templates(reader, tags)).items())
        # A trait's members come before the parent's.
        clauses = [each for each in parts(body) if each.type == "use_declaration"]
        clauses += filter(None, [child(node, "base_clause"), child(node, "class_interface_clause")])
        names = (each for clause in clauses for each in parts(clause) if each.type in NAMES)
        bases = [reader.class_of(each, "base") for each in names]
        definition.bases = _documented_bases(reader, bases, tags)
        _magic_members(reader, tags)
        reader.value(body)
    return Declared(index)


def _documented_bases(reader: Reader, bases: list[Expr], tags: list[Tag]) -> tuple[Expr, ...]:
    """`@extends` and `@implements` give type arguments, and `@mixin` lends members."""
    applied = {
        last_name(base): base
        for tag in tags
        if tag.name in ("extends", "implements")
        and isinstance(base := docblocks.type_in(reader, tag), Instance)
    }
    mixins = [docblocks.type_in(reader, tag) for tag in tags if tag.name == "mixin"]
    return (*(applied.get(last_name(base), base) for base in bases), *mixins)


def _magic_members(reader: Reader, tags: list[Tag]) -> None:
    for tag in tags:
        method = _MAGIC_METHOD.match(tag.text) if tag.name == "method" else None
        if method or (tag.name == "property" and tag.variable):
            name = method[2] if method else tag.variable
            index = reader.builder.define(name, "method" if method else "field", tag.comment)
            with reader.builder.inside(index) as member:
                member.signature = tag.text
                is_typed = not method or method[1]
                member.type = (
                    docblocks.type_in(reader, tag, method[1] if method else "")
                    if is_typed
                    else None
                )


def _function(reader: Reader, node: Node) -> Expr:
    if (name := node.child_by_field_name("name")) is None:
        return None
    kind: Kind = "method" if node.type == "method_declaration" else "function"
    kind = "constructor" if text(name) == "__construct" else kind
    index = _define(reader, name, kind, node, node.child_by_field_name("body"))
    with reader.builder.inside(index) as definition:
        tags = docblocks.tags_above(node)
        definition.required = node.child_by_field_name("body") is None
        definition.type_parameters = tuple(dict(docblocks.templates(reader, tags)).items())
        definition.parameters, definition.type = _read_function(reader, node, tags)
    return None


def _closure(reader: Reader, node: Node) -> Expr:
    parameters, returns = _read_function(reader, node, [])
    return reader.builder.shared(Lambda(returns, tuple(each.type for each in parameters)))


def _read_function(
    reader: Reader, node: Node, tags: list[Tag]
) -> tuple[tuple[Parameter, ...], Expr]:
    with reader.function(closure=node.child_by_field_name("name") is None) as returned:
        listed = parts(node.child_by_field_name("parameters"))
        parameters = tuple(_parameter(reader, each, tags) for each in listed)
        written = reader.field(node, "return_type")
        declared = docblocks.declared(reader, tags, "return") or written
        result = reader.field(node, "body")
        returned += [result] if node.type == "arrow_function" else []
    if declared in (None, array(None)) and returned:
        return parameters, reader.any_of(returned)
    return parameters, declared


def _parameter(reader: Reader, node: Node, tags: list[Tag]) -> Parameter:
    field = node.child_by_field_name
    name, default = text(field("name")).lstrip("& "), field("default_value")
    reader.field(node, "attributes")
    reader.value(default)
    written = reader.field(node, "type")
    type_ = docblocks.declared(reader, tags, "param", name) or written
    if node.type == "variadic_parameter":
        reader.builder.bind(name, array(type_))
        return Parameter(name[1:], "variadic", True, type_)
    reader.builder.bind(name, type_ or Opaque(name[1:]))
    if node.type == "property_promotion_parameter":
        index = reader.builder.define(name, "field", node, owner=reader.enclosing_type)
        _apply_modifiers(reader.definitions[index], node)
        reader.definitions[index].type = type_
    return Parameter(name[1:], "either", default is not None, type_)


def _properties(reader: Reader, node: Node) -> Expr:
    elements = [each for each in parts(node) if each.type == "property_element"]
    for each in elements:
        whole = node if len(elements) == 1 else each
        name, default = each.child_by_field_name("name"), each.child_by_field_name("default_value")
        with reader.builder.inside(_define(reader, name or "", "field", whole, default)) as field:
            _apply_modifiers(field, node)
            written = reader.field(node, "type")
            field.type = docblocks.declared(reader, docblocks.tags_above(node), "var") or written
            reader.value(default)
            reader.value(child(node, "property_hook_list"))
    return None


def _constants(reader: Reader, node: Node) -> Expr:
    for each in parts(node):
        if each.type == "const_element" and len(inner := parts(each)) == 2:
            kind: Kind = "field" if reader.builder.current.kind in TYPES else "variable"
            with reader.builder.inside(_define(reader, inner[0], kind, each, inner[1])) as constant:
                constant.static, constant.type = kind == "field", reader.value(inner[1])
    return None


def _case(reader: Reader, node: Node) -> Expr:
    name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
    with reader.builder.inside(_define(reader, name or "", "field", node, value)) as case:
        case.static, case.type = True, This()
        return reader.value(value)


HANDLERS: Handlers = {
    "namespace_definition": _namespace,
    "namespace_use_declaration": _use,
    "class_declaration": read_class,
    "interface_declaration": read_class,
    "trait_declaration": read_class,
    "enum_declaration": read_class,
    "use_declaration": lambda reader, node: reader.value(child(node, "use_list")),
    "use_instead_of_clause": lambda reader, node: reader.value(node.child(0)),
    "use_as_clause": lambda reader, node: reader.value(node.child(0)),
    "function_definition": _function,
    "method_declaration": _function,
    "anonymous_function": _closure,
    "arrow_function": _closure,
    "property_declaration": _properties,
    "const_declaration": _constants,
    "enum_case": _case,
    "named_type": lambda reader, node: reader.typed(text(node), (), node),
    "primitive_type": lambda reader, node: reader.typed(text(node), (), node),
    "optional_type": Reader.last,
    **dict.fromkeys(
        ["union_type", "intersection_type", "disjunctive_normal_form_type", "type_list"],
        lambda reader, node: reader.any_of([reader.value(each) for each in parts(node)]),
    ),
}
