"""Reads Swift's types."""

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import Builtin, Expr, Instance, Lambda, This, either
from lain_server.languages.facts import UseKind
from lain_server.languages.nominal import marks
from lain_server.languages.nominal.library import TUPLE
from lain_server.languages.nominal.reader import Mention, Reader
from lain_server.languages.syntax import child, parts, text

_WRAPPERS = """optional_type opaque_type existential_type metatype type_annotation tuple_type_item
    type_parameter_pack type_pack_expansion"""


def array_of(element: Expr) -> Expr:
    return Builtin("Array", (element,))


def after(node: Node, token: str) -> Node | None:
    """The type or the value that follows a token such as `->`, past any attributes."""
    found = child(node, token)
    found = found.next_named_sibling if found else None
    while found and (found.is_extra or found.type.endswith("modifiers")):
        found = found.next_named_sibling
    return found


class TypeReader(Reader):
    def __init__(self, builder: FactsBuilder) -> None:
        super().__init__(builder)
        self.on("user_type", self.type)
        self.on("type_identifier", lambda node: self.use(self.bare(node, marks.typed()), "type"))
        self.on(_WRAPPERS, self._wrapped)
        self.on("array_type", lambda node: array_of(self.last(node)))
        self.on("dictionary_type", lambda node: Builtin("Dictionary", self.values(parts(node))))
        self.on("protocol_composition_type", lambda node: either(*self.values(parts(node))))
        self.on("tuple_type", self.grouped)
        self.on("function_type", self._function_type)
        self.on("attribute", self._attribute)

    def type(self, node: Node | None, kind: UseKind = "type") -> Expr:
        if node is None or node.type != "user_type":
            return self.value(node)
        if node.text == b"Self":
            return Instance(This(static=True))
        if (node.text or b"").startswith(b"Optional<"):
            return self.last(parts(node)[-1])
        return self.instance(self.type_mention(node), kind)

    def type_mention(self, node: Node) -> Mention:
        found = Mention(None)
        for each in parts(node):
            if each.type == "type_arguments":
                found = found._replace(types=self.values(parts(each)))
            elif each.text == b"Self":
                found = Mention(This(static=True))
            elif found.expr is None:
                found = self.bare(each, marks.typed())
            elif each.text not in (b"Type", b"Protocol"):
                found = self.member(self.use(found, "type"), each, marks.typed())
        return found

    def grouped(self, node: Node) -> Expr:
        """Brackets around one type or value only group it."""
        labels = node.children_by_field_name("name")
        items = self.values(each for each in parts(node) if each not in labels)
        return items[0] if len(items) == 1 else Builtin(TUPLE, items)

    def _wrapped(self, node: Node) -> Expr:
        inner = [each for each in parts(node) if each.type.endswith("type")]
        return self.value(inner[-1]) if inner else None

    def _function_type(self, node: Node) -> Expr:
        taken = self.values(parts(node.child_by_field_name("params")))
        return Lambda(self.value(after(node, "->")), taken)

    def _attribute(self, node: Node) -> Expr:
        """A property wrapper or a result builder is a use of its type. The rest are keywords."""
        name, *arguments = parts(node)
        if not (name.text or b"")[:1].isupper():
            return None
        self.values(each for each in arguments if text(each.next_sibling) != ":")
        return self.use(self.type_mention(name), "type")
