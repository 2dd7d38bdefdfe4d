"""Reads Kotlin's types and annotations."""

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import NULL, Builtin, Expr, Lambda
from lain_server.languages.nominal import marks
from lain_server.languages.nominal.forms import RECEIVER_TYPE
from lain_server.languages.nominal.reader import Argument, Mention, Reader, name_of
from lain_server.languages.syntax import child, parts

TYPE_NODES = (
    "user_type",
    "nullable_type",
    "function_type",
    "parenthesized_type",
    "non_nullable_type",
)


class TypeReader(Reader):
    def __init__(self, builder: FactsBuilder) -> None:
        super().__init__(builder)
        self.on("user_type", lambda node: self.instance(self.type_mention(node)))
        self.on("nullable_type parenthesized_type non_nullable_type", self.typed)
        self.on("type_projection", lambda node: self.typed(node) or NULL)
        self.on("function_type", self._function_type)
        self.on("annotation file_annotation", self._annotation)

    def typed(self, node: Node | None) -> Expr:
        """A value of the first type among a node's children."""
        return self.value(child(node, *TYPE_NODES))

    def type_mention(self, node: Node) -> Mention:
        found = Mention(None)
        for each in parts(node):
            if each.type == "type_arguments":
                found = found._replace(types=self.values(parts(each)))
            elif each.type == "identifier" and found.node:
                found = self.member(self.use(found, "type"), each, marks.typed())
            elif each.type == "identifier":
                found = self.bare(each, marks.typed())
        return found

    def given(self, node: Node) -> list[Argument]:
        """The arguments in a node's brackets."""
        return [
            Argument(inner[-1], name_of(inner[0]) if child(each, "=") else "")
            for each in parts(child(node, "value_arguments"))
            if (inner := parts(each))
        ]

    def _function_type(self, node: Node) -> Expr:
        taken: list[Expr] = []
        *before, result = parts(node)
        for each in before:
            if each.type in TYPE_NODES:
                taken.append(Builtin(RECEIVER_TYPE, (self.value(each),)))
            elif each.type == "function_type_parameters":
                taken += [
                    self.typed(p) if p.type == "parameter" else self.value(p) for p in parts(each)
                ]
        return Lambda(self.value(result), tuple(taken))

    def _annotation(self, node: Node) -> Expr:
        found = None
        for each in parts(node):
            if written := each if each.type == "user_type" else child(each, "user_type"):
                type_ = self.type_mention(written)
                self.call(type_, self.given(each))
                found = type_.expr
        return found
