"""Reads Swift's statements, conditions and patterns."""

from collections.abc import Sequence

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import Each, Expr, Item, Passed, either, last_name
from lain_server.languages.swift.expressions import ExpressionReader
from lain_server.languages.syntax import child, parts

_DEPTH = {"(": 1, ")": -1}
_BODY_STARTS = ("{", "else")


class SwiftReader(ExpressionReader):
    def __init__(self, builder: FactsBuilder) -> None:
        super().__init__(builder)
        self.on("if_statement while_statement", self._if)
        self.on("guard_statement", self._guard)
        self.on("for_statement", self._loop)
        self.on("switch_statement", self._switch)
        self.on("catch_block", self._catch)
        self.on("control_transfer_statement", self._transfer)
        self.on_contextual("statements function_body", self._statements)

    def pattern(self, nodes: Sequence[Node], subject: Expr, *, binds: bool = False) -> None:
        """Match `subject` against a pattern's parts. With `binds`, a bare name is a variable."""
        kinds = [each.type for each in nodes]
        if "as" in kinds or "type_annotation" in kinds:
            subject = self.value(nodes[-1])
            nodes = nodes[: kinds.index("as") if "as" in kinds else -1]
        subject, case, position = self.builder.shared(subject), None, 0
        for previous, each in zip([None, *kinds], nodes, strict=False):
            if each.type == "value_binding_pattern":
                binds = True
            elif each.type == "user_type":
                subject = self.value(each)
            elif each.type == "simple_identifier" and previous == ".":
                case = self.use(self.member(subject, each, ""))
            elif (
                each.type == "simple_identifier"
                and each.next_sibling
                and each.next_sibling.type == ":"
            ):
                continue
            elif each.type == "simple_identifier" and binds:
                self.bind(each, subject)
            elif each.type == "pattern":
                part: Expr = Passed(case, position) if case else Item(subject, position)
                if last_name(case) == "success":  # it may be the library's `Result`
                    part = either(part, Item(subject, 0))
                self.pattern(each.children, part if "(" in kinds else subject, binds=binds)
                position += 1
            elif each.is_named:
                self.expecting(subject, each)

    def _statements(self, node: Node, expected: Expr) -> Expr:
        """A body of one expression returns it."""
        with self.builder.block():
            if len(parts(node)) == 1:
                return self.final(node, expected)
            self.walk(node)
        return None

    def _transfer(self, node: Node) -> None:
        if child(node, "return") and parts(node):
            self.returning(node)
        elif not child(node, "break", "continue"):
            self.walk(node)

    def _if(self, node: Node) -> None:
        """Loops over `else if`, which nests as deep as it is long."""
        rest: Node | None = node
        while rest:
            with self.builder.block():
                after_conditions = self._conditions(rest)
                otherwise = child(rest, "else")
                start = otherwise.start_byte if otherwise else rest.end_byte
                self.values(each for each in after_conditions if each.start_byte < start)
            others = [each for each in after_conditions if each.start_byte > start]
            rest = others.pop() if others and others[-1].type == "if_statement" else None
            self.values(others)

    def _guard(self, node: Node) -> None:
        self.values(self._conditions(node))

    def _conditions(self, node: Node) -> list[Node]:
        """Reads the clauses, which the grammar leaves flat, and returns what follows them."""
        children = [each for each in node.children[1:] if not each.is_extra]
        clause: list[Node] = []
        depth = 0
        for index, each in enumerate(children):
            depth += _DEPTH.get(each.type, 0)
            if each.type in _BODY_STARTS or (each.type == "," and not depth):
                self._clause(clause)
                clause = []
                if each.type != ",":
                    return [later for later in children[index:] if later.is_named]
            else:
                clause.append(each)
        return [each for each in clause if each.is_named]

    def _clause(self, nodes: list[Node]) -> None:
        kinds = [each.type for each in nodes]
        if "=" in kinds:
            equals = kinds.index("=")
            self.pattern(nodes[:equals], (None, *self.values(nodes[equals + 1 :]))[-1])
        else:  # `if let name` unwraps a name and keeps its type
            self.values(each for each in nodes if each.is_named)

    def _loop(self, node: Node) -> None:
        item, source = node.child_by_field_name("item"), self.field(node, "collection")
        with self.builder.block():
            element = self.value(child(node, "type_annotation")) or Each(source)
            self.pattern(item.children if item else (), element, binds=True)
            self.values(each for each in parts(node) if each.type in ("where_clause", "statements"))

    def _switch(self, node: Node) -> None:
        subject = self.builder.shared(self.field(node, "expr"))
        for entry in parts(node)[1:]:
            with self.builder.block():
                for each in parts(entry):
                    if each.type == "switch_pattern":
                        self.pattern(each.children, subject)
                    else:
                        self.expecting(self.result if each.type == "statements" else None, each)

    def _catch(self, node: Node) -> None:
        with self.builder.block():
            self.builder.bind("error", None)
            self.pattern(parts(node), None)
