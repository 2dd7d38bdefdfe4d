"""Reads the names and types of C and C++. A pointer is read as what it points to."""

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.c.declarators import Declarator, bare, declarator, path_of, spelling
from lain_server.languages.expressions import (
    Arguments,
    Builtin,
    Expr,
    Instance,
    Lambda,
    Namespace,
    Special,
    Text,
)
from lain_server.languages.facts import Parameter, UseKind
from lain_server.languages.syntax import child, parts, text
from lain_server.languages.walking import Walker

PLAIN = Builtin("")
"""A number, or some other value that has no members of ours."""
_TYPE_NAMES = ("type_identifier", "template_type", "qualified_identifier")
_MAX_STEPS = 16


class TypeReader(Walker):
    def __init__(self, builder: FactsBuilder) -> None:
        super().__init__(builder)
        self.on("identifier qualified_identifier template_function", self.named)
        self.on("type_identifier template_type", self.type_)
        self.on("primitive_type sized_type_specifier", lambda _: PLAIN)
        self.on("type_descriptor", self._descriptor)
        self.on("dependent_type", lambda node: self.type_(node.children[-1]))
        self.on("decltype", self.last)
        self.on("attribute_specifier attribute_declaration statement_identifier", self.ignore)

    def named(self, node: Node, kind: UseKind = "value", given: Arguments | None = None) -> Expr:
        """A name, perhaps qualified. The template arguments of its last step are left unread."""
        if not node.child_count:
            return self.builder.name(node, kind, given)
        return self.steps(path_of(node), kind, given, node.children[0].type == "::")

    def steps(
        self, path: list[Node], kind: UseKind, given: Arguments | None = None, is_root: bool = False
    ) -> Expr:
        builder = self.builder
        expr: Expr = Namespace("") if is_root else None
        for step in path[-_MAX_STEPS:]:
            name = spelling(step)
            if step.type == "decltype":
                expr = self.value(step)
                continue
            expr = Special("scoped", (expr, Text(name))) if expr else name
            if step is not path[-1] or (kind == "value" and bare(step) is not step):
                self.template_arguments(step)
            if step is path[-1]:
                builder.refer(expr, step, kind, given, name=name)
            elif name != "std":
                builder.refer(expr, step, "type", name=name)
        return expr

    def template_arguments(self, node: Node) -> tuple[Expr, ...]:
        step = path_of(node)[-1]
        step = step.children[-1] if step.type == "dependent_name" else step
        return tuple([self.value(each) for each in parts(step.child_by_field_name("arguments"))])

    def type_(
        self, node: Node | None, kind: UseKind = "type", given: Arguments | None = None
    ) -> Expr:
        if node is None or node.type not in _TYPE_NAMES:
            return self.value(node)
        return Instance(self.named(node, kind, given), self.template_arguments(node))

    def declared_type(self, base: Expr, declared: Declarator) -> Expr:
        """For a function, what it returns."""
        for each in declared.extents:
            self.value(each)
        if declared.call is None:
            return base
        if trailing := child(declared.call, "trailing_return_type"):
            base = self.last(trailing)
        if declared.is_function:
            return base
        return Lambda(base, tuple([each.type for each in self.parameters(declared.call)]))

    def parameters(self, call: Node | None) -> tuple[Parameter, ...]:
        written = call.child_by_field_name("parameters") if call else None
        found = []
        for each in written.children if written else ():
            if each.type in ("...", "variadic_parameter"):
                found.append(Parameter("", "variadic", True))
            elif each.type.endswith("parameter_declaration") and each.text != b"void":
                found.append(self._parameter(each))
            elif each.type == "identifier":  # in the old style, with its type further down
                found.append(Parameter(text(each)))
        return tuple(found)

    def _parameter(self, node: Node) -> Parameter:
        declared = declarator(node.child_by_field_name("declarator"))
        type_ = self.declared_type(self.type_(node.child_by_field_name("type")), declared)
        if node.type == "variadic_parameter_declaration":
            return Parameter(text(declared.name), "variadic", True, type_)
        default = node.child_by_field_name("default_value")
        self.value(default)
        return Parameter(text(declared.name), optional=default is not None, type=type_)

    def _descriptor(self, node: Node) -> Expr:
        type_ = self.type_(node.child_by_field_name("type"))
        call = declarator(node.child_by_field_name("declarator")).call
        return (
            Lambda(type_, tuple([each.type for each in self.parameters(call)])) if call else type_
        )
