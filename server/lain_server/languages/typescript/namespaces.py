"""Reads namespaces, and the `declare` blocks that add to other modules or to the global scope."""

from tree_sitter import Node

from lain_server.languages.expressions import Attr, Expr
from lain_server.languages.syntax import child, parts, text
from lain_server.languages.typescript.classes import read_interface
from lain_server.languages.typescript.forms import GLOBAL
from lain_server.languages.typescript.reader import Reader, literal
from lain_server.languages.walking import Handlers


def _namespace(reader: Reader, node: Node) -> Expr:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    module, index = literal(name), reader.builder.scope
    for part in [""] if module else text(name).split("."):
        is_inner = index != reader.builder.scope
        index = reader.define(part, "module", node, body, owner=index)
        reader.definitions[index].exported = is_inner
    with reader.builder.inside(index):
        outer, reader.module_blocks = reader.module_blocks, len(reader.builder.variables.maps)
        for each in parts(body):
            if not module or not _augment(reader, module, each):
                reader.value(each)
        reader.module_blocks = outer
    return None


def _augment(reader: Reader, module: str, node: Node) -> bool:
    """An interface in `declare module "m"` adds to the type of that name in `m`."""
    node = node.child_by_field_name("declaration") or node
    name = node.child_by_field_name("name")
    if node.type != "interface_declaration" or name is None:
        return False
    receiver = Attr(reader.builder.add_import(module, "", "", name), text(name))
    reader.builder.refer(receiver, name, "type")
    body = node.child_by_field_name("body")
    read_interface(reader, node, reader.define(name, "extension", node, body, receiver=receiver))
    return True


def _ambient(reader: Reader, node: Node) -> Expr:
    scope, first = reader.builder.scope, len(reader.definitions)
    global_block = child(node, "statement_block")
    for each in parts(global_block or node):
        reader.value(each)
    for definition in reader.definitions[first:]:
        if global_block and definition.owner == scope:
            definition.exported, definition.namespace = True, GLOBAL
        elif definition.owner != scope and reader.definitions[definition.owner].kind == "module":
            definition.exported = True
    return None


def _alias(reader: Reader, node: Node) -> Expr:
    """`import A = B.C`."""
    name, *rest = parts(node)
    for target in rest:
        value = reader.named(target)
        reader.definitions[reader.define(name, "variable", node)].type = value
    return None


HANDLERS: Handlers = {
    "internal_module": _namespace,
    "module": _namespace,
    "ambient_declaration": _ambient,
    "import_alias": _alias,
}
