"""Reads names, calls and lambdas. A language says which nodes are which."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import (
    Arguments,
    Attr,
    Await,
    Builtin,
    Call,
    Expr,
    Instance,
    Lambda,
    Local,
    Text,
    last_name,
)
from lain_server.languages.facts import DROPPED, GIVEN, RETURNED, UseKind
from lain_server.languages.nominal import forms, marks
from lain_server.languages.syntax import parts, text
from lain_server.languages.walking import Walker

_MAX_TEXT = 200
_SCALARS = frozenset({"String", "Int", "Long", "Double", "Float", "Boolean", "Bool"})


class Mention(NamedTuple):
    """Something that is named, before it is known how it is used."""

    expr: Expr
    node: Node | None = None
    """The name's node. None for a local variable and for a computed value."""
    types: tuple[Expr, ...] = ()


class Argument(NamedTuple):
    node: Node
    label: str = ""
    trailing: bool = False


def name_of(node: Node | None) -> str:
    """An identifier without the quoting that lets it be a keyword."""
    return text(node).strip("`@")


class Reader(Walker):
    """A type is read like an expression, and gives a value of that type."""

    def __init__(self, builder: FactsBuilder) -> None:
        super().__init__(builder)
        self.result: Expr = None
        """The type that the function being read is declared to return."""
        self.returned: list[Expr] = []
        self._contextual: set[str] = set()
        self._expected: Expr = None

    # Walking

    def on_constant(self, types: str, value: Expr = None) -> None:
        self.on(types, lambda _: value)

    def on_contextual(self, types: str, read: Callable[[Node, Expr], Expr]) -> None:
        """`read` also takes the type that the surroundings expect, which a lambda depends on."""

        def read_as_expected(node: Node) -> Expr:
            expected, self._expected = self._expected, None
            return read(node, expected)

        self._contextual.update(types.split())
        self.on(types, read_as_expected)

    def is_contextual(self, node: Node) -> bool:
        return node.type in self._contextual

    def expecting(self, expected: Expr, node: Node | None) -> Expr:
        self._expected = expected if node and node.type in self._contextual else None
        return self.value(node)

    def given_as(self, wanted: Expr, node: Node | None) -> Expr:
        """`expecting`, where nothing but that type will do."""
        value = self.expecting(wanted, node)
        return self.builder.demand(GIVEN, value, node, wanted) if node and wanted else value

    def statement(self, node: Node) -> None:
        if isinstance(value := self.last(node), Local):
            self.builder.demand(DROPPED, value, node)

    def awaiting(self, node: Node) -> Expr:
        return self.builder.demand(DROPPED, Await(self.last(node)), node)

    def values(self, nodes: Iterable[Node]) -> tuple[Expr, ...]:
        return tuple([self.value(each) for each in nodes])

    def final(self, node: Node | None, expected: Expr) -> Expr:
        """`last`, where a type is expected of the last part."""
        inner = parts(node)
        self.values(inner[:-1])
        return self.expecting(expected, inner[-1]) if inner else None

    def operands(self, node: Node) -> None:
        """Reads a chain of operators in a loop, since it nests as deep as it is long."""
        pending = [node]
        while pending:
            each = pending.pop()
            if each.type == node.type:
                pending += each.named_children[::-1]
            else:
                self.value(each)

    def one_of(self, options: Sequence[Expr]) -> Expr:
        return self.any_of(list(options)) if options else None

    # Names

    def bare(self, node: Node, mark: str = marks.VALUE) -> Mention:
        name = name_of(node)
        if not marks.is_typed(mark):
            for block in self.builder.variables.maps:
                if name in block and (mark == marks.VALUE or self._may_call(block[name], name)):
                    return Mention(block[name])
        return Mention(name + mark, node)

    def _may_call(self, variable: Expr, name: str) -> bool:
        """A variable that cannot be called does not hide a function of the same name."""
        if isinstance(variable, Local):
            variable = self.builder.facts.locals[variable.index][1]
        if isinstance(variable, Call):
            return last_name(variable) != name
        return not isinstance(variable, Builtin | Text) and last_name(variable) not in _SCALARS

    def member(self, base: Expr, node: Node | None, mark: str = marks.VALUE) -> Mention:
        return Mention(Attr(base, name_of(node) + mark), node) if node else Mention(None)

    def use(
        self, mention: Mention, kind: UseKind = "value", arguments: Arguments | None = None
    ) -> Expr:
        if mention.node:
            name = name_of(mention.node)
            self.builder.refer(mention.expr, mention.node, kind, arguments, name=name)
        return mention.expr

    def instance(self, type_: Mention, kind: UseKind = "type") -> Expr:
        """A value of a named type."""
        return Instance(self.use(type_, kind), type_.types) if type_.node else type_.expr

    def bind(self, name: Node | None, value: Expr) -> None:
        if name:
            self.builder.bind(name_of(name), value)

    def string(self, node: Node, type_name: str, interpolations: Sequence[Node] = ()) -> Expr:
        self.values(interpolations)
        if interpolations or node.end_byte - node.start_byte > _MAX_TEXT:
            return Builtin(type_name)
        return Text(text(node).lstrip("@#").rstrip("#").strip('"'))

    # Calls

    def call(self, callee: Mention, given: Sequence[Argument], *, spread: bool = False) -> Expr:
        arguments = self.arguments(callee, given, spread=spread)
        self.use(callee, "call", arguments)
        return self.builder.call(callee.expr, arguments) if callee.expr is not None else None

    def arguments(
        self, callee: Mention, given: Sequence[Argument], *, spread: bool = False
    ) -> Arguments:
        """Lambdas and the like are read last, since the other arguments decide their types."""
        given = sorted(given, key=lambda each: (each.trailing, bool(each.label)))
        waiting = [slot for slot, each in enumerate(given) if self.is_contextual(each.node)]
        values = [
            _pending(each.node) if slot in waiting else self.value(each.node)
            for slot, each in enumerate(given)
        ]
        known = _arranged(given, values, callee.types, spread)
        for slot in waiting:
            expected = callee.expr and self.builder.shared(forms.expected(callee.expr, known, slot))
            values[slot] = self.builder.shared(self.expecting(expected, given[slot].node))
        return _arranged(given, values, callee.types, spread) if waiting else known

    def closure(
        self, expected: Expr, parameters: Sequence[tuple[str, Expr]], body: Callable[[], Expr]
    ) -> Expr:
        """A lambda. `body` reads it and gives its value, or None if only `return` does."""
        outer = self.result, self.returned
        self.result, self.returned = None, []
        with self.builder.block():
            for position, (name, declared) in enumerate(parameters):
                value = declared or forms.parameter(expected, position, len(parameters))
                self.builder.bind(name, value)
            if (final := body()) is not None:
                self.returned.append(final)
        returns = self.one_of(self.returned)
        self.result, self.returned = outer
        return Lambda(returns)

    def returning(self, node: Node) -> Expr:
        value = self.final(node, self.result)
        self.returned.append(self.builder.demand(RETURNED, value, node, self.result))
        return None

    def conditional(self, node: Node, expected: Expr) -> Expr:
        """`condition ? a : b`."""
        condition, *branches = parts(node)
        self.value(condition)
        return self.one_of([self.expecting(expected, each) for each in branches])


def _pending(node: Node) -> Expr:
    return Lambda() if "lambda" in node.type or "anonymous" in node.type else None


def _arranged(
    given: Sequence[Argument], values: list[Expr], types: tuple[Expr, ...], spread: bool
) -> Arguments:
    positional: list[Expr] = []
    keywords: list[tuple[str, Expr]] = []
    trailing: list[Expr] = []
    for each, value in zip(given, values, strict=True):
        if each.label and not each.trailing:
            keywords.append((each.label, value))
        else:
            (trailing if each.trailing else positional).append(value)
    return Arguments(
        tuple(positional), tuple(keywords), spread, trailing=tuple(trailing), types=types
    )
