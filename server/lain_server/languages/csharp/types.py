"""Reads C#'s names and types."""

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import NULL, Builtin, Expr, Namespace
from lain_server.languages.facts import UseKind
from lain_server.languages.nominal import marks
from lain_server.languages.nominal.library import TUPLE
from lain_server.languages.nominal.reader import Mention, Reader
from lain_server.languages.syntax import parts, text

_NAMED_TYPES = frozenset({"identifier", "generic_name", "qualified_name", "alias_qualified_name"})


def array_of(element: Expr) -> Expr:
    return Builtin("Array", (element,))


class TypeReader(Reader):
    def __init__(self, builder: FactsBuilder) -> None:
        super().__init__(builder)
        self.on("qualified_name", self.type)
        self.on("predefined_type", lambda node: Builtin(text(node)))
        self.on("array_type", lambda node: array_of(self.typed(node)))
        self.on("nullable_type ref_type pointer_type scoped_type tuple_element", self.typed)
        self.on("tuple_type", lambda node: Builtin(TUPLE, self.values(parts(node))))
        self.on_constant("implicit_type")

    def typed(self, node: Node) -> Expr:
        """A value of the type in a node's `type` field."""
        return self.type(node.child_by_field_name("type"))

    def type(self, node: Node | None, kind: UseKind = "type") -> Expr:
        if node is None or node.type not in _NAMED_TYPES:
            return self.value(node)
        return None if node.text == b"dynamic" else self.instance(self.type_mention(node), kind)

    def type_mention(self, node: Node) -> Mention:
        if node.type not in _NAMED_TYPES:
            return Mention(self.value(node))
        if node.type in ("identifier", "generic_name"):
            name, types = self.simple_name(node)
            return self.bare(name, marks.typed(len(types)))._replace(types=types)
        name, types = self.simple_name(parts(node)[-1])
        outer: Expr = Namespace("")
        if node.type == "qualified_name":
            outer = self.use(self.type_mention(parts(node)[0]), "type")
        return self.member(outer, name, marks.typed(len(types)))._replace(types=types)

    def simple_name(self, node: Node) -> tuple[Node, tuple[Expr, ...]]:
        """An identifier and its type arguments."""
        if node.type != "generic_name":
            return node, ()
        name, given = parts(node)[0], parts(node)[-1]
        types = tuple([self.type(each) for each in parts(given)])
        return name, types or (NULL,) * (text(given).count(",") + 1)
