"""The state of the walk over one file: its scopes, its local variables and its definitions."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tree_sitter import Node

from lain_server.languages import syntax
from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import (
    NULL,
    Arguments,
    Attr,
    Call,
    Declared,
    Either,
    Expr,
    Imported,
    Local,
    Opaque,
    Special,
    This,
    either,
)
from lain_server.languages.facts import BUILT, FILE, TYPES, Kind, UseKind
from lain_server.languages.syntax import text
from lain_server.languages.walking import Handlers, Walker

Narrowing = dict[str, Expr]
"""What a variable, or a member such as `this.shape`, is known to be."""

TYPE_PREFIX = "type "
"""Types have names of their own, which no variable hides."""
FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
_TAKE_CONTEXT = FUNCTIONS | {"object", "array", "parenthesized_expression", "ternary_expression"}
_MAX_ASSIGNMENTS = 8


@dataclass
class Body:
    """The function being walked."""

    blocks: int = 1
    """How many blocks are open at its top, where `var` binds."""
    expected: Expr = None
    returned: list[Expr] = field(default_factory=list)
    yielded: list[Expr] = field(default_factory=list)
    reads_arguments: bool = False


class Reader(Walker):
    def __init__(self, builder: FactsBuilder, handlers: Handlers, *, typed: bool) -> None:
        super().__init__(builder)
        self.adopt(handlers)
        self.definitions = builder.facts.definitions
        self.typed = typed
        """TypeScript, not JavaScript."""
        self.documented = not typed and b"/**" in builder.source
        self.body = Body()
        self.module_blocks = 1
        """How many blocks are open at the top of the current file or namespace."""
        self.named_definitions: dict[tuple[int, str], int] = {}
        """The latest definition for each owner and name."""
        self.inferred: set[int] = set()
        """The variables and fields whose type is whatever is assigned to them."""
        self.assigned_fields: list[tuple[int, Node, Expr]] = []
        """Each `this.name = value`, with its class."""
        self.tested: dict[int, tuple[Narrowing, Narrowing]] = {}
        """By node: what is known if that condition holds, and if it fails."""
        self.narrowed_members: set[str] = set()
        self.constructor_functions: set[str] = set()
        self.asserted: set[int] = set()
        """The nodes that are cast, and so need not have every member of their type."""
        self._slots: set[int] = set()
        self._annotated: set[int] = set()
        self._followed: set[int] = set()
        self._expected: dict[int, Expr] = {}

    @property
    def at_top(self) -> bool:
        return len(self.builder.variables.maps) == self.module_blocks

    # Names

    def locate(self, node: Node) -> tuple[Expr, Node | None]:
        """What `node` is, with the name that is still to be recorded as a reference, if any."""
        form = node.type
        if form in ("identifier", "shorthand_property_identifier"):
            found = self.lookup(text(node))
            if type(found) is Local and found.index in self._followed:
                return Special("definition", (found,)), node
            return found, node if type(found) is str or type(found) is Imported else None
        if form not in ("member_expression", "nested_identifier"):
            return self.value(node), None
        field = node.child_by_field_name
        base, place = self.value(field("object")), field("property")
        name = text(place)
        if name == "constructor":
            return This(static=True) if isinstance(base, This) else None, None
        if name == "exports" and base == "module":
            return Declared(FILE), None
        return Attr(base, name), place

    def named(self, node: Node, kind: UseKind = "value") -> Expr:
        expr, place = self.locate(node)
        if place:
            name = text(place)
            self.builder.refer(expr, place, kind, name=name)
            if name in self.narrowed_members and place is not node:
                return self.builder.variables.get(text(node), expr)
        return expr.operands[0] if type(expr) is Special and place else expr

    def lookup(self, name: str) -> Expr:
        """A local variable's value, or else the name."""
        for block in self.builder.variables.maps:
            if name in block:
                return block[name]
        if name == "arguments":
            self.body.reads_arguments = True
        return Declared(FILE) if name == "exports" and not self.typed else name

    # Local variables

    def reserve(self, name: str, *, followed: bool = False, hoisted: bool = False) -> Local:
        """Declare a local before its value is known. Uses of a `followed` one are references."""
        maps, locals_ = self.builder.variables.maps, self.builder.facts.locals
        block = maps[-self.body.blocks] if hoisted else maps[0]
        slot = block.get(name)
        if type(slot) is not Local or slot.index not in self._slots:
            block[name] = slot = Local(len(locals_))
            locals_.append((self.builder.scope, NULL))
            self._slots.add(slot.index)
        if followed:
            self._followed.add(slot.index)
        return slot

    def fill(self, slot: Local, value: Expr, *, annotated: bool = False) -> None:
        """Add to what a local may hold, unless its type is declared."""
        if slot.index not in self._annotated:
            scope, held = self.builder.facts.locals[slot.index]
            value = value if scope == self.builder.scope else self.builder.shared(value)
            self.builder.facts.locals[slot.index] = scope, _widened(held, value)
        if annotated:
            self._annotated.add(slot.index)

    def declared(self, name: str) -> Expr:
        """A local variable, if its type is written."""
        slot = self.builder.variables.get(name) if self._annotated else None
        return slot if type(slot) is Local and slot.index in self._annotated else None

    def narrow(self, known: Narrowing) -> None:
        """For the rest of the current block."""
        block = self.builder.variables.maps[0]
        for name, value in known.items():
            is_declared_here = name in block
            block[name] = value
            if is_declared_here:
                self.fill(self.reserve(name), value)

    def assign(self, name: str, value: Expr) -> bool:
        """Whether `name` is a local variable. Where it is narrowed, it is widened too."""
        for block in self.builder.variables.maps:
            if name in block:
                slot = block[name]
                if isinstance(slot, Local) and slot.index in self._slots:
                    self.fill(slot, value)
                    return True
                block[name] = self.builder.shared(either(slot, value))
                if isinstance(slot, Opaque):
                    return True
        self.widen(self.named_definitions.get((FILE, name)), value)
        return False

    def widen(self, index: int | None, value: Expr) -> None:
        if index is not None and index in self.inferred:
            definition = self.definitions[index]
            definition.type = _widened(definition.type, self.builder.shared(value))

    # Context

    def expecting(self, node: Node | None, expected: Expr) -> Expr:
        """`value`, for a node that stands where a value of a known type is wanted."""
        if expected is not None and node is not None and node.type in _TAKE_CONTEXT:
            self.expect(node, expected)
        return self.value(node)

    def expect(self, node: Node, expected: Expr) -> None:
        self._expected[node.id] = self.builder.shared(expected)

    def expected(self, node: Node) -> Expr:
        return self._expected.pop(node.id, None)

    def built(
        self,
        node: Node,
        expected: Expr,
        keys: list[tuple[Node, Expr]],
        spread: list[Expr],
        *implied: str,
    ) -> None:
        """An object literal, or an element's attributes, where a known type is wanted."""
        if expected is None:
            return
        builder, expected = self.builder, self.builder.shared(expected)
        fields = [(key_name(key), value) for key, value in keys]
        for (key, _), (name, _) in zip(keys, fields, strict=True):
            builder.refer(Special("key", (Attr(expected, name),)), key, "write", name=name)
        if node.id not in self.asserted:
            given = Arguments(tuple(spread), (*fields, *[(name, None) for name in implied]))
            builder.demand(BUILT, Call(expected, given), node)

    # Definitions

    def define(
        self,
        name: Node | str,
        kind: Kind,
        node: Node,
        body: Node | None = None,
        *,
        owner: int | None = None,
        receiver: Expr = None,
    ) -> int:
        """Members start out visible to other files, and all else hidden."""
        index = self.builder.define(name, kind, node, body=body, owner=owner, receiver=receiver)
        definition = self.definitions[index]
        holder = self.definitions[definition.owner]
        definition.exported = receiver is not None or holder.kind in (*TYPES, "extension")
        definition.qualified = definition.qualified.removesuffix(".")
        if decorators := [each for each in node.children if each.type == "decorator"]:
            skipped = len(self.builder.header(node, decorators[-1].next_sibling))
            definition.signature = definition.signature[skipped:].lstrip()
        definition.signature = definition.signature.rstrip("; =")
        self.named_definitions[definition.owner, definition.name] = index
        return index

    def declare(self, name: Node, kind: Kind, node: Node, body: Node | None = None) -> int:
        """Define a function or a type in the current block."""
        if self.at_top:
            return self.define(name, kind, node, body)
        owner = self.builder.scope
        if self.builder.current.kind in ("file", "module", *TYPES):
            # A nameless owner keeps a block's declaration out of the scope around the block.
            owner = self.define("", "function", node, node)
        index = self.define(name, kind, node, body, owner=owner)
        for key in local_keys(text(name), node.type):
            self.fill(self.reserve(key, followed=True), Declared(index))
        return index

    @contextmanager
    def function(self) -> Iterator[Body]:
        """Walk a function, whose block is already open."""
        outer, self.body = self.body, Body(len(self.builder.variables.maps))
        yield self.body
        self.body = outer


def local_keys(name: str, declaration: str) -> list[str]:
    """The names that a declaration binds: as a value, as a type, or as both."""
    if "function" in declaration or "variable" in declaration:
        return [name]
    only_type = declaration.startswith(("interface", "type"))
    return [TYPE_PREFIX + name] if only_type else [name, TYPE_PREFIX + name]


def takes_context(node: Node) -> bool:
    return node.type in _TAKE_CONTEXT


def literal(node: Node | None) -> str | None:
    """The text of a string with nothing computed in it."""
    form = node and node.type
    if form == "template_string" and not syntax.child(node, "template_substitution"):
        return text(node)[1:-1]
    return text(node)[1:-1] if form == "string" else None


def key_name(node: Node | None) -> str:
    """The name of a property, however it is quoted."""
    return literal(node) or text(node)


def _widened(held: Expr, value: Expr) -> Expr:
    if held is NULL and type(value) is not Either:
        return value
    is_full = type(held) is Either and len(held.options) >= _MAX_ASSIGNMENTS
    return either(held, None if is_full else value)
