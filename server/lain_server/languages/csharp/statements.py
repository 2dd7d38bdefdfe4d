"""Reads C#'s statements, patterns and queries, which bind local variables."""

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.csharp.expressions import ExpressionReader
from lain_server.languages.csharp.types import array_of
from lain_server.languages.expressions import Builtin, Each, Expr, Item
from lain_server.languages.syntax import child, parts

_BLOCKS = "block for_statement using_statement catch_clause fixed_statement"
_SILENT = """goto_statement preproc_if preproc_define preproc_undef preproc_pragma
    preproc_region preproc_endregion extern_alias_directive"""
_DESIGNATIONS = ("parenthesized_variable_designation", "tuple_pattern")


class CSharpReader(ExpressionReader):
    def __init__(self, builder: FactsBuilder) -> None:
        super().__init__(builder)
        self._subject: Expr = None
        """What the pattern being read is matched against."""
        self.on(_BLOCKS, self.scoped)
        self.on("variable_declaration", self._variables)
        self.on("assignment_expression", self._assignment)
        self.on("expression_statement", self.statement)
        self.on("foreach_statement", self._loop)
        self.on("return_statement", self.returning)
        self.on("labeled_statement", lambda node: self.value(parts(node)[-1]))
        self.on(
            "catch_declaration declaration_pattern var_pattern recursive_pattern", self._pattern
        )
        self.on("type_pattern", self.typed)
        self.on("is_pattern_expression switch_statement", self._matching)
        self.on("query_expression", self._query)
        self.on_contextual("switch_expression", self._switch)
        self.on_contextual("declaration_expression", self._declared)
        self.on_constant(_SILENT)

    def _variables(self, node: Node) -> None:
        type_ = self.typed(node)
        for each in parts(node):
            if each.type == "variable_declarator":
                value = self.given_as(type_, parts(each)[-1]) if child(each, "=") else None
                self._designate(parts(each)[0], type_ or value)

    def _designate(self, target: Node | None, value: Expr) -> None:
        """Bind a name, or take `value` apart for `(a, b)`."""
        if target is None or target.type == "identifier":
            self.bind(target, value)
        elif target.type == "declaration_expression":
            self._declared(target, value)
        elif target.type in _DESIGNATIONS:
            value = self.builder.shared(value)
            for position, each in enumerate(parts(target)):
                self._designate(each, value and Item(value, position))
        elif target.type == "tuple_expression":
            for position, each in enumerate(parts(target)):
                self.expecting(value and Item(value, position), each.children[-1])

    def _declared(self, node: Node, expected: Expr) -> Expr:
        """`out var x`, and the left side of `var (a, b) = pair`."""
        value = self.typed(node) or expected
        self._designate(parts(node)[-1], value)
        return value

    def _assignment(self, node: Node) -> Expr:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left and left.type in ("declaration_expression", "tuple_expression"):
            self._designate(left, self.value(right))
            return None
        target = self.use(self.mention(left), "write")
        (self.given_as if child(node, "=") else self.expecting)(target, right)
        return target

    def _loop(self, node: Node) -> None:
        source = self.field(node, "right")
        with self.builder.block():
            self._designate(node.child_by_field_name("left"), self.typed(node) or Each(source))
            self.field(node, "body")

    def _pattern(self, node: Node) -> None:
        subject = self._subject
        matched = self.builder.shared(self.typed(node) or subject)
        for each in parts(child(node, "property_pattern_clause")):
            self._subpattern(matched, each)
        for position, each in enumerate(parts(child(node, "positional_pattern_clause"))):
            self._subject = matched and Item(matched, position)
            self.value(each.children[-1] if each.child_count else None)
        self._subject = subject
        self._designate(node.child_by_field_name("name") or child(node, *_DESIGNATIONS), matched)

    def _subpattern(self, holder: Expr, node: Node) -> None:
        path, pattern = parts(node)[:-1], parts(node)[-1:]
        names: list[Node | None] = []
        while path and path[0].type == "member_access_expression":
            names.append(path[0].child_by_field_name("name"))
            path = parts(path[0])[:1]
        for name in [*path[:1], *reversed(names)]:
            holder = self.use(self.member(holder, name))
        self._subject = holder
        self.values(pattern)

    def _matching(self, node: Node) -> Expr:
        subject, *patterns = parts(node)
        outer, self._subject = self._subject, self.builder.shared(self.value(subject))
        self.values(patterns)
        self._subject = outer
        return Builtin("bool")

    def _switch(self, node: Node, expected: Expr) -> Expr:
        subject, *arms = parts(node)
        outer, self._subject = self._subject, self.builder.shared(self.value(subject))
        results = []
        for arm in arms:
            with self.builder.block():
                results.append(self.final(arm, expected))
        self._subject = outer
        return self.one_of(results)

    def _query(self, node: Node) -> Expr:
        selected = None
        with self.builder.block():
            for clause in parts(node):
                name = clause.child_by_field_name("name")
                rest = [
                    each for each in parts(clause) if name and each.start_byte > name.start_byte
                ]
                if rest:
                    source = self.value(rest[0])
                    ranged = source if clause.type == "let_clause" else Each(source)
                    self.bind(name, self.typed(clause) or ranged)
                    self.values(rest[1:])
                elif clause.type == "identifier":
                    self.bind(clause, None)
                else:
                    value = self.last(clause)
                    selected = value if clause.type == "select_clause" else None
        return array_of(selected)
