"""Walks a Python file's statements."""

import re
from collections import ChainMap, deque
from collections.abc import Callable, MutableMapping
from dataclasses import dataclass, field

from tree_sitter import Node

from lain_server.languages import syntax
from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import (
    NULL,
    Attr,
    Builtin,
    Declared,
    Expr,
    Local,
    Special,
    This,
    either,
    last_name,
)
from lain_server.languages.facts import FILE, TYPES, FileFacts, Kind
from lain_server.languages.python.annotations import GRAMMAR
from lain_server.languages.python.definitions import (
    function_kind,
    generated_parameters,
    read_class,
    read_function,
)
from lain_server.languages.python.flow import Flow
from lain_server.languages.python.imports import read_import
from lain_server.languages.python.reader import Reader
from lain_server.languages.syntax import parts, text

PUBLIC_NAMES = "__all__"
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
_TYPE_EXPRESSION = re.compile(
    rb"(?:\w+\.)*(?:Union|Optional|Callable|Annotated|List|Dict|Tuple|Type|Set|Sequence|Iterable"
    rb"|Mapping|list|dict|tuple|type|set)\[|[A-Z]\w*[a-z]\w* \| (?:None|[A-Z]\w*[a-z])"
)


@dataclass
class _Body:
    """A function's body. It is walked last, since it sees names that are bound below it."""

    scope: int
    node: Node | None
    blocks: list[MutableMapping[str, Expr]]
    holder: int | None
    """The class that `self` belongs to."""
    declared: dict[str, Expr] = field(default_factory=dict)
    globals: set[str] = field(default_factory=set)
    returned: list[Expr] = field(default_factory=list)


def extract(source: bytes) -> FileFacts:
    root = syntax.parse(source, GRAMMAR)
    return _Walker(FactsBuilder(source, root)).run(root)


class _Walker:
    def __init__(self, builder: FactsBuilder) -> None:
        self._builder = builder
        self._definitions = builder.facts.definitions
        self._reader = Reader(builder)
        self._body = _Body(FILE, None, [], None)
        self._pending: deque[_Body] = deque()
        self._variables: dict[tuple[int, str], int] = {}
        self._annotated: set[int] = set()
        self._members: set[tuple[int, str]] = set()
        self._type_names: set[str] = set()
        self._computes_public = False
        self._statements: dict[str, Callable[[Node], object]] = {
            **Flow(self._reader, self._walk, self._assign).statements,
            "assignment": self._assignment,
            "augmented_assignment": self._augmented,
            "function_definition": self._definition,
            "class_definition": self._definition,
            "decorated_definition": self._definition,
            "import_statement": self._import,
            "import_from_statement": self._import,
            "future_import_statement": lambda node: None,
            "return_statement": self._return,
            "global_statement": lambda node: self._body.globals.update(map(text, parts(node))),
            "type_alias_statement": self._type_alias,
        }

    def run(self, root: Node) -> FileFacts:
        self._walk(root)
        while self._pending:
            self._function_body(self._pending.popleft())
        source = self._builder.source
        if self._computes_public or b"__all__.extend" in source or b"__all__.append" in source:
            self._builder.facts.notes.pop(PUBLIC_NAMES, None)
        return self._builder.facts

    def _walk(self, node: Node | None) -> None:
        for each in node.named_children if node else ():
            kind = each.type
            if kind in _CONTAINERS:
                self._walk(each)
            elif kind != "string" or each.child_count > 3 or b"{" in (each.text or b""):
                self._statements.get(kind, self._reader.value)(each)

    def _function_body(self, body: _Body) -> None:
        builder, references = self._builder, self._builder.facts.references
        self._body, builder.scope, builder.variables = body, body.scope, ChainMap(*body.blocks)
        self._reader.yielded, first = [], len(references)
        self._walk(body.node)
        # A name that is assigned anywhere in a function is local in all of it.
        local = body.blocks[0]
        references[first:] = [
            each
            for each in references[first:]
            if not (each.expr == each.name and each.name in local)
        ]
        if builder.current.type is None:
            yielded = self._reader.yielded
            found = Builtin("iterator", (either(*yielded),)) if yielded else either(*body.returned)
            builder.current.type = None if found == NULL else found

    def _return(self, node: Node) -> None:
        self._body.returned += map(self._reader.value, parts(node))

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
        index = builder.define(name, "class" if is_class else "function", whole, body=body)
        definition = self._definitions[index]
        colon = syntax.child(node, ":")
        definition.signature = builder.header(node, colon or body)
        self._members.add((owner, definition.name))
        # A class's own names are not visible in the functions and classes inside it.
        variables = builder.variables
        outer_blocks = variables.maps[in_class:] if owner != FILE else []
        with builder.inside(index):
            written = whole.named_children if whole is not node else []
            decorators = [parts(each) for each in written if each.type == "decorator"]
            definition.decorators = tuple(self._decorator(each[0]) for each in decorators if each)
            if is_class:
                read_class(self._reader, node, definition, self._type_names)
                definition.parameters = generated_parameters(self._reader, body, definition)
                builder.variables = ChainMap({}, *outer_blocks)
                self._walk(body)
                builder.variables = variables
            else:
                names = [last_name(each) for each in definition.decorators]
                definition.kind = function_kind(definition.name, names, in_class)
                parameters = read_function(self._reader, node, definition)
                holder = owner if in_class else self._body.holder
                pending = _Body(index, body, [parameters, *outer_blocks], holder)
                pending.declared = {p.name: p.type for p in definition.parameters or () if p.type}
                self._pending.append(pending)
        self._declare(definition.name, index)
        if owner == FILE and (parent := whole.parent) and parent.type == "module":
            for earlier in builder.facts.imports:
                earlier.exported &= earlier.alias != definition.name

    def _decorator(self, node: Node) -> Expr:
        if node.type != "call":
            return self._reader.named(node)
        value = self._reader.value(node)
        return self._builder.facts.locals[value.index][1] if isinstance(value, Local) else value

    def _declare(self, name: str, index: int) -> None:
        if self._builder.scope != FILE:
            self._builder.variables[name] = Declared(index)
        else:
            self._builder.variables.pop(name, None)

    def _assignment(self, node: Node) -> Expr:
        left, right = node.child(0), node.child_by_field_name("right")
        annotation = node.child_by_field_name("type")
        if left and right and self._is_alias(left, annotation, right):
            self._reader.annotations.read(annotation)
            self._alias(left, node, right)
            return None
        declared = self._reader.annotations.read(annotation)
        chained = right is not None and right.type == "assignment"
        value = self._assignment(right) if right and chained else self._reader.value(right)
        if left and self._builder.scope == FILE:
            self._note_module_variable(left, right)
        if left and declared:
            self._assign(left, declared, node, annotated=True)
        else:
            value = self._builder.shared(value)
            self._reader.bind(left, value, lambda target, part: self._assign(target, part, node))
        return value

    def _augmented(self, node: Node) -> None:
        left, right = node.child(0), node.child_by_field_name("right")
        self._reader.value(right)
        if left:
            self._reader.named(left, "write")
            if left.text == PUBLIC_NAMES.encode():
                self._note_module_variable(left, right)

    def _note_module_variable(self, left: Node, right: Node | None) -> None:
        name, notes = text(left), self._builder.facts.notes
        if right and right.type == "call" and text(right.child(0)).endswith("TypeVar"):
            self._type_names.add(name)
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

    def _type_alias(self, node: Node) -> None:
        name, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        while name and name.named_child_count:
            name = name.named_children[0]
        if name and right:
            self._alias(name, node, right)

    def _alias(self, name: Node, node: Node, right: Node) -> None:
        index = self._builder.define(name, "alias", node, body=right)
        with self._builder.inside(index) as definition:
            definition.type = self._reader.annotations.read(right)
        self._declare(definition.name, index)

    def _assign(
        self, target: Node, value: Expr, node: Node | None = None, *, annotated: bool = False
    ) -> None:
        builder, body = self._builder, self._body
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
            self._declare(
                name, self._store(builder.scope, target, value, node or target, annotated)
            )

    def _assign_attribute(self, target: Node, value: Expr, node: Node, annotated: bool) -> None:
        written = self._reader.named(target, "write")
        holder, name = self._body.holder, target.child_by_field_name("attribute")
        is_own = isinstance(written, Attr) and isinstance(written.base, This)
        if is_own and holder and name and (holder, text(name)) not in self._members:
            self._store(holder, name, value, node, annotated)

    def _store(self, owner: int, name: Node, value: Expr, node: Node, annotated: bool) -> int:
        """Define a module's variable or a class's field, or add to what it may hold."""
        builder, key = self._builder, (owner, text(name))
        value = builder.shared(value)
        if owner == builder.scope != FILE and isinstance(value, Local):
            value = Special("field", (value,))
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
