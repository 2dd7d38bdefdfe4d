"""Reads Swift's expressions."""

import re

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import (
    NULL,
    Attr,
    Builtin,
    Expr,
    Instance,
    Item,
    Special,
    Super,
    Text,
    This,
    last_name,
)
from lain_server.languages.nominal import marks
from lain_server.languages.nominal.reader import Argument, Mention, name_of
from lain_server.languages.swift.types import TypeReader, after, array_of
from lain_server.languages.syntax import child, parts, text

BOOL = Builtin("Bool")
MEMBERWISE = "memberwise"

_OPERATIONS = """additive_expression multiplicative_expression comparison_expression
    conjunction_expression disjunction_expression range_expression bitwise_operation
    infix_expression"""
_OPERATORS = frozenset([*_OPERATIONS.split(), "equality_expression", "prefix_expression"])
_CHAINS = "call_expression navigation_expression prefix_expression"
_SHORTHAND = re.compile(rb"\$(\d)")


class ExpressionReader(TypeReader):
    def __init__(self, builder: FactsBuilder) -> None:
        super().__init__(builder)
        self.on("simple_identifier", lambda node: self.use(self.mention(node)))
        self.on("constructor_expression", lambda node: self._call(node, None))
        self.on("directly_assignable_expression interpolated_expression", self._value_part)
        self.on("try_expression await_expression as_expression", self.last)
        self.on("postfix_expression", lambda node: self.value(parts(node)[0]))
        self.on("key_path_expression", lambda node: self.last(node) and None)
        self.on("selector_expression", self._selector)
        self.on("tuple_expression", self.grouped)
        self.on("assignment", self._assignment)
        self.on("equality_expression nil_coalescing_expression", self._alike)
        self.on(_OPERATIONS, self.operands)
        self.on("line_string_literal multi_line_string_literal", self._string)
        self.on_contextual(_CHAINS, self._chain)
        self.on_contextual("lambda_literal", self._lambda)
        self.on_contextual("ternary_expression", self.conditional)
        self.on_contextual("array_literal", self._array)
        self.on_contextual("dictionary_literal", self._dictionary)
        self.on_constant("self_expression", This())
        self.on_constant("super_expression", Super())
        self.on_constant("nil_literal", NULL)
        self.on_constant("boolean_literal", BOOL)
        self.on_constant("integer_literal", Builtin("Int"))
        self.on_constant("real_literal", Builtin("Double"))
        self.on_constant("value_argument_label directive statement_label availability_condition")

    def is_contextual(self, node: Node) -> bool:
        """Of the chains, only one that starts with a dot, as `.red` does, needs its context."""
        if node.type in _CHAINS:
            return self.builder.source[node.start_byte : node.start_byte + 1] == b"."
        return super().is_contextual(node)

    def mention(self, node: Node, expected: Expr = None, *, called: bool = False) -> Mention:
        node, expected = self._last_operand(node, expected)
        name = _final_name(node)
        if name is None:
            if node.type == "user_type":
                return self.type_mention(node)
            return Mention(self.expecting(expected, node))
        mark = marks.called(name_of(name)) if called else marks.VALUE
        if node.type == "simple_identifier":
            return Mention(This(static=True)) if node.text == b"Self" else self.bare(node, mark)
        if node.type == "prefix_expression":
            return self.member(expected, name, mark)
        base = self.use(self.mention(parts(node)[0], expected))
        if name.type == "integer_literal":
            return Mention(Item(base, int(text(name).replace("_", ""))))
        if name.text == b"self":
            return Mention(Builtin("Class", (Instance(base),)))
        return self.member(base, name, mark)

    def _last_operand(self, node: Node, expected: Expr) -> tuple[Node, Expr]:
        """The grammar reads `a + b.c()` as `(a + b.c)()`, and `!f()` as `(!f)()`."""
        while node.type in _OPERATORS and not child(node, ".") and (inner := parts(node)):
            expected = (None, *self.values(inner[:-1]))[-1]
            node = inner[-1]
        return node, expected

    def _chain(self, node: Node, expected: Expr) -> Expr:
        if node.type == "call_expression":
            return self._call(node, expected)
        if _final_name(node) is None:
            operand = self.last(node)
            return BOOL if child(node, "bang") else operand
        return self.use(self.mention(node, expected))

    def _call(self, node: Node, expected: Expr) -> Expr:
        target, suffix = parts(node)[0], parts(node)[-1]
        closures = [each for each in parts(suffix) if each.type == "lambda_literal"]
        if not child(suffix, "value_arguments") and _ends_in_brackets(target):
            target, suffix = parts(target)[0], parts(target)[-1]  # `f(a) { }`, read as two calls
        brackets = child(suffix, "value_arguments")
        if brackets and child(brackets, "["):
            base = self.use(self.mention(target))
            self.walk(suffix)
            return base and self.builder.shared(Item(base))
        if target.type in ("array_literal", "dictionary_literal"):  # `[Foo]()`
            self.walk(suffix)
            held = tuple(map(Instance, self.values(parts(target))))
            return Builtin("Array" if len(held) == 1 else "Dictionary", held)
        given = [
            Argument(parts(each)[-1], name_of(each.child_by_field_name("name")))
            for each in parts(brackets)
            if parts(each)
        ]
        given += [Argument(each, trailing=True) for each in closures]
        callee = self.mention(target, expected, called=True)
        self._labels(callee.expr, given)
        return self.call(callee, given)

    def _labels(self, callee: Expr, given: list[Argument]) -> None:
        """In a struct's memberwise initialiser, each label names a property."""
        if isinstance(callee, Attr) and last_name(callee) == "init":
            callee = callee.base
        elif not last_name(callee)[:1].isupper():
            return
        for each in (argument for argument in given if argument.label):
            property_ = Special(MEMBERWISE, (callee, Text(each.label)))
            self.builder.refer(property_, each.node, "write", name=each.label)

    def _selector(self, node: Node) -> None:
        for each in parts(node):
            target = parts(each)[0] if each.type == "call_expression" else each
            self.use(self.mention(target, called=True))

    def _value_part(self, node: Node) -> Expr:
        return self.value(parts(node)[-1]) if parts(node) else None

    def _assignment(self, node: Node) -> None:
        written = parts(node)[0]
        target = self.use(self.mention(next(iter(parts(written)), written)), "write")
        self.expecting(target, parts(node)[-1])

    def _alike(self, node: Node) -> Expr:
        """`a == .b` and `a ?? .b`: the left side says what the right one is."""
        left = self.builder.shared(self.value(parts(node)[0]))
        right = self.expecting(left, parts(node)[-1])
        return BOOL if node.type == "equality_expression" else left or right

    def _array(self, node: Node, expected: Expr) -> Expr:
        element = expected and self.builder.shared(Item(expected))
        return array_of(self.one_of([self.expecting(element, each) for each in parts(node)]))

    def _dictionary(self, node: Node, expected: Expr) -> Expr:
        wanted = expected and self.builder.shared(Item(expected))
        keys = self.values(node.children_by_field_name("key"))
        stored = [self.expecting(wanted, each) for each in node.children_by_field_name("value")]
        return Builtin("Dictionary", (self.one_of(keys), self.one_of(stored)))

    def _string(self, node: Node) -> Expr:
        return self.string(node, "String", node.children_by_field_name("interpolation"))

    def _lambda(self, node: Node, expected: Expr) -> Expr:
        header, body = node.child_by_field_name("type"), child(node, "statements")
        for capture in parts(node.child_by_field_name("captures")):
            if value := after(capture, "="):
                self.bind(capture.child_by_field_name("name"), self.value(value))
        parameters: list[tuple[str, Expr]] = [
            (name_of(each.child_by_field_name("name")), self.value(after(each, ":")))
            for each in parts(child(header, "lambda_function_type_parameters"))
        ]
        if header:
            self.value(after(header, "->"))
        elif numbers := _SHORTHAND.findall(node.text or b""):
            parameters = [(f"${number}", None) for number in range(int(max(numbers)) + 1)]
        return self.closure(expected, parameters, lambda: self.value(body))


def _ends_in_brackets(node: Node) -> bool:
    return node.type == "call_expression" and (node.text or b"").endswith(b")")


def _final_name(node: Node) -> Node | None:
    """The name in `a`, `.a` or `b.a`."""
    if node.type == "navigation_expression":
        return next(iter(parts(parts(node)[-1])), None)
    if node.type == "prefix_expression" and child(node, "."):
        return child(node, "simple_identifier")
    return node if node.type == "simple_identifier" else None
