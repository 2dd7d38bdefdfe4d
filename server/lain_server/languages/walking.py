"""A walk over a syntax tree whose stack stays shallow, however deeply the source nests."""

from collections.abc import Callable, Mapping
from types import MethodType
from typing import Any

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import Expr, either

_MAX_DEPTH = 100
_MAX_OPTIONS = 8

Handlers = Mapping[str, Callable[[Any, Node], Expr]]
"""By node type, functions that take the walker and a node."""


def always(value: Expr) -> Callable[[object, Node], Expr]:
    """The handler of a node with nothing to read inside."""
    return lambda walker, node: value


class Walker:
    """Subclasses fill in `readers`. A node without one is searched for nodes that have one."""

    def __init__(self, builder: FactsBuilder) -> None:
        self.builder = builder
        self.readers: dict[str, Callable[[Node], Expr]] = {}
        self._depth = 0

    def on(self, types: str, read: Callable[[Node], Expr]) -> None:
        self.readers.update(dict.fromkeys(types.split(), read))

    def adopt(self, handlers: Handlers) -> None:
        self.readers.update({kind: MethodType(read, self) for kind, read in handlers.items()})

    def value(self, node: Node | None) -> Expr:
        """Records the references in `node`, and returns what it is."""
        if node is None:
            return None
        if self._depth > _MAX_DEPTH:
            self.mentions(node)
            return None
        self._depth += 1
        value = (self.readers.get(node.type) or self.walk)(node)
        self._depth -= 1
        return value

    def field(self, node: Node, name: str) -> Expr:
        return self.value(node.child_by_field_name(name))

    def walk(self, node: Node) -> None:
        """Reads everything inside `node`."""
        readers, pending = self.readers, node.named_children[::-1]
        while pending:
            each = pending.pop()
            if each.type in readers:
                self.value(each)
            elif each.child_count:
                pending += each.named_children[::-1]

    def scoped(self, node: Node) -> None:
        with self.builder.block():
            self.walk(node)

    def last(self, node: Node) -> Expr:
        """Reads everything inside `node`, and returns what its last part is."""
        value = None
        for each in node.named_children:
            if not each.is_extra or each.is_error:
                value = self.value(each)
        return value

    def any_of(self, values: list[Expr]) -> Expr:
        """One of these, in a small form that keeps the current scope."""
        options = list(dict.fromkeys(values))
        if len(options) > _MAX_OPTIONS:
            options[_MAX_OPTIONS:] = [None]
        return self.builder.shared(either(*options))

    def ignore(self, node: Node) -> None:
        """For a node that names nothing."""

    def mentions(self, node: Node) -> None:
        """Records each identifier by itself, for code whose structure cannot be followed."""
        pending, previous = [node], ""
        while pending:
            each = pending.pop()
            if each.child_count:
                pending += each.children[::-1]
                continue
            kind = each.type
            if kind.endswith("identifier") and previous in (".", "->", "::"):
                self.builder.member(None, each)
            elif kind.endswith("identifier"):
                self.builder.name(each)
            previous = kind
