"""Reads the statements of C and C++, and their local variables."""

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.c.declarators import Declarator, declarator
from lain_server.languages.c.expression_reader import ExpressionReader
from lain_server.languages.expressions import Arguments, Each, Expr, Item
from lain_server.languages.syntax import child, parts, text

_BRACKETED = ("argument_list", "initializer_list")


class StatementReader(ExpressionReader):
    def __init__(self, builder: FactsBuilder, is_cpp: bool) -> None:
        super().__init__(builder)
        self.is_cpp = is_cpp
        self.is_local = False
        """Whether a declaration here is of a local variable."""
        self.on("compound_statement", self._compound)
        self.on("for_statement while_statement switch_statement", self.scoped)
        self.on("if_statement", self._if)
        self.on("for_range_loop", self._range_loop)
        self.on("catch_clause", self._catch)

    def local_declaration(self, node: Node) -> None:
        written = node.child_by_field_name("type")
        is_extern = any(each.text == b"extern" for each in node.children[:1])
        type_ = self.builder.shared(self.type_(written))
        for each in node.children_by_field_name("declarator"):
            declared = declarator(each)
            if is_extern or (declared.is_function and not self.is_cpp):
                self.builder.variables.maps[0][text(declared.name)] = text(declared.name)
                self.value(declared.name)
                continue
            initial = each.child_by_field_name("value") or node.child_by_field_name("value")
            self._declare(declared.name, self.initial_value(written, type_, declared, initial))

    def initial_value(
        self, written: Node | None, type_: Expr, declared: Declarator, initial: Node | None
    ) -> Expr:
        """What a variable holds. Where declaring it runs a constructor, that is recorded."""
        constructs = self.is_cpp and not declared.is_indirect and not _has_body(written)
        if declared.is_function:  # the grammar cannot tell `Lock held(mutex);` from a prototype
            given = tuple([each.type for each in self.parameters(declared.call)])
            return self.type_(written, "call", Arguments(given)) if constructs else type_
        if constructs and (initial is None or initial.type in _BRACKETED):
            return self.constructed(written, initial)
        type_ = self.declared_type(type_, declared)
        if initial is not None and initial.type == "initializer_list":
            self.initialize(initial, type_)
            return type_
        value = self.value(initial)
        return value if type_ is None else type_

    def _declare(self, name: Node | None, value: Expr) -> None:
        if name and name.type == "structured_binding_declarator":
            value = self.builder.shared(value)
            for position, each in enumerate(parts(name)):
                self.builder.bind(text(each), value and Item(value, position))
        elif name:
            self.builder.bind(text(name), value)

    def _compound(self, node: Node) -> None:
        outer, self.is_local = self.is_local, True
        self.scoped(node)
        self.is_local = outer

    def _if(self, node: Node) -> None:
        """A loop keeps a long chain of `else if` from nesting."""
        with self.builder.block():
            branch: Node | None = node
            while branch and branch.type == "if_statement":
                otherwise = branch.child_by_field_name("alternative")
                for each in branch.named_children:
                    if each != otherwise:
                        self.value(each)
                branch = next(reversed(parts(otherwise)), None)
            self.value(branch)

    def _range_loop(self, node: Node) -> None:
        with self.builder.block():
            self.field(node, "initializer")
            type_, source = self.type_(node.child_by_field_name("type")), self.field(node, "right")
            name = declarator(node.child_by_field_name("declarator")).name
            self._declare(name, type_ or (source and Each(source)))
            self.field(node, "body")

    def _catch(self, node: Node) -> None:
        with self.builder.block():
            for each in self.parameters(node):
                self.builder.bind(each.name, each.type)
            self.field(node, "body")


def _has_body(written: Node | None) -> bool:
    return child(written, "field_declaration_list", "enumerator_list") is not None
