"""Collects a file's facts while a language walks its tree."""

from __future__ import annotations

import re
from collections import ChainMap
from contextlib import AbstractContextManager

from tree_sitter import Node

from lain_server.languages import syntax
from lain_server.languages.expressions import (
    NULL,
    OPERATION,
    Arguments,
    Attr,
    Builtin,
    Call,
    Declared,
    Expr,
    Imported,
    Instance,
    Lambda,
    Local,
    Opaque,
    Special,
    Text,
    This,
    last_name,
)
from lain_server.languages.facts import (
    CALLED,
    FILE,
    GIVEN,
    RETURNED,
    UNPACKED,
    Definition,
    Demand,
    FileFacts,
    Import,
    Kind,
    Reference,
    UseKind,
)

_WORD = re.compile(r"[^\W\d]\w*")
_MAX_SIGNATURE = 2000
_SMALL = frozenset({str, type(None), Local, Declared, Imported, This, Text, Opaque})
_SETTLED = frozenset({type(None), Builtin, Instance, Lambda, Opaque, Text, This})
"""Values whose type no change to another definition can alter."""


class FactsBuilder:
    def __init__(self, source: bytes, root: Node) -> None:
        self.source = source
        last_line = source.count(b"\n") + 1
        whole = Definition("", "file", FILE, "", 1, 1, last_line, (0, len(source)))
        self.facts = FileFacts([whole])
        self.scope = FILE
        """The definition being walked."""
        self.namespace = ""
        """Given to the top-level definitions that follow."""
        self.variables: ChainMap[str, Expr] = ChainMap()
        """The local variables in sight, innermost block first."""
        self._note_errors(root)

    @property
    def current(self) -> Definition:
        return self.facts.definitions[self.scope]

    def define(
        self,
        name: Node | str,
        kind: Kind,
        node: Node,
        *,
        body: Node | None = None,
        receiver: Expr = None,
        owner: int | None = None,
        signature: str | None = None,
    ) -> int:
        """Add a definition that spans `node`. By default, its signature is what precedes `body`."""
        owner = self.scope if owner is None else owner
        line = start_line = syntax.line(node)
        if not isinstance(name, str):
            line, name = syntax.line(name), syntax.text(name)
        holder = last_name(receiver) if receiver and kind != "extension" else ""
        holder = holder or self.facts.definitions[owner].qualified
        end_row, end_column = node.end_point
        self.facts.definitions.append(
            Definition(
                name,
                kind,
                owner,
                f"{holder}.{name}" if holder else name,
                line,
                start_line,
                max(end_row + bool(end_column), line),
                node.byte_range,
                self.header(node, body) if signature is None else signature,
                namespace=self.namespace if owner == FILE else "",
                receiver=receiver,
            )
        )
        return len(self.facts.definitions) - 1

    def text(self, node: Node) -> str:
        """Quicker than `syntax.text`, for a node that was parsed from `source` as it stands."""
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def header(self, node: Node, body: Node | None) -> str:
        """The text of `node` before `body`, on one line."""
        start = node.start_byte
        end = min(body.start_byte if body else node.end_byte, start + _MAX_SIGNATURE)
        return " ".join(self.source[start:end].decode("utf-8", "replace").split())

    def inside(self, index: int) -> AbstractContextManager[Definition, None]:
        """Walk a definition's header and body, in a block of their own."""
        return _Inside(self, index)

    def block(self) -> AbstractContextManager[None, None]:
        """Variables bound here are forgotten at the end."""
        return _Block(self)

    def bind(self, name: str, value: Expr) -> None:
        """Declare a local variable or a parameter."""
        self.variables.maps[0][name] = self.shared(value)

    def shared(self, expr: Expr) -> Expr:
        """A small stand-in for `expr`, which keeps the current scope wherever it is used."""
        if type(expr) in _SMALL or (type(expr) is Builtin and not expr.arguments):
            return expr
        self.facts.locals.append((self.scope, expr))
        return Local(len(self.facts.locals) - 1)

    def name(self, node: Node, kind: UseKind = "value", arguments: Arguments | None = None) -> Expr:
        """An identifier: a local variable's value, or else a recorded reference."""
        name = syntax.text(node)
        for block in self.variables.maps:
            if name in block:
                return block[name]
        return self.refer(name, node, kind, arguments)

    def member(
        self,
        base: Expr,
        node: Node,
        kind: UseKind = "value",
        arguments: Arguments | None = None,
        name: str = "",
    ) -> Expr:
        """Record `base.name`, where `node` is the name. Pass its text if that is at hand."""
        name = name or syntax.text(node)
        expr = Attr(self.shared(base) if type(base) is Call else base, name)
        line = node.start_point[0] + 1
        self.facts.references.append(Reference(name, expr, line, self.scope, kind, arguments))
        return expr

    def refer(
        self,
        expr: Expr,
        node: Node,
        kind: UseKind = "value",
        arguments: Arguments | None = None,
        *,
        name: str = "",
        alias: str = "",
    ) -> Expr:
        """Record a reference. It is found by `name`, by default the one that `expr` ends in."""
        line = node.start_point[0] + 1
        self.facts.references.append(
            Reference(name or last_name(expr), expr, line, self.scope, kind, arguments, alias)
        )
        return expr

    def call(self, callee: Expr, arguments: Arguments) -> Expr:
        """A call's result. Record the callee with `name` or `member`, as a `call`."""
        facts = self.facts
        result = Local(len(facts.locals))
        facts.locals.append((self.scope, Call(callee, arguments)))
        last = facts.references[-1] if facts.references else None
        if last is not None and last.arguments is arguments:
            last.result = result.index
        elif type(self.held(callee)) not in _SETTLED:  # A variable leaves no reference.
            line = max(last.line if last else 0, self.current.line)
            facts.demands.append(Demand(CALLED, callee, line, self.scope, result))
        return result

    def result(self, value: Expr, arguments: Arguments, own: Reference | None = None) -> Expr:
        """Ties a call's result to its reference, by default the last one."""
        references, locals_ = self.facts.references, self.facts.locals
        own = own or (references[-1] if references else None)
        if own and own.arguments is arguments:
            own.result = len(locals_)
        locals_.append((self.scope, value))
        return Local(len(locals_) - 1)

    def demand(self, form: str, value: Expr, node: Node, other: Expr = None) -> Expr:
        """Note what is done with a value, unless no edit elsewhere could upset it."""
        if value is None or (value is NULL and form != GIVEN):
            return value
        if type(self.held(value)) not in _SETTLED or (
            other and form in (GIVEN, RETURNED) and _may_be_ours(other)
        ):
            line = node.start_point[0] + 1
            self.facts.demands.append(Demand(form, value, line, self.scope, other))
        return value

    def held(self, value: Expr) -> Expr:
        """What `shared` made this stand-in for."""
        return self.facts.locals[value.index][1] if type(value) is Local else value

    def unpack(self, value: Expr, count: int, node: Node) -> None:
        self.demand(UNPACKED, value, node, Text(str(count)))

    def operate(self, operator: str, left: Expr, right: Expr, node: Node) -> Expr:
        """Returns what arithmetic on the two gives."""
        self.demand(operator, left, node, right)
        self.demand(operator, right, node, left)
        return Special(OPERATION, (left, right)) if left and right else None

    def add_import(
        self, module: str, name: str, alias: str, node: Node, *, exported: bool = False
    ) -> Expr:
        """Record an import, and a reference to the member that it takes."""
        self.facts.imports.append(
            Import(module, name, alias, syntax.line(node), self.scope, exported)
        )
        imported = Imported(len(self.facts.imports) - 1)
        if name not in ("", "*"):
            self.refer(imported, node, "import", name=name, alias="" if alias == name else alias)
        return imported

    def export(self, exported_as: str, expr: Expr, node: Node, *, name: str = "") -> None:
        """Offer `expr` to importers. Pass its own `name` unless `expr` ends in it."""
        self.facts.exports[exported_as] = expr
        if name := name or (last_name(expr) if isinstance(expr, str | Attr) else ""):
            alias = "" if exported_as == name else exported_as
            self.refer(expr, node, "export", name=name, alias=alias)

    def _note_errors(self, root: Node) -> None:
        words: set[str] = set()
        read_to = 0
        for error in syntax.errors(root):
            self.facts.error_line = self.facts.error_line or syntax.error_line(error)
            start = max(self.source.rfind(b"\n", read_to, error.start_byte), read_to)
            end = self.source.find(b"\n", max(error.end_byte, start))
            read_to = len(self.source) if end < 0 else end
            words.update(_WORD.findall(self.source[start:read_to].decode(errors="replace")))
        self.facts.unparsed_words = sorted(words)


class _Block:
    """A class, because a generator takes three times as long and there are very many blocks."""

    def __init__(self, builder: FactsBuilder) -> None:
        self._builder = builder

    def __enter__(self) -> None:
        self._builder.variables.maps.insert(0, {})

    def __exit__(self, *_: object) -> None:
        del self._builder.variables.maps[0]


class _Inside:
    def __init__(self, builder: FactsBuilder, index: int) -> None:
        self._builder, self._index, self._outer = builder, index, builder.scope

    def __enter__(self) -> Definition:
        self._builder.scope = self._index
        self._builder.variables.maps.insert(0, {})
        return self._builder.facts.definitions[self._index]

    def __exit__(self, *_: object) -> None:
        self._builder.scope = self._outer
        del self._builder.variables.maps[0]


def _may_be_ours(type_: Expr) -> bool:
    # Go's `error` is the one built-in interface.
    return type(type_) is not Builtin or bool(type_.arguments) or type_.name == "error"
