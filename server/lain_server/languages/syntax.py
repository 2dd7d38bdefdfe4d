"""Helpers for reading tree-sitter's trees."""

import importlib
from collections.abc import Iterator
from functools import cache

from tree_sitter import Language, Node, Parser


@cache
def grammar(package: str, entry: str = "language") -> Language:
    return Language(getattr(importlib.import_module(package), entry)())


def parse(source: bytes, package: str, entry: str = "language") -> Node:
    """The root of a tree, as in `parse(source, "tree_sitter_go")`."""
    return Parser(grammar(package, entry)).parse(source).root_node


def text(node: Node | None) -> str:
    return (node.text or b"").decode("utf-8", "replace") if node else ""


def line(node: Node) -> int:
    return node.start_point[0] + 1


def child(node: Node | None, *types: str) -> Node | None:
    """The first child of one of these types."""
    for each in node.children if node else ():
        if each.type in types:
            return each
    return None


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    named = node.named_children if node else []
    for each in named:
        if each.is_extra:  # Rare, and a second list takes longer than looking.
            return [each for each in named if not each.is_extra]
    return named


def left_chain(node: Node) -> list[Node]:
    """The operations of `a + b + c`, which nest as deep as they are long, from the innermost."""
    chain = [node]
    while (inner := chain[-1].children[0]).type == node.type:
        chain.append(inner)
    return chain[::-1]


def errors(root: Node) -> Iterator[Node]:
    """The outermost nodes that the parser skipped or made up, in order."""
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        inner = [] if node.is_error else [each for each in node.children if each.has_error]
        if not inner:
            yield node
        pending.extend(reversed(inner))


def error_line(error: Node) -> int:
    """An error node may begin with statements that are whole."""
    suspects = (each for each in error.children if each.has_error or not each.child_count)
    return line(next((each for each in suspects if each.is_error or not each.is_extra), error))
