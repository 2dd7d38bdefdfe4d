"""Reads `import`, `export` and `require`."""

import re

from tree_sitter import Node

from lain_server.languages.expressions import Declared, Expr, either
from lain_server.languages.facts import FILE
from lain_server.languages.syntax import child, line, parts, text
from lain_server.languages.typescript.classes import decorator
from lain_server.languages.typescript.forms import COMPUTED_IMPORTS, WHOLE_EXPORT
from lain_server.languages.typescript.objects import define_value
from lain_server.languages.typescript.reader import Reader, key_name, literal
from lain_server.languages.walking import Handlers

_FIXED_START = re.compile(r"""["'`]([^"'`$]*)""")


def required_module(node: Node | None) -> str | None:
    """The `m` of `require("m")`."""
    if node is None or node.type != "call_expression" or text(node.child(0)) != "require":
        return None
    return literal(next(iter(parts(node.child_by_field_name("arguments"))), None))


def load(reader: Reader, given: Node | None, name: str = "") -> Expr:
    """Import the module that `given` names, or note that its name is computed."""
    if given and (module := literal(given)) is not None:
        return reader.builder.add_import(module, name, "", given)
    reader.value(given)
    if start := _FIXED_START.match(text(given)):
        reader.builder.facts.notes.setdefault(COMPUTED_IMPORTS, []).append(start[1])
    return None


def offer(reader: Reader, name: str, value: Node, whole: Node) -> Expr:
    """Export a value. Unless it has a name already, it becomes a definition."""
    builder = reader.builder
    if value.type in ("identifier", "shorthand_property_identifier", "member_expression"):
        expr, place = reader.locate(value)
        builder.export(name, expr, value, name=text(place))
    elif module := required_module(value):
        expr = _pass_on(reader, module, WHOLE_EXPORT, name, value)
    else:
        label = "default" if name == WHOLE_EXPORT else name
        own = value.child_by_field_name("name") if label == "default" else None
        index = define_value(reader, own or label, whole, value, owner=FILE)
        expr = Declared(index)
        offer_definition(reader, name, index, whole)
        if label == "default":
            _offer_wrapped(reader, name, value)
    return expr


def offer_definition(reader: Reader, name: str, index: int, node: Node) -> None:
    definition = reader.definitions[index]
    if definition.name == name:
        definition.exported = True
    else:
        reader.builder.export(name, Declared(index), node, name=definition.name)


def _offer_wrapped(reader: Reader, name: str, value: Node) -> None:
    """Who imports `memo(Badge)` as the default uses `Badge`."""
    inner: Node | None = value
    while inner and inner.type == "call_expression":
        inner = next(iter(parts(inner.child_by_field_name("arguments"))), None)
    wrapped = reader.named_definitions.get((FILE, text(inner))) if inner is not value else None
    if wrapped and text(inner)[:1].isupper() and reader.definitions[wrapped].kind != "variable":
        wrapper = Declared(reader.named_definitions[FILE, "default"])
        reader.builder.export(name, either(wrapper, Declared(wrapped)), value, name=text(inner))
        reader.builder.refer(wrapper, value, "export", name="default", alias=name)


def _import(reader: Reader, node: Node) -> Expr:
    add = reader.builder.add_import
    clause = child(node, "import_clause", "import_require_clause")
    source = node.child_by_field_name("source") or child(clause, "string")
    if (module := literal(source)) is None:
        return None
    count = len(reader.builder.facts.imports)
    for each in parts(clause):
        if each.type == "identifier":
            is_default = clause is not None and clause.type == "import_clause"
            add(module, "default" if is_default else WHOLE_EXPORT, text(each), each)
        elif each.type == "namespace_import":
            add(module, "", text(child(each, "identifier")), each)
        elif each.type == "named_imports":
            for specifier in parts(each):
                add(module, *_names(specifier), specifier)
    if count == len(reader.builder.facts.imports):
        add(module, "", "", node)
    _mark_if_types(reader, node, count)
    return None


def _mark_if_types(reader: Reader, statement: Node, first: int) -> None:
    if child(statement, "type"):
        for each in reader.builder.facts.imports[first:]:
            each.is_inert = True


def _pass_on(reader: Reader, module: str, name: str, alias: str, node: Node) -> Expr:
    """A re-export binds no name in the file itself."""
    imported = reader.builder.add_import(module, name, alias, node, exported=True)
    reader.builder.facts.imports[-1].alias = ""
    if name in ("default", WHOLE_EXPORT):
        # These names are only looked for among a file's importers, so each step must hand on.
        reader.builder.facts.references[-1].alias = alias
    reader.builder.export(alias, imported, node)
    return imported


def _names(specifier: Node) -> tuple[str, str]:
    name = key_name(specifier.child_by_field_name("name"))
    return name, key_name(specifier.child_by_field_name("alias")) or name


def _export(reader: Reader, node: Node) -> Expr:
    builder, field = reader.builder, node.child_by_field_name
    clause = child(node, "export_clause")
    if (module := literal(field("source"))) is not None:
        first = len(builder.facts.imports)
        for each in parts(clause):
            _pass_on(reader, module, *_names(each), each)
        if whole := child(node, "namespace_export"):
            alias = key_name(next(iter(parts(whole)), None)) or "default"
            builder.export(alias, builder.add_import(module, "", "", node), node)
        elif not parts(clause):
            builder.add_import(module, "" if clause else "*", "", node, exported=True)
        _mark_if_types(reader, node, first)
    elif clause:
        for each in parts(clause):
            name, alias = _names(each)
            if builder.scope == FILE:
                builder.export(alias, name, each)
            else:
                builder.refer(name, each, "export")
    elif declaration := field("declaration"):
        _export_declaration(reader, node, declaration)
    elif value := field("value"):
        offer(reader, "default", value, node)
    elif child(node, "=") and parts(node):
        offer_whole(reader, parts(node)[-1], node)
    return None


def offer_whole(reader: Reader, value: Node, whole: Node) -> Expr:
    """`module.exports = value`, which an `import` sees as the default."""
    count = len(reader.builder.facts.references)
    expr = offer(reader, WHOLE_EXPORT, value, whole)
    for each in reader.builder.facts.references[count:]:
        if each.alias == WHOLE_EXPORT:
            reader.builder.refer(each.expr, whole, "export", name=each.name, alias="default")
    return expr


def _export_declaration(reader: Reader, node: Node, declaration: Node) -> None:
    scope, first = reader.builder.scope, len(reader.definitions)
    reader.value(declaration)
    for index in range(first, len(reader.definitions)):
        definition = reader.definitions[index]
        if definition.owner != scope or not definition.name:
            continue
        if decorators := node.children_by_field_name("decorator"):
            with reader.builder.inside(index):
                definition.decorators += tuple(decorator(reader, each) for each in decorators)
            definition.start_line, definition.span = line(node), (node.start_byte, node.end_byte)
        if child(node, "default"):
            reader.builder.export("default", definition.name, declaration)
        else:
            definition.exported = True


HANDLERS: Handlers = {"import_statement": _import, "export_statement": _export}
