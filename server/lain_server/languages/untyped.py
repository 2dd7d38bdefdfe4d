"""A walk for languages in which an assignment declares a variable and gives it its type."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import NULL, Expr
from lain_server.languages.facts import FILE, TYPES
from lain_server.languages.walking import Handlers, Walker


class UntypedWalker(Walker):
    name_types: tuple[str, ...]
    """The grammar's nodes for a name."""

    def __init__(self, builder: FactsBuilder, handlers: Handlers) -> None:
        super().__init__(builder)
        self.adopt(handlers)
        self.definitions = builder.facts.definitions
        self.returned: list[Expr] = []
        """What the function being walked has returned so far."""
        self._assigned: dict[tuple[int, str], tuple[Node, list[Expr]]] = {}

    @property
    def enclosing_type(self) -> int:
        """`FILE` outside of any type."""
        index = self.builder.scope
        while index != FILE and self.definitions[index].kind not in TYPES:
            index = self.definitions[index].owner
        return index

    @contextmanager
    def function(self, *, closure: bool = False) -> Iterator[list[Expr]]:
        """Walk a function, and collect what it returns. Only a closure sees outer variables."""
        builder = self.builder
        outer = builder.variables, self.returned
        builder.variables, self.returned = (
            builder.variables.new_child() if closure else ChainMap(),
            [],
        )
        yield self.returned
        builder.variables, self.returned = outer

    @contextmanager
    def branch(self, known: Mapping[str, Expr] | None = None) -> Iterator[None]:
        """Walk code that may not run. Afterwards a variable holds its old value or its new one."""
        variables = self.builder.variables
        assigned: dict[str, Expr] = {}
        variables.maps[:0] = assigned, dict(known or {})
        yield
        del variables.maps[:2]
        for name, value in assigned.items():
            variables[name] = self.any_of([variables.get(name, NULL), value])

    def perhaps(self, node: Node | None, known: Mapping[str, Expr] | None = None) -> Expr:
        with self.branch(known):
            return self.value(node)

    def mentions(self, node: Node) -> None:
        pending = [node]
        while pending:
            each = pending.pop()
            pending += each.named_children
            if each.type in self.name_types:
                self.builder.name(each)
                self.builder.member(None, each)

    def assign_field(self, name: str, place: Node, value: Expr) -> None:
        if (owner := self.enclosing_type) != FILE:
            _, values = self._assigned.setdefault((owner, name), (place, []))
            values.append(self.builder.shared(value))

    def type_assigned_fields(self, *, define: bool) -> None:
        """Give fields without a type what is assigned to them. Call this after the walk."""
        known = {(each.owner, each.name): each for each in self.definitions}
        for (owner, name), (place, values) in self._assigned.items():
            field = known.get((owner, name))
            if field is None and define:
                field = self.definitions[self.builder.define(name, "field", place, owner=owner)]
            if field and field.type is None:
                field.type = self.any_of(values)
