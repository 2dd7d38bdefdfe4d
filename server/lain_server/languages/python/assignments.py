"""Reads Python's assignments: to local variables, to a module's variables and to fields."""

import re
from collections.abc import MutableMapping
from dataclasses import dataclass, field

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
        source = self._builder.source
        if self._computes_public or b"__all__.extend" in source or b"__all__.append" in source:
            self._builder.facts.notes.pop(PUBLIC_NAMES, None)

    def declare(self, name: str, index: int) -> None:
        if self._builder.scope != FILE:
            self._builder.variables[name] = Declared(index)
        else:
            self._builder.variables.pop(name, None)

    def assignment(self, node: Node) -> Expr:
        left, right = node.child(0), node.child_by_field_name("right")
        annotation = node.child_by_field_name("type")
        if left and right and self._is_alias(left, annotation, right):
            self._reader.annotations.read(annotation)
            self._alias(left, node, right)
            return None
        declared = self._reader.annotations.read(annotation)
        chained = right is not None and right.type == "assignment"
        value = (
            self.assignment(right) if right and chained else self._reader.value_as(right, declared)
        )
        if left and self._builder.scope == FILE:
            self._note_module_variable(left, right)
        if left and right and left.type in ("identifier", "attribute"):
            self._given(value, left, declared)
        if left and declared:
            self.assign(left, declared, node, annotated=True)
        else:
            value = self._builder.shared(value)
            self._reader.bind(left, value, lambda target, part: self.assign(target, part, node))
        return value

    def _given(self, value: Expr, target: Node, declared: Expr) -> None:
        if target.type == "identifier":
            declared = declared or self.body.declared.get(text(target))
        if declared or (target.type == "identifier" and isinstance(value, Local)):
            self._builder.demand(GIVEN, value, target, declared)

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

    def _is_alias(self, left: Node, annotation: Node | None, right: Node) -> bool:
        if self._builder.scope != FILE or left.type != "identifier":
            return False
        if annotation:
            return text(annotation).endswith("TypeAlias")
        is_type_form = right.type in ("subscript", "binary_operator")
        return is_type_form and bool(_TYPE_EXPRESSION.match(right.text or b""))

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
        builder, body = self._builder, self.body
        if target.type == "attribute":
            self._assign_attribute(target, value, node or target, annotated)
        elif target.type != "identifier":
            self._reader.value(target)
        elif (name := text(target)) in body.globals:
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
        holder, name = self.body.holder, target.child_by_field_name("attribute")
        is_own = isinstance(written, Attr) and isinstance(written.base, This)
        if is_own and holder and name and (holder, text(name)) not in self.members:
            self._store(holder, name, value, node, annotated)

    def _store(self, owner: int, name: Node, value: Expr, node: Node, annotated: bool) -> int:
        """Define a module's variable or a class's field, or add to what it may hold."""
        builder, key = self._builder, (owner, text(name))
        value = builder.shared(value)
        if owner == builder.scope != FILE and isinstance(value, Local):
            value = Special("field", (value,))
        if owner == builder.scope and any(map(_is_enum, builder.current.bases)):
            value = either(This(), value)
        if key not in self._variables:
            kind: Kind = "variable" if owner == FILE else "field"
            self._variables[key] = index = builder.define(name, kind, node, owner=owner)
            self._definitions[index].static = owner == builder.scope != FILE
            annotation = node.child_by_field_name("type")
            shown = f"{key[1]}: {builder.header(annotation, None)}" if annotation else key[1]
            self._definitions[index].signature, self._definitions[index].type = shown, NULL
        index = self._variables[key]
        definition = self._definitions[index]
        if index not in self._annotated:
            definition.type = value if annotated else either(definition.type, value)
        if annotated:
            self._annotated.add(index)
        return index


def _is_enum(base: Expr) -> bool:
    return last_name(base).endswith(("Enum", "Flag", "Choices"))
