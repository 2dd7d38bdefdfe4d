"""Reads Python's import statements."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import Expr
from lain_server.languages.facts import FILE
from lain_server.languages.syntax import child, text

GUARD = re.compile(
    r"""if\s+(?:(?P<main>__name__\s*==\s*["']__main__["'])|(?:\w+\.)?TYPE_CHECKING)"""
    r"\s*(?::|$|and\b(?!.*\bor\b))"
)
"""Opens a block that no import of the file runs."""


def read_import(builder: FactsBuilder, node: Node) -> Iterator[tuple[str, Expr]]:
    """Records the imports, and yields each name that they bind."""
    exported, first = builder.scope == FILE, len(builder.facts.imports)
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
    if exported and node.start_point.column and _is_guarded(node):
        for imported in builder.facts.imports[first:]:
            imported.is_inert = True


def _is_guarded(node: Node) -> bool:
    while parent := node.parent:
        is_consequence = parent.type == "if_statement" and node.type == "block"
        if is_consequence and GUARD.match(f"if {text(parent.child_by_field_name('condition'))}"):
            return True
        node = parent
    return False


def _dotted(node: Node | None) -> str:
    return "".join(text(node).replace("\\", "").split())
