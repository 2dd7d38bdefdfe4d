"""Reads Go's statements, and the variables that they declare."""

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import Each, Expr, Item
from lain_server.languages.facts import DROPPED, GIVEN, RETURNED
from lain_server.languages.go.expression_reader import BOOL, ExpressionReader
from lain_server.languages.go.type_reader import returned
from lain_server.languages.syntax import child, parts, text

_BLOCKS = """block for_statement expression_switch_statement expression_case
    default_case communication_case"""


class StatementReader(ExpressionReader):
    def __init__(self, builder: FactsBuilder) -> None:
        super().__init__(builder)
        self.on(_BLOCKS, self.scoped)
        self.on("short_var_declaration receive_statement", self._short_declaration)
        self.on("if_statement", self._if)
        self.on("assignment_statement", self._assignment)
        self.on("return_statement", self._return)
        self.on("expression_statement defer_statement go_statement", self._statement)
        self.on("range_clause", self._range)
        self.on("type_switch_statement", self._type_switch)

    def assigned(self, count: int, right: Node | None) -> list[Expr]:
        """What each of `count` variables gets from the right side of an assignment."""
        written = parts(right) if right is None or right.type == "expression_list" else [right]
        values = [self.value(each) for each in written]
        if len(values) == 1 and values[0] and _is_call(written[0]):
            self.builder.unpack(values[0], count, written[0])
            if count > 1:
                return [Item(values[0], position) for position in range(count)]
        return (values + [None] * count)[:count]

    def _statement(self, node: Node) -> None:
        self.builder.demand(DROPPED, self.last(node), node)

    def _if(self, node: Node) -> None:
        with self.builder.block():
            branch: Node | None = node
            while branch and branch.type == "if_statement":
                self.field(branch, "initializer")
                self.builder.demand(GIVEN, self.field(branch, "condition"), branch, BOOL)
                self.field(branch, "consequence")
                branch = branch.child_by_field_name("alternative")
            self.value(branch)

    def _assignment(self, node: Node) -> None:
        left = parts(node.child_by_field_name("left"))
        values = self.assigned(len(left), node.child_by_field_name("right"))
        for target, value in zip(left, values, strict=True):
            if target.text != b"_":
                references = self.builder.facts.references
                wanted = self.value(target)
                if references and references[-1].expr is wanted:
                    references[-1].kind = "write"
                self.builder.demand(GIVEN, value, target, wanted)

    def _return(self, node: Node) -> None:
        values = [self.value(each) for listed in parts(node) for each in parts(listed)]
        declared = [each.type for each in self.results]
        wanted = declared if len(values) == len(declared) else [returned(self.results)]
        for value, type_ in zip(values, wanted, strict=False):
            self.builder.demand(RETURNED, value, node, type_)

    def _short_declaration(self, node: Node) -> None:
        left = parts(node.child_by_field_name("left"))
        self._bind(node, left, self.assigned(len(left), node.child_by_field_name("right")))

    def _range(self, node: Node) -> None:
        source = self.builder.shared(self.field(node, "right"))
        values: list[Expr] = [source and Each(source), source and Item(source)]
        self.builder.demand(DROPPED, values[0], node)
        self._bind(node, parts(node.child_by_field_name("left")), values)

    def _bind(self, node: Node, names: list[Node], values: list[Expr]) -> None:
        declares, innermost = child(node, ":="), self.builder.variables.maps[0]
        for name, value in zip(names, values, strict=False):
            if not declares:
                self.value(name)
            elif innermost.get(text(name)) is None:  # `:=` only assigns to what its block has
                self.builder.bind(text(name), value)

    def _type_switch(self, node: Node) -> None:
        builder = self.builder
        with builder.block():
            self.field(node, "initializer")
            subject = self.field(node, "value")
            alias = text(node.child_by_field_name("alias"))
            for case in node.named_children:
                if case.type in ("type_case", "default_case"):
                    listed = [each for each in case.children_by_field_name("type") if each.is_named]
                    types = [self.value(each) for each in listed]
                    with builder.block():
                        is_narrowed = len(listed) == 1 and listed[0].text != b"nil"
                        builder.bind(alias, types[0] if is_narrowed else subject)
                        self.value(child(case, "statement_list"))


def _is_call(node: Node) -> bool:
    """Anything else that fills two variables gives a value and then a flag."""
    return node.type in ("call_expression", "type_conversion_expression")
