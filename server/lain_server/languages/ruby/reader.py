"""The state of the walk over a Ruby file."""

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import MARK, Arguments, Attr, Builtin, Expr, Namespace, This
from lain_server.languages.facts import FILE, Definition, UseKind
from lain_server.languages.syntax import text
from lain_server.languages.untyped import UntypedWalker
from lain_server.languages.walking import Handlers

CONSTANTS = ("constant", "scope_resolution")
IMPLICIT = MARK + "self"
"""Ends the name of a method that is called without a receiver."""
STATIC = MARK + "static"
"""Ends the name of a method that is looked for in the class, as by `super` in `def self.a`."""
STRING = Builtin("String")


def array(element: Expr) -> Expr:
    return Builtin("Array", (element,))


def literal(node: Node | None) -> str:
    """The text of a symbol, or of a string with nothing computed in it. Else empty."""
    if node and node.type in ("simple_symbol", "hash_key_symbol"):
        return text(node).lstrip(":")
    is_plain = node and node.type in ("string", "delimited_symbol") and node.named_child_count == 1
    content = node.named_children[0] if node and is_plain else None
    return text(content) if content and content.type == "string_content" else ""


class Reader(UntypedWalker):
    name_types = ("identifier", "constant")

    def __init__(self, builder: FactsBuilder, handlers: Handlers) -> None:
        super().__init__(builder, handlers)
        self.has_yard_tags = b"# @" in builder.source
        self.self_is_class = False
        self.defines_static = False
        """Inside `class << self`."""
        self.loose_fields: dict[str, Expr] = {}
        """Instance variables outside any class, as in a spec."""

    @property
    def this(self) -> Expr:
        return None if self.enclosing_type == FILE else This(self.self_is_class)

    def constant(
        self, node: Node, kind: UseKind = "value", arguments: Arguments | None = None
    ) -> Expr:
        if node.type == "constant":
            return self.builder.refer(text(node), node, kind, arguments)
        name, scope = node.child_by_field_name("name"), node.child_by_field_name("scope")
        if node.type != "scope_resolution" or name is None:
            return self.value(node)
        base = self.value(scope) if scope else Namespace("")
        return self.builder.member(base, name, kind, arguments)

    def send_to_self(self, name: str, place: Node, arguments: Arguments | None = None) -> Expr:
        """Records the method as called, or with no `arguments` as named."""
        this = self.this
        method = name + IMPLICIT if this is None else Attr(this, name + IMPLICIT)
        return self.builder.refer(
            method, place, "value" if arguments is None else "call", arguments
        )

    def define_method(self, name: str, node: Node, body: Node | None = None) -> Definition:
        """A method that a macro makes."""
        index = self.builder.define(name, "method", node, body=body, owner=self.enclosing_type)
        self.definitions[index].static = self.defines_static
        return self.definitions[index]
