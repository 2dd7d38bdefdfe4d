"""Reads variables and assignments, which is also how CommonJS and prototypes define things."""

import re

from tree_sitter import Node

from lain_server.languages.expressions import NULL, Attr, Declared, Expr, This
from lain_server.languages.facts import FILE, GIVEN, TYPES
from lain_server.languages.syntax import parts, text
from lain_server.languages.typescript import imports, objects
from lain_server.languages.typescript.forms import WHOLE_EXPORT
from lain_server.languages.typescript.jsdoc import documentation
from lain_server.languages.typescript.patterns import SHORTHAND, bind_locals, destructure
from lain_server.languages.typescript.reader import FUNCTIONS, Reader, key_name
from lain_server.languages.walking import Handlers

_EXPORT = re.compile(r"""(?:module\.)?exports(?:\.([\w$]+)|\[["'](.+)["']\])""")
_MEMBER = re.compile(r"([\w$]+)(\.prototype)?(?:\.([\w$]+))?")


def _variables(reader: Reader, node: Node) -> Expr:
    declarators = [each for each in node.named_children if each.type == "variable_declarator"]
    for each in declarators:
        pattern, value = each.child_by_field_name("name"), each.child_by_field_name("value")
        if pattern is None or _import_required(reader, pattern, value):
            continue
        declared = reader.field(each, "type") or documentation(reader, node).type
        if reader.at_top:
            _define(reader, node if len(declarators) == 1 else each, pattern, value, declared)
        else:
            given = reader.expecting(value, declared) if value else NULL
            if value and declared:
                reader.builder.demand(GIVEN, given, value, declared)
            hoisted = node.type == "variable_declaration"
            bind_locals(
                reader, pattern, declared or given, annotated=bool(declared), hoisted=hoisted
            )
    return None


def _define(reader: Reader, whole: Node, pattern: Node, value: Node | None, declared: Expr) -> None:
    def define_part(name: Node, part: Expr) -> None:
        reader.definitions[reader.define(name, "variable", name)].type = part

    if pattern.type != "identifier":
        given = reader.value(value)
        destructure(reader, pattern, declared or given, define_part)
        return
    targets, value = _chain(value)
    index = objects.define_value(reader, pattern, whole, value, declared=declared)
    for target in targets:
        if names := _exported_as(target):
            for name in names:
                imports.offer_definition(reader, name, index, target)
        else:
            _store(reader, target, Declared(index))


def _import_required(reader: Reader, pattern: Node, value: Node | None) -> bool:
    """Reads `const a = require("m")`, `require("m").a` and `const {a} = require("m")`."""
    taken = WHOLE_EXPORT
    if value and value.type == "member_expression" and pattern.type == "identifier":
        taken = text(value.child_by_field_name("property"))
        value = value.child_by_field_name("object")
    if (module := imports.required_module(value)) is None:
        return False
    bindings = [(taken, pattern)]
    if pattern.type == "object_pattern":
        bindings = [
            (
                key_name(each.child_by_field_name("key") or each),
                each.child_by_field_name("value") or each,
            )
            for each in parts(pattern)
        ]
    if not bindings or any(name.type not in ("identifier", SHORTHAND) for _, name in bindings):
        return False
    for member, name in bindings:
        imported = reader.builder.add_import(module, member, text(name), name)
        if not reader.at_top:
            reader.builder.facts.imports[-1].alias = ""
            hoisted = text(name) not in reader.builder.variables.maps[0]
            reader.fill(reader.reserve(text(name), followed=True, hoisted=hoisted), imported)
    return True


def _chain(node: Node | None) -> tuple[list[Node], Node | None]:
    """The targets of `a = b = value`, and the value."""
    targets = []
    while node and node.type == "assignment_expression":
        if target := node.child_by_field_name("left"):
            targets.append(target)
        node = node.child_by_field_name("right")
    return targets, node


def _exported_as(target: Node) -> list[str]:
    written = text(target)
    if written == WHOLE_EXPORT:
        return [WHOLE_EXPORT, "default"]
    found = _EXPORT.fullmatch(written)
    return [found[1] or found[2]] if found else []


def _assignment(reader: Reader, node: Node) -> Expr:
    targets, value = _chain(node)
    if value is None or not targets:
        return None
    if exported := [names[0] for each in targets if (names := _exported_as(each))]:
        return _export(reader, exported, value, node)
    if reader.at_top and len(targets) == 1 and _define_member(reader, targets[0], value, node):
        return None
    documented = documentation(reader, node).type
    target, place = (
        reader.locate(targets[-1]) if targets[-1].type == "member_expression" else (None, None)
    )
    declared = reader.declared(text(targets[-1]))
    given = reader.builder.shared(reader.expecting(value, target or declared))
    if declared:
        reader.builder.demand(GIVEN, given, node, declared)
    given = documented or given
    if place:
        _store_member(reader, target, place, given, value)
    for each in targets[:-1] if target else targets:
        _store(reader, each, given)
    return given


def _store(reader: Reader, target: Node, given: Expr) -> None:
    def store(part: Node, value: Expr) -> None:
        if part.type in ("identifier", SHORTHAND):
            if not reader.assign(text(part), value):
                reader.builder.name(part, "write")
            return
        expr, place = reader.locate(part)
        if place:
            _store_member(reader, expr, place, value, target)

    destructure(reader, target, given, store)


def _store_member(reader: Reader, target: Expr, place: Node, given: Expr, value: Node) -> None:
    reader.builder.refer(target, place, "write")
    reader.builder.demand(GIVEN, given, place, target)
    rebinds_method = text(value.child(0) if value.child_count else None).endswith(".bind")
    if isinstance(target, Attr) and isinstance(target.base, This) and not rebinds_method:
        index = reader.builder.scope
        while index != FILE and reader.definitions[index].kind not in TYPES:
            index = reader.definitions[index].owner
        if index != FILE:
            reader.assigned_fields.append((index, place, reader.builder.shared(given)))


def _update(reader: Reader, node: Node) -> Expr:
    given, target = reader.field(node, "right"), node.child_by_field_name("left")
    if target and text(node.child_by_field_name("operator")) in ("??=", "||=", "&&="):
        _store(reader, target, given)
        return given
    written = reader.named(target, "write") if target else None
    reader.builder.operate(text(node.child_by_field_name("operator"))[:-1], written, given, node)
    return written


def _export(reader: Reader, names: list[str], value: Node, whole: Node) -> Expr:
    if value.type == "unary_expression" and text(value) == "void 0":
        return None  # how compilers announce the exports that follow
    if names[0] != WHOLE_EXPORT:
        expr = imports.offer(reader, names[0], value, whole)
    elif value.type == "object":
        export_entries(reader, value)
        expr = Declared(FILE)
    else:
        expr = imports.offer_whole(reader, value, whole)
    for name in names[1:]:
        own = reader.definitions[expr.index].name if isinstance(expr, Declared) else ""
        reader.builder.export(name, expr, whole, name=own)
    return expr


def export_entries(reader: Reader, object_: Node) -> None:
    """Export each property of an object literal."""
    for each in parts(object_):
        key, value = objects.entry(each)
        if key and value and key.type != "computed_property_name":
            imports.offer(reader, key_name(key), value, each)
        elif each.type == "spread_element":
            for spread in parts(each):
                export_all(reader, spread)
        else:
            reader.value(each)


def export_all(reader: Reader, source: Node) -> None:
    """Export everything that a required module does."""
    builder = reader.builder
    bound = (each.module for each in builder.facts.imports if each.alias == text(source))
    if module := imports.required_module(source) or next(bound, None):
        builder.add_import(module, "*", "", source, exported=True)
    else:
        reader.value(source)


def _define_member(reader: Reader, target: Node, value: Node, whole: Node) -> bool:
    """Reads `a.b = ...`, `A.prototype.b = ...` and `A.prototype = ...` at the top of a file."""
    if not (found := _MEMBER.fullmatch(text(target))):
        return False
    owner_name, on_prototype, name = found.groups()
    index = reader.named_definitions.get((reader.builder.scope, owner_name))
    if index is None and on_prototype and name and value.type in FUNCTIONS:
        receiver = reader.builder.refer(owner_name, target)
        objects.define_value(reader, name, whole, value, receiver=receiver)
    elif index is None:
        return False
    elif name and (on_prototype or value.type in FUNCTIONS or not reader.typed):
        holder = objects.member_holder(reader, index, whole)
        member = objects.define_value(reader, name, whole, value, owner=holder)
        reader.definitions[member].static = holder == index and not on_prototype
    elif on_prototype and value.type == "object":
        objects.define_members(reader, value, objects.member_holder(reader, index, whole))
    elif on_prototype:
        reader.definitions[index].bases += (reader.value(value),)
    else:
        return False
    return True


HANDLERS: Handlers = {
    "lexical_declaration": _variables,
    "variable_declaration": _variables,
    "using_declaration": _variables,
    "assignment_expression": _assignment,
    "augmented_assignment_expression": _update,
}
