"""Records definitions. A language's subclass adds its declarations to the reader's table."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tree_sitter import Node

from lain_server.languages.expressions import Declared, Expr, Instance, Text, This, last_name
from lain_server.languages.facts import FILE, TYPES, Definition, Kind, Parameter
from lain_server.languages.nominal.forms import EXTENSION_NOTE
from lain_server.languages.nominal.marks import typed
from lain_server.languages.nominal.reader import Argument, Mention, Reader, name_of
from lain_server.languages.syntax import text

_ANNOTATIONS = frozenset({"annotation", "marker_annotation", "attribute", "attribute_list"})
_PRIVATE = frozenset({"private", "fileprivate", "file"})
_ACCESSORS = re.compile(rb"\{(?:\s*(?:get|set|init);?)+\s*\}")
_MAX_SIGNATURE = 2000


class Declarations:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.builder = reader.builder

    @property
    def in_type(self) -> bool:
        kind = self.builder.current.kind
        return kind in TYPES or kind == "extension"

    @property
    def own_instance(self) -> Expr:
        """A value of the type being read."""
        return Instance(Declared(self.builder.scope))

    @contextmanager
    def defining(
        self,
        name: Node | str,
        kind: Kind,
        node: Node,
        body: Node | None = None,
        *,
        head: Node | None = None,
    ) -> Iterator[Definition]:
        """Walk a definition. Its modifiers are those of `head`, by default of `node`."""
        reader, builder = self.reader, self.builder
        owner = builder.current
        index = builder.define(name, kind, node, body=body)
        outer = reader.result, reader.returned
        reader.result, reader.returned = None, []
        with builder.inside(index) as definition:
            if not isinstance(name, str):
                definition.name = name_of(name)
            definition.qualified = ".".join(filter(None, (owner.qualified, definition.name)))
            annotations, words = modifiers_of(head or node)
            definition.exported = _PRIVATE.isdisjoint(words)
            definition.static = "static" in words or "const" in words
            is_declared = owner.kind == "interface" and _is_bare(body) and not definition.static
            is_member = kind in ("method", "property") and "default" not in words
            definition.required = is_member and (is_declared or "abstract" in words)
            definition.partial = "partial" in words and kind in TYPES
            definition.decorators = reader.values(annotations)
            self.set_signature(definition, node, body, annotations)
            yield definition
        reader.result, reader.returned = outer

    def set_signature(
        self, definition: Definition, node: Node, body: Node | None, omitted: Sequence[Node]
    ) -> None:
        """The text before `body`, without the `omitted` parts, which come in order."""
        end, start = body.start_byte if body else node.end_byte, node.start_byte
        pieces = []
        for each in omitted:
            if start <= each.start_byte < end:
                pieces.append(self.builder.source[start : each.start_byte])
                start = each.end_byte
        pieces.append(self.builder.source[start : min(end, start + _MAX_SIGNATURE)])
        definition.signature = " ".join(b" ".join(pieces).decode(errors="replace").split())

    def add_parameter(self, parameter: Parameter, name: Node | None, value: Expr = None) -> None:
        """Give the current definition a parameter. Its variable holds `value`, else its type."""
        definition = self.builder.current
        definition.parameters = (*(definition.parameters or ()), parameter)
        self.reader.bind(name, value or parameter.type)

    def delegate(self, to: Expr, node: Node, given: Sequence[Argument]) -> None:
        """A constructor calls another: of its own type for `This()`, else of the first base."""
        scope = self.builder.current
        type_ = scope if scope.kind in TYPES else self.builder.facts.definitions[scope.owner]
        own = Instance(type_.name + typed(len(type_.type_parameters)))
        self.construct(own if to == This() else next(iter(type_.bases), None), node, given)

    def construct(self, made: Expr, node: Node, given: Sequence[Argument]) -> None:
        """A call of a constructor of the type of `made`, which `node` need not name."""
        type_ = made.type if isinstance(made, Instance) else None
        arguments = self.reader.arguments(Mention(type_), given)
        if last_name(type_):
            self.builder.refer(type_, node, "call", arguments)

    def enum_constant(
        self, name: Node, node: Node, given: Sequence[Argument], body: Node | None
    ) -> None:
        """A constant that is constructed from arguments, and may have members of its own."""
        enum = Instance(self.builder.current.name + typed())
        with self.defining(name, "field", node, body) as definition:
            definition.type, definition.static, definition.signature = enum, True, definition.name
            self.construct(enum, node, given)
            if body:
                self.anonymous_class(enum, body)

    def anonymous_class(self, base: Instance, body: Node) -> Expr:
        with self.defining("", "class", body, body) as definition:
            self.builder.refer(base.type, body, "base")
            definition.bases = (base,)
            self.reader.walk(body)
            return self.own_instance

    def set_package(self, name: str) -> None:
        self.builder.namespace = self.builder.facts.definitions[FILE].namespace = name

    def add_import(self, module: str, name: str, alias: str, node: Node) -> None:
        """Importing from a type, as a static import does, uses that type too."""
        self.builder.add_import(module, name, alias, node)
        outer, _, last = module.rpartition(".")
        while last[:1].isupper() and outer:
            self.builder.add_import(outer, last, "", node)
            outer, _, last = outer.rpartition(".")

    def keep_literal(self, value: Expr) -> None:
        """A constant that holds a string is that string, so that keys can be followed."""
        if isinstance(value, Text) and last_name(self.builder.current.type).lower() == "string":
            self.builder.current.type = value

    def set_result(self, type_: Expr) -> None:
        self.builder.current.type = self.reader.result = type_

    def set_extends(self, type_: Expr) -> None:
        definition = self.builder.current
        definition.extends = type_
        self.builder.facts.notes[EXTENSION_NOTE + definition.name] = []


def _is_bare(body: Node | None) -> bool:
    """No body, or a list of accessors that have none."""
    return body is None or bool(_ACCESSORS.fullmatch(body.text or b""))


def modifiers_of(node: Node) -> tuple[list[Node], set[str]]:
    """A declaration's annotations, and its modifiers as words."""
    annotations: list[Node] = []
    words: set[str] = set()
    for child in node.children:
        for each in child.children if child.type == "modifiers" else (child,):
            if each.type in _ANNOTATIONS:
                annotations.append(each)
            elif each is not child or each.type == "modifier":
                words.add(text(each))
    return annotations, words


def default_after(parameter: Node) -> Node | None:
    """The value in `parameter = value`, where the grammar makes it a sibling."""
    equals = parameter.next_sibling
    return equals.next_named_sibling if equals and equals.type == "=" else None
