"""Reads Python's type annotations as the values that they describe."""

from collections.abc import Callable

from msgspec.structs import replace
from tree_sitter import Node

from lain_server.languages import syntax
from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import (
    NULL,
    Arguments,
    Builtin,
    Either,
    Expr,
    Instance,
    Lambda,
    This,
    either,
    last_name,
)
from lain_server.languages.facts import UseKind
from lain_server.languages.syntax import parts, text

GRAMMAR = "tree_sitter_python"
_WRAPPERS = frozenset(
    ["Annotated", "ClassVar", "Final", "Required", "NotRequired", "ReadOnly", "InitVar", "Mapped"]
)
_SAY_NOTHING = frozenset(
    ["Any", "object", "Final", "ClassVar", "TypeAlias", "type", "Type", "Callable"]
)


class Annotations:
    def __init__(
        self,
        builder: FactsBuilder,
        value: Callable[[Node], Expr],
        named: Callable[[Node, UseKind], Expr],
    ) -> None:
        self._builder = builder
        self._value = value
        self._named = named

    def read(self, node: Node | None, kind: UseKind = "type") -> Expr:
        if node is None:
            return None
        match node.type:
            case "identifier" | "attribute":
                return _instance(self._named(node, kind))
            case "member_type":
                base, name = parts(node)[0], parts(node)[-1]
                return _instance(self._builder.member(_class_of(self.read(base)), name, kind))
            case "type" | "parenthesized_expression" | "union_type" | "binary_operator" | "tuple":
                return either(*[self.read(each) for each in parts(node)])
            case "generic_type":
                base, *rest = parts(node)
                return self._generic(base, [part for each in rest for part in parts(each)], kind)
            case "subscript":
                base, *rest = parts(node)
                return self._generic(base, rest, kind)
            case "string":
                return self._quoted(node)
            case "none":
                return NULL
        self._value(node)
        return None

    def unrecorded(self, node: Node) -> Expr:
        """`read`, for a node whose references are recorded elsewhere."""
        references = self._builder.facts.references
        count = len(references)
        found = self.read(node)
        del references[count:]
        return found

    def type_variable(self, arguments: Arguments, node: Node) -> Arguments:
        """A `TypeVar`'s bound is a type, and often a quoted one."""
        for each in parts(node):
            value = each.child_by_field_name("value")
            if value and text(each.child(0)) == "bound":
                bound = self.read(value) if value.type == "string" else self.unrecorded(value)
                return replace(arguments, keywords=(("bound", bound),))
        return arguments

    def _generic(self, base: Node, given: list[Node], kind: UseKind) -> Expr:
        generic = self._named(base, kind)
        name = last_name(generic)
        if name in ("Literal", "Annotated"):
            for each in given[name == "Annotated" :]:
                self._value(each)
            return self.read(given[0]) if name == "Annotated" and given else Builtin("literal")
        if name == "Callable" and len(given) == 2:
            listed = given[0].child(0) if given[0].type == "type" else given[0]
            return Lambda(self.read(given[1]), tuple(map(self.read, parts(listed))))
        arguments = tuple(self.read(each) for each in given if each.text != b"...")
        if name in ("Optional", "Union") or name in _WRAPPERS:
            return either(*arguments)
        if name in ("type", "Type"):
            return _class_of(either(*arguments))
        return Instance(generic, arguments)

    def _quoted(self, node: Node) -> Expr:
        content = syntax.child(node, "string_content")
        if content is None:
            return None
        root = syntax.parse(quoted := b"(%b)" % (content.text or b""), GRAMMAR)
        if root.has_error or not (inner := parts(root.child(0))):
            return None
        references, demands = self._builder.facts.references, self._builder.facts.demands
        count, demanded = len(references), len(demands)
        # The readers take a node's text from the builder's source.
        whole, self._builder.source = self._builder.source, quoted
        found = self.read(inner[0])
        self._builder.source = whole
        del demands[demanded:]  # Quoted code does not run.
        for reference in references[count:]:
            reference.line += content.start_point[0]
        return found


def _instance(type_: Expr) -> Expr:
    name = last_name(type_)
    if name == "Self":
        return This()
    return None if name in _SAY_NOTHING else Instance(type_)


def _class_of(value: Expr) -> Expr:
    match value:
        case Instance(type_):
            return type_
        case This():
            return This(static=True)
        case Either(options):
            return either(*map(_class_of, options))
    return None
