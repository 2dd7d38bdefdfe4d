"""Walks a Python file's statements."""

import re
from collections import ChainMap, deque
from collections.abc import Callable

from tree_sitter import Node

from lain_server.languages import syntax
from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import (
    NULL,
    Arguments,
    Builtin,
    Expr,
    Local,
    either,
    last_name,
)
from lain_server.languages.facts import DROPPED, FILE, RETURNED, TYPES, FileFacts
from lain_server.languages.pieces import Piece, mark_at, piece_from
from lain_server.languages.python.annotations import GRAMMAR
from lain_server.languages.python.assignments import Assignments, Body
from lain_server.languages.python.definitions import (
    function_kind,
    generated_parameters,
    is_required,
    mark_required_fields,
    read_class,
    read_function,
)
from lain_server.languages.python.flow import Flow
from lain_server.languages.python.imports import read_import
from lain_server.languages.python.reader import Reader
from lain_server.languages.syntax import parts, text

Pieces = dict[tuple[object, ...], Piece]
"""Top-level definitions, each by its text and all else that its facts depend on."""

_GLOBAL = re.compile(rb"global\b")
_DEFINITIONS = ("function_definition", "class_definition", "decorated_definition")
_CONTAINERS = frozenset(
    [
        "block",
        "module",
        "expression_statement",
        "with_statement",
        "with_clause",
        "else_clause",
        "finally_clause",
        "ERROR",
    ]
)


def extract(source: bytes) -> FileFacts:
    root = syntax.parse(source, GRAMMAR)
    return _Walker(FactsBuilder(source, root)).run(root)


def extract_with(source: bytes, root: Node, earlier: Pieces) -> tuple[FileFacts, Pieces]:
    """`extract`, which takes unchanged definitions out of `earlier`. Also gives this version's."""
    walker = _Walker(FactsBuilder(source, root), earlier)
    return walker.run(root), walker.pieces


class _Walker:
    def __init__(self, builder: FactsBuilder, earlier: Pieces | None = None) -> None:
        self.pieces: Pieces = {}
        self._builder, self._earlier = builder, earlier
        self._definitions = builder.facts.definitions
        self._reader = Reader(builder)
        self._assignments = Assignments(self._reader)
        self._pending: deque[Body] = deque()
        self._statements: dict[str, Callable[[Node], object]] = {
            **Flow(self._reader, self._walk, self._assignments.assign).statements,
            "call": lambda node: builder.demand(DROPPED, self._reader.call(node), node),
            "assignment": self._assignments.assignment,
            "augmented_assignment": self._assignments.augmented,
            "function_definition": self._definition,
            "class_definition": self._definition,
            "decorated_definition": self._definition,
            "import_statement": self._import,
            "import_from_statement": self._import,
            "future_import_statement": lambda node: None,
            "return_statement": self._return,
            "global_statement": lambda node: self._assignments.body.globals.update(
                map(text, parts(node))
            ),
            "type_alias_statement": self._assignments.type_alias,
        }

    def run(self, root: Node) -> FileFacts:
        for each in root.named_children:
            if root.type != "module" or not self._stands_alone(each):
                self._walk_all([each])
            elif self._earlier is None:
                self._definition_and_bodies(each)
            else:
                self._piece(each, self._earlier)
        self._bodies()
        self._assignments.finish()
        return self._builder.facts

    def _stands_alone(self, node: Node) -> bool:
        """A definition that adds to the facts of nothing outside it."""
        if node.type not in _DEFINITIONS or node.has_error or self._assignments.body.globals:
            return False
        return not _GLOBAL.search(self._builder.source, node.start_byte, node.end_byte)

    def _definition_and_bodies(self, node: Node) -> None:
        builder, assignments = self._builder, self._assignments
        outer, self._pending = (self._pending, assignments.body, builder.variables), deque()
        self._definition(node)
        self._bodies()
        (self._pending, assignments.body, builder.variables), builder.scope = outer, FILE

    def _piece(self, node: Node, earlier: Pieces) -> None:
        builder, facts = self._builder, self._builder.facts
        in_sight = [(*each, builder.held(each[1])) for each in builder.variables.maps[0].items()]
        source = builder.source[node.start_byte : node.end_byte]
        key = source, frozenset(self._assignments.type_names), *in_sight
        mark = mark_at(node, facts)
        if piece := earlier.pop(key, None):
            piece.add_to(facts, mark)
            self._declare(piece.definitions[0].name, mark.counts.definitions, at_top=True)
        else:
            notes, facts.notes = facts.notes, {}
            self._definition_and_bodies(node)
            piece, facts.notes = piece_from(mark, facts, facts.notes), notes
        facts.notes.update(piece.notes)
        if piece.definitions:
            self.pieces[key] = piece

    def _bodies(self) -> None:
        while self._pending:
            self._function_body(self._pending.popleft())

    def _walk(self, node: Node | None) -> None:
        if node:
            self._walk_all(node.named_children)

    def _walk_all(self, nodes: list[Node]) -> None:
        for each in nodes:
            kind = each.type
            if kind == "expression_statement" and each.child_count == 1:
                each = each.child(0) or each  # Most statements, so no list is made for them.
                kind = each.type
            if read := self._statements.get(kind):
                read(each)
            elif kind in _CONTAINERS:
                self._walk_all(each.named_children)
            else:
                self._reader.value(each)

    def _function_body(self, body: Body) -> None:
        builder, references = self._builder, self._builder.facts.references
        self._assignments.body, builder.scope, builder.variables = (
            body,
            body.scope,
            ChainMap(*body.blocks),
        )
        self._reader.yielded, first = [], len(references)
        self._walk(body.node)
        # A name that is assigned anywhere in a function is local in all of it.
        local = body.blocks[0]
        references[first:] = [
            each
            for each in references[first:]
            if not (each.name in local and each.expr == each.name)
        ]
        if (function := builder.current).type is None:
            yielded = self._reader.yielded
            found = Builtin("iterator", (either(*yielded),)) if yielded else either(*body.returned)
            function.type = None if found == NULL else found

    def _return(self, node: Node) -> None:
        for each in parts(node):
            value = self._reader.value(each)
            self._assignments.body.returned.append(value)
            self._builder.demand(RETURNED, value, node, self._builder.current.type)

    def _import(self, node: Node) -> None:
        for name, imported in read_import(self._builder, node):
            if self._builder.scope != FILE:
                self._builder.variables[name] = imported
            else:
                self._builder.variables.pop(name, None)

    def _definition(self, whole: Node) -> None:
        builder = self._builder
        node = whole.child_by_field_name("definition") or whole
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None:
            return
        owner, in_class = builder.scope, builder.current.kind in TYPES
        is_class = node.type == "class_definition"
        header = builder.header(node, syntax.child(node, ":") or body)
        index = builder.define(name, "class" if is_class else "function", whole, signature=header)
        definition = self._definitions[index]
        self._assignments.members.add((owner, definition.name))
        # A class's own names are not visible in the functions and classes inside it.
        variables = builder.variables
        outer_blocks = variables.maps[in_class:] if owner != FILE else []
        with builder.inside(index):
            if whole is not node:
                written = [parts(each) for each in whole.named_children if each.type == "decorator"]
                definition.decorators = tuple(self._decorator(each[0]) for each in written if each)
            if is_class:
                read_class(self._reader, node, definition, self._assignments.type_names)
                definition.parameters = generated_parameters(self._reader, body, definition)
                builder.variables = ChainMap({}, *outer_blocks)
                self._walk(body)
                builder.variables = variables
                mark_required_fields(self._definitions, index)
            else:
                names = [*map(last_name, definition.decorators)]
                definition.kind = function_kind(definition.name, names, in_class)
                definition.required = is_required(names, self._definitions[owner], body)
                parameters = read_function(self._reader, node, definition, names)
                holder = owner if in_class else self._assignments.body.holder
                pending = Body(index, body, [parameters, *outer_blocks], holder)
                pending.declared = {p.name: p.type for p in definition.parameters or () if p.type}
                self._pending.append(pending)
        parent = whole.parent if owner == FILE else None
        self._declare(definition.name, index, at_top=bool(parent and parent.type == "module"))

    def _declare(self, name: str, index: int, *, at_top: bool) -> None:
        self._assignments.declare(name, index)
        for earlier in self._builder.facts.imports if at_top else ():
            if earlier.alias == name:
                earlier.exported = False

    def _decorator(self, node: Node) -> Expr:
        if node.type != "call":
            return self._reader.named(node, "call", Arguments((None,)))
        value = self._reader.value(node)
        return self._builder.facts.locals[value.index][1] if isinstance(value, Local) else value
