"""Reads Kotlin's names, calls and lambdas."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import (
    NULL,
    Builtin,
    Expr,
    Instance,
    Item,
    Super,
    This,
)
from lain_server.languages.kotlin.types import TypeReader
from lain_server.languages.nominal import forms, marks
from lain_server.languages.nominal.library import TUPLE
from lain_server.languages.nominal.reader import Argument, Mention, name_of
from lain_server.languages.syntax import child, line, parts, text

BOOLEAN = Builtin("Boolean")

_WORDS: dict[bytes | None, Expr] = {b"null": NULL, b"true": BOOLEAN, b"false": BOOLEAN}
_DECLARING = (b"class", b"interface", b"fun", b"typealias")
_IDENTIFIER = re.compile(r"[^\W\d]\w*")
_MAX_RECEIVERS = 6


class ExpressionReader(TypeReader):
    def __init__(self, builder: FactsBuilder) -> None:
        super().__init__(builder)
        self._receivers: list[tuple[str, Expr]] = []
        """What extensions and lambdas may have made `this`, innermost first, with labels."""
        self.on("identifier navigation_expression", lambda node: self.use(self.mention(node)))
        self.on("call_expression", self._call)
        self.on("infix_expression", self._infix)
        self.on("callable_reference", self._callable_reference)
        self.on("this_expression", self._this)
        self.on("super_expression", lambda node: self.typed(node) or Super())
        self.on("index_expression", lambda node: Item(self.values(parts(node))[0]))
        self.on("as_expression unary_expression annotated_expression labeled_expression", self.last)
        self.on("parenthesized_expression", self.last)
        self.on("spread_expression", lambda node: Item(self.last(node)))
        self.on("binary_expression", self._binary)
        self.on("string_literal multiline_string_literal", self._string)
        self.on_contextual("lambda_literal", self._lambda)
        self.on_contextual("anonymous_function", self._anonymous_function)
        self.on_constant("number_literal", Builtin("Int"))
        self.on_constant("float_literal", Builtin("Double"))
        self.on_constant("character_literal", Builtin("Char"))

    @contextmanager
    def receiving(self, label: str, receiver: Expr) -> Iterator[None]:
        outer = self._receivers
        if receiver is not None:
            self._receivers = [(label, self.builder.shared(receiver)), *outer][:_MAX_RECEIVERS]
        yield
        self._receivers = outer

    @property
    def has_receivers(self) -> bool:
        return bool(self._receivers)

    def mention(self, node: Node, *, called: bool = False) -> Mention:
        if node.type == "unary_expression":  # the grammar reads `!f(x)` as `(!f)(x)`
            node = node.child_by_field_name("argument") or node
        if node.type not in ("identifier", "navigation_expression"):
            return Mention(self.value(node))
        name = node if node.type == "identifier" else parts(node)[-1]
        mark = marks.called(name_of(name)) if called or child(node, "::") else marks.VALUE
        if node is name:
            return Mention(_WORDS[node.text]) if node.text in _WORDS else self._implicit(node, mark)
        base = self.value(parts(node)[0])
        if name.text == b"class":
            return Mention(Builtin("Class", (Instance(base),)))
        return self.member(base, name, mark)

    def destructure(self, target: Node | None, value: Expr) -> None:
        """Bind `name: Type`, or take `value` apart for `(a, b)`."""
        if target and target.type == "multi_variable_declaration":
            value = self.builder.shared(value)
            for position, each in enumerate(parts(target)):
                self.destructure(each, value and Item(value, position))
        else:
            self.bind(child(target, "identifier"), self.typed(target) or value)

    def _implicit(self, node: Node, mark: str) -> Mention:
        found = self.bare(node, mark)
        return found._replace(expr=self.through_receivers(found.expr)) if found.node else found

    def through_receivers(self, name: Expr) -> Expr:
        receivers = (each for _, each in self._receivers)
        return forms.implicit(name, *receivers) if self._receivers else name

    def _this(self, node: Node) -> Expr:
        label = name_of(child(node, "identifier"))
        if not label:
            return self._current()
        if labelled := [each for name, each in self._receivers if name == label]:
            return labelled[0]
        return Instance(label + marks.typed()) if label[:1].isupper() else self._current()

    def _current(self) -> Expr:
        receivers = [each for _, each in self._receivers]
        return forms.first(*receivers, This()) if receivers else This()

    def _call(self, node: Node) -> Expr:
        inner, lambda_ = node, child(child(node, "annotated_lambda"), "lambda_literal")
        target = parts(node)[0]
        only_lambda = lambda_ and not child(node, "value_arguments")
        if (
            only_lambda
            and target.type == "call_expression"
            and not child(target, "annotated_lambda")
        ):
            inner, target = target, parts(target)[0]
        if only_lambda and inner is node and target.text in (b"apply", b"also"):
            callee = self.member(self._current(), target, marks.CALLED)
        else:
            callee = self.mention(target, called=True)
        if types := child(inner, "type_arguments"):
            callee = callee._replace(types=self.values(parts(types)))
        given = self.given(inner) + ([Argument(lambda_, trailing=True)] if lambda_ else [])
        spread = any(each.node.type == "spread_expression" for each in given)
        return self.call(callee, given, spread=spread)

    def _infix(self, node: Node) -> Expr:
        left, *_, name, right = parts(node)
        if name.text in _DECLARING or right.text in _DECLARING:  # a misread declaration
            self.builder.facts.error_line = self.builder.facts.error_line or line(node)
        if name.text == b"to":
            return Builtin(TUPLE, self.values((left, right)))
        return self.call(self.member(self.value(left), name, marks.CALLED), [Argument(right)])

    def _callable_reference(self, node: Node) -> Expr:
        name, base = node.children[-1], self.typed(node)
        if name.text == b"class":
            return Builtin("Class", (base,))
        mark = marks.called(name_of(name))
        return self.use(self.member(base, name, mark) if base else self._implicit(name, mark))

    def _binary(self, node: Node) -> Expr:
        left, right = parts(node)[0], parts(node)[-1]
        if child(node, "?:"):
            return self.one_of(self.values((left, right)))
        is_argument = right.type in ("lambda_literal", "parenthesized_expression")
        if not (is_argument and child(node, ">") and child(left, "<")):
            self.operands(node)
            return None
        # The grammar reads `f<T>(x)` and `f<T> { }` as two comparisons.
        callee = self.mention(parts(left)[0], called=True)
        callee = callee._replace(types=(Instance(self.value(parts(left)[-1])),))
        return self.call(callee, [Argument(right, trailing=right.type == "lambda_literal")])

    def _string(self, node: Node) -> Expr:
        pieces = parts(node)
        for before, piece in pairwise(pieces):  # the grammar does not take `$name` apart
            match = _IDENTIFIER.match(text(piece)) if before.text == b"$" else None
            if match and match[0] not in self.builder.variables:
                name = self.through_receivers(match[0] + marks.VALUE)
                self.builder.refer(name, piece, name=match[0])
        if b"$" in (node.text or b""):
            self.walk(node)
            return Builtin("String")
        return self.string(node, "String")

    def _lambda(self, node: Node, expected: Expr) -> Expr:
        written = child(node, "lambda_parameters")

        def body() -> Expr:
            for position, each in enumerate(declared := parts(written)):
                self.destructure(each, forms.parameter(expected, position, len(declared)))
            if not written and b"it" in (node.text or b""):
                own, outer = forms.parameter(expected, 0, 1), self.builder.variables.get("it")
                self.builder.bind("it", forms.first(own, outer) if outer else own)
            with self.receiving("", expected and forms.receiver(expected)):
                return (None, *self.values(each for each in parts(node) if each != written))[-1]

        return self.closure(expected, (), body)

    def _anonymous_function(self, node: Node, expected: Expr) -> Expr:
        written = parts(child(node, "function_value_parameters"))
        parameters = [(name_of(child(each, "identifier")), self.typed(each)) for each in written]
        self.typed(node)
        return self.closure(expected, parameters, lambda: self.value(child(node, "function_body")))
