"""Reads Python's import statements."""

from collections.abc import Iterator

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import Expr
from lain_server.languages.facts import FILE
from lain_server.languages.syntax import child, text


def read_import(builder: FactsBuilder, node: Node) -> Iterator[tuple[str, Expr]]:
    """Records the imports, and yields each name that they bind."""
    exported = builder.scope == FILE
    source = _dotted(node.child_by_field_name("module_name"))
    if star := child(node, "wildcard_import"):
        builder.add_import(source, "*", "", star, exported=exported)
    for each in node.children_by_field_name("name"):
        name = _dotted(each.child_by_field_name("name") or each)
        alias = text(each.child_by_field_name("alias"))
        if source:
            alias = alias or name
            yield alias, builder.add_import(source, name, alias, each, exported=exported)
            continue
        if not alias and "." in name:  # `import a.b` loads `a.b` and binds `a`
            builder.add_import(name, "", "", each)
            name = name.partition(".")[0]
        yield alias or name, builder.add_import(name, "", alias or name, each, exported=exported)


def _dotted(node: Node | None) -> str:
    return "".join(text(node).replace("\\", "").split())
