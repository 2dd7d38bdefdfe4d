"""Reads Go's expressions."""

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import (
    NULL,
    Arguments,
    Builtin,
    Call,
    Each,
    Expr,
    Item,
    Lambda,
    Special,
    Text,
)
from lain_server.languages.facts import BUILT, DROPPED, GIVEN, Parameter, UseKind
from lain_server.languages.go.type_reader import PREDECLARED, TypeReader, function_value
from lain_server.languages.syntax import left_chain, parts, text
from lain_server.languages.type_rules import CONDITIONS

BOOL, NUMBER = Builtin("bool"), Builtin("untyped number")
_MAX_TEXT = 200
_INDEXED = {"index_expression": "operand", "generic_type": "type"}


class ExpressionReader(TypeReader):
    def __init__(self, builder: FactsBuilder) -> None:
        super().__init__(builder)
        self.packages: set[str] = set()
        """The names that imports seem to bind, which are not worth a reference."""
        self.results: tuple[Parameter, ...] = ()
        """Those of the function being read."""
        self.on("int_literal float_literal rune_literal iota", lambda _: NUMBER)
        self.on("true false", lambda _: BOOL)
        self.on("nil", lambda _: NULL)
        self.on("identifier selector_expression", self._named)
        self.on("call_expression type_conversion_expression", self._call)
        self.on("interpreted_string_literal raw_string_literal", _string)
        self.on("parenthesized_expression type_assertion_expression literal_element", self.last)
        self.on("unary_expression", self._unary)
        self.on("binary_expression", self._binary)
        self.on("index_expression type_instantiation_expression", self._index)
        self.on("slice_expression", self._first)
        self.on("composite_literal", self._composite)
        self.on("func_literal", self._function_literal)

    def function_body(
        self, node: Node, parameters: tuple[Parameter, ...], results: tuple[Parameter, ...]
    ) -> None:
        outer, self.results = self.results, results
        with self.builder.block():
            for each in parameters + results:
                is_variadic = each.kind == "variadic"
                if each.name:
                    value = Builtin("slice", (each.type,)) if is_variadic else each.type
                    self.builder.bind(each.name, value)
            if body := node.child_by_field_name("body"):
                self.walk(body)
        self.results = outer

    def _named(self, node: Node, kind: UseKind = "value", given: Arguments | None = None) -> Expr:
        builder, form = self.builder, node.type
        if form in ("identifier", "type_identifier"):
            return builder.name(node, kind, given)
        if form not in ("selector_expression", "qualified_type"):
            return self.value(node)
        operand, *_, name = node.children
        written = text(operand) if not operand.child_count else ""
        if written in self.packages and written not in builder.variables:
            return builder.member(written, name, kind, given)
        base = self._named(operand) if written else self.value(operand)
        return builder.member(base if written else builder.shared(base), name, kind, given)

    def _call(self, node: Node) -> Expr:
        callee, *_ = node.children
        if node.type == "call_expression":
            written = parts(node.child_by_field_name("arguments"))
        else:
            written = node.children_by_field_name("operand")
            if callee.type != "generic_type":  # the grammar reads `f[T](x)` and `m[k](x)` so
                return self._first(node)
        arguments = self._arguments(written)
        name = text(callee) if callee.type == "identifier" else ""
        if name in PREDECLARED and name not in self.builder.variables:
            return Builtin(name)
        indexes = parts(node.child_by_field_name("type_arguments"))
        if callee.type in _INDEXED:
            is_generic = callee.type == "generic_type"
            indexes = parts(parts(callee)[-1]) if is_generic else parts(callee)[1:]
            callee = callee.child_by_field_name(_INDEXED[callee.type]) or callee
        if name in ("len", "cap") and arguments.positional:
            self.builder.demand(
                DROPPED, arguments.positional[0] and Each(arguments.positional[0]), node
            )
            return Builtin("int")
        if name == "append" and arguments.positional and arguments.positional[0]:
            for each in arguments.positional[1:]:
                self.builder.demand(GIVEN, each, node, Item(arguments.positional[0]))
        function = self._named(callee, "call", arguments)
        held = self.builder.held(function)
        if isinstance(held, Lambda):
            for each, wanted in zip(arguments.positional, held.parameters, strict=False):
                self.builder.demand(GIVEN, each, node, wanted)
        if indexes:
            function = Special("index", (function, *map(self.value, indexes)))
        return None if function is None else self.builder.call(function, arguments)

    def _arguments(self, written: list[Node]) -> Arguments:
        values = [self.value(each) for each in written]
        last = written[-1].type if written else ""
        if last == "variadic_argument":
            return Arguments(tuple(values[:-1]), spread=True)
        # A lone call may return several values, which fill several parameters.
        return Arguments(tuple(values), spread=len(values) == 1 and last == "call_expression")

    def _first(self, node: Node) -> Expr:
        return [*map(self.value, parts(node)), None][0]

    def _unary(self, node: Node) -> Expr:
        operand = self.field(node, "operand")
        if node.children[0].type == "!":
            self.builder.demand(GIVEN, operand, node, BOOL)
        return Each(operand) if node.children[0].type == "<-" else operand

    def _binary(self, node: Node) -> Expr:
        """Arithmetic keeps the type of its first typed operand."""
        chain = left_chain(node)
        value = self.value(chain[0].children[0])
        for each in chain:
            operator, right = text(each.child_by_field_name("operator")), self.field(each, "right")
            if right is not NULL:
                self.builder.operate(operator, value, right, each)
            if operator in CONDITIONS:
                value = BOOL
            elif operator not in ("<<", ">>") and (value in (None, NUMBER) or type(value) is Text):
                value = Builtin("untyped string") if isinstance(right, Text) else right
        return value

    def _index(self, node: Node) -> Expr:
        first, *indexes = parts(node)
        base = self._named(first) if not first.child_count else self.value(first)
        operands = (base, *map(self.value, indexes))
        return base and self.builder.shared(Special("index", operands))

    def _composite(self, node: Node) -> Expr:
        type_ = self.field(node, "type")
        self._elements(node.child_by_field_name("body"), type_)
        return type_

    def _elements(self, body: Node | None, type_: Expr) -> None:
        """Inner literals may leave their type out."""
        pending = [(body, type_)]
        while pending:
            body, type_ = pending.pop()
            given: list[tuple[str, Expr]] = []
            for element in parts(body):
                *keys, value = (parts(element) if element.type == "keyed_element" else []) or [
                    element
                ]
                for holder in (*keys, value):
                    inner = holder.named_child(0) if holder.named_child_count == 1 else None
                    if inner and inner.type == "literal_value":
                        part = _element_type(type_) if holder is value else type_ and Each(type_)
                        made = self.builder.shared(part)
                        pending.append((inner, made))
                    elif inner and holder is not value and inner.type == "identifier":
                        made = None
                        self._key(inner, type_)
                    else:
                        made = self.value(holder)
                given.append((text(keys[0]) if keys else "", made))
            if body and given:
                self._built(body, type_, given)

    def _built(self, node: Node, type_: Expr, given: list[tuple[str, Expr]]) -> None:
        if isinstance(type_, Builtin):
            for _, value in given if type_.name in ("slice", "map") else ():
                if value != _element_type(type_) and not isinstance(
                    self.builder.held(value), Builtin
                ):
                    self.builder.demand(GIVEN, value, node, _element_type(type_))
        elif type_:
            by_position = tuple([value for name, value in given if not name])
            by_name = tuple([each for each in given if each[0].isidentifier()])
            self.builder.demand(BUILT, Call(type_, Arguments(by_position, by_name)), node)

    def _key(self, node: Node, type_: Expr) -> None:
        """Only the literal's type tells a field's name from a constant that indexes a map."""
        name = text(node)
        if isinstance(type_, Builtin):
            self.builder.name(node)
        elif name in self.builder.variables:
            self.builder.member(type_, node, "write")
        else:
            self.builder.refer(Special("key", (type_, name)), node, name=name)

    def _function_literal(self, node: Node) -> Expr:
        parameters, results = self.signature(node)
        self.function_body(node, parameters, results)
        return function_value(parameters, results)


def _element_type(container: Expr) -> Expr:
    if isinstance(container, Builtin) and container.arguments:
        return container.arguments[-1]
    return container and Item(container)


def _string(node: Node) -> Expr:
    if node.end_byte - node.start_byte > _MAX_TEXT:
        return Builtin("string")
    return Text(text(node)[1:-1])
