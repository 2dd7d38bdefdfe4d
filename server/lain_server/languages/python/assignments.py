"""Reads Python's assignments: to local variables, to a module's variables and to fields."""

import re
from collections.abc import MutableMapping
from dataclasses import dataclass, field
from functools import partial

from tree_sitter import Node

from lain_server.languages.expressions import (
    NULL,
    Attr,
    Declared,
    Expr,
    Local,
    Special,
    This,
    either,
    last_name,
)
from lain_server.languages.facts import FILE, GIVEN, Kind
from lain_server.languages.python.reader import Reader
from lain_server.languages.syntax import parts, text

PUBLIC_NAMES = "__all__"
_ADDS_PUBLIC = re.compile(rb"__all__\.(?:extend|append)")
_TYPE_EXPRESSION = re.compile(
    rb"(?:\w+\.)*(?:Union|Optional|Callable|Annotated|List|Dict|Tuple|Type|Set|Sequence|Iterable"
    rb"|Mapping|list|dict|tuple|type|set)\[|[A-Z]\w*[a-z]\w* \| (?:None|[A-Z]\w*[a-z])"
)


@dataclass
class Body:
    """A function's body. It is walked after the code around it, whose later names it sees."""

    scope: int
    node: Node | None
    blocks: list[MutableMapping[str, Expr]]
    holder: int | None
    """The class that `self` belongs to."""
    declared: dict[str, Expr] = field(default_factory=dict)
    globals: set[str] = field(default_factory=set)
    returned: list[Expr] = field(default_factory=list)


class Assignments:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._builder = reader.builder
        self._definitions = reader.builder.facts.definitions
        self._variables: dict[tuple[int, str], int] = {}
        self._annotated: set[int] = set()
        self._computes_public = False
        self.body = Body(FILE, None, [], None)
        """The function being walked."""
        self.members: set[tuple[int, str]] = set()
        """The functions and classes of each scope, which an assignment does not define anew."""
        self.type_names: set[str] = set()

    def finish(self) -> None:
        """An `__all__` that is computed says nothing sure about what is public."""
        source, notes = self._builder.source, self._builder.facts.notes
        if PUBLIC_NAMES in notes and (self._computes_public or _ADDS_PUBLIC.search(source)):
            del notes[PUBLIC_NAMES]

    def declare(self, name: str, index: int) -> None:
        if self._builder.scope != FILE:
            self._builder.variables.maps[0][name] = Declared(index)
        else:
            self._builder.variables.maps[0].pop(name, None)

    def assignment(self, node: Node) -> Expr:
        reader, builder = self._reader, self._builder
        left, right = node.child(0), node.child_by_field_name("right")
        if left is None:
            return None
        annotation = node.child_by_field_name("type")
        declared = annotation and reader.annotations.read(annotation)
        if builder.scope == FILE and right and _is_alias(left, annotation, right):
            self._alias(left, node, right)
            return None
        if right is not None and right.type == "assignment":
            value = self.assignment(right)
        else:
            value = reader.value_as(right, declared) if declared else reader.value(right)
        if builder.scope == FILE:
            self._note_module_variable(left, right)
        form = left.type
        if right and form == "identifier":
            self._given(value, left, declared)
        elif right and form == "attribute" and declared:
            builder.demand(GIVEN, value, left, declared)
        if declared:
            self.assign(left, declared, node, annotated=True)
            return value
        value = builder.shared(value)
        if form in ("identifier", "attribute"):
            self.assign(left, value, node)
        else:
            reader.bind(left, value, partial(self.assign, node=node))
        return value

    def _given(self, value: Expr, name: Node, declared: Expr) -> None:
        if not declared and self.body.declared:
            declared = self.body.declared.get(text(name))
        if declared or type(value) is Local:
            self._builder.demand(GIVEN, value, name, declared)

    def augmented(self, node: Node) -> None:
        left, right = node.child(0), node.child_by_field_name("right")
        given = self._reader.value(right)
        if left:
            operator = text(node.child_by_field_name("operator")).removesuffix("=")
            self._builder.operate(operator, self._reader.named(left, "write"), given, node)
            if left.text == PUBLIC_NAMES.encode():
                self._note_module_variable(left, right)

    def _note_module_variable(self, left: Node, right: Node | None) -> None:
        name, notes = text(left), self._builder.facts.notes
        if right and right.type == "call" and text(right.child(0)).endswith("TypeVar"):
            self.type_names.add(name)
        if name == PUBLIC_NAMES and right:
            strings = [each for each in parts(right) if each.type == "string"]
            names = [text(each).strip("\"'") for each in strings]
            for public, node in zip(names, strings, strict=True):
                self._builder.refer(public, node, "export")
            self._computes_public |= right.type not in ("list", "tuple") or names != [
                text(each).strip("\"'") for each in parts(right)
            ]
            notes.setdefault(PUBLIC_NAMES, []).extend(names)

    def type_alias(self, node: Node) -> None:
        name, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        while name and name.named_child_count:
            name = name.named_children[0]
        if name and right:
            self._alias(name, node, right)

    def _alias(self, name: Node, node: Node, right: Node) -> None:
        index = self._builder.define(name, "alias", node, body=right)
        with self._builder.inside(index) as definition:
            definition.type = self._reader.annotations.read(right)
        self.declare(definition.name, index)

    def assign(
        self, target: Node, value: Expr, node: Node | None = None, *, annotated: bool = False
    ) -> None:
        builder, body, form = self._builder, self.body, target.type
        if form == "attribute":
            self._assign_attribute(target, value, node or target, annotated)
        elif form != "identifier":
            self._reader.value(target)
        elif (name := builder.text(target)) in body.globals:
            builder.refer(name, target, "write")
            self._store(FILE, target, value, node or target, annotated)
        elif builder.scope == body.scope != FILE or (node is None and builder.scope != FILE):
            if annotated:
                body.declared[name] = value
            declared = body.declared.get(name)
            builder.bind(name, either(declared, value) if declared else value)
        else:
            self.declare(name, self._store(builder.scope, target, value, node or target, annotated))

    def _assign_attribute(self, target: Node, value: Expr, node: Node, annotated: bool) -> None:
        written = self._reader.named(target, "write")
        if not annotated:
            self._builder.demand(GIVEN, value, target, written)
        if type(written) is Attr and type(written.base) is This:
            holder, name = self.body.holder, target.child_by_field_name("attribute")
            if holder and name and (holder, written.name) not in self.members:
                self._store(holder, name, value, node, annotated)

    def _store(self, owner: int, name: Node, value: Expr, node: Node, annotated: bool) -> int:
        """Define a module's variable or a class's field, or add to what it may hold."""
        builder, key = self._builder, (owner, self._builder.text(name))
        value = builder.shared(value)
        if owner == builder.scope != FILE and type(value) is Local:
            value = Special("field", (value,))
        if owner == builder.scope and any(map(_is_enum, builder.current.bases)):
            value = either(This(), value)
        if key not in self._variables:
            kind: Kind = "variable" if owner == FILE else "field"
            annotation = node.child_by_field_name("type")
            shown = f"{key[1]}: {builder.header(annotation, None)}" if annotation else key[1]
            index = builder.define(name, kind, node, owner=owner, signature=shown)
            self._definitions[index].static = owner == builder.scope != FILE
            self._variables[key], self._definitions[index].type = index, NULL
        index = self._variables[key]
        definition = self._definitions[index]
        if index not in self._annotated:
            definition.type = value if annotated else either(definition.type, value)
        if annotated:
            self._annotated.add(index)
        return index


def _is_alias(left: Node, annotation: Node | None, right: Node) -> bool:
    if left.type != "identifier":
        return False
    if annotation:
        return text(annotation).endswith("TypeAlias")
    is_type_form = right.type in ("subscript", "binary_operator")
    return is_type_form and bool(_TYPE_EXPRESSION.match(right.text or b""))


def _is_enum(base: Expr) -> bool:
    return last_name(base).endswith(("Enum", "Flag", "Choices"))
