"""Turn syntax nodes into forms, by the shapes of the file's language."""

import re

from msgspec.structs import replace
from tree_sitter import Node

from lain_server.impact.dispatch.forms import (
    ASSIGN,
    INDEX,
    LOOP,
    Call,
    Closure,
    Form,
    Many,
    Name,
    Pair,
    Text,
)
from lain_server.impact.dispatch.strings import filled, string_form
from lain_server.languages import syntax
from lain_server.languages.dispatching.patterns import Dialect
from lain_server.languages.dispatching.shapes import Shape

_IDENTIFIER = re.compile(r"[$@]{0,2}([^\W\d][\w$]*[?!]?)")
_MAX_DEPTH = 60
_MAX_ITEMS = 2000


class Lowering:
    def __init__(self, dialect: Dialect, path: str, source: bytes) -> None:
        self._dialect = dialect
        self._path = path
        self._source = source
        self._done: dict[int, Form] = {}
        self._depth = 0

    def form(self, node: Node | None) -> Form:
        if node is None or self._depth > _MAX_DEPTH:
            return None
        if node.id not in self._done:
            self._depth += 1
            form = self._lower(node)
            self._depth -= 1
            is_decorator = node.type in self._dialect.decorators
            self._done[node.id] = _as_decorator(form, node) if is_decorator else form
        return self._done[node.id]

    def name(self, name: str, node: Node, base: Form = None) -> Name:
        return Name(name, self._path, syntax.line(node), node.start_byte, base)

    def _lower(self, node: Node) -> Form:
        shape = self._dialect.shapes.get(node.type)
        if shape is None:
            inner = syntax.parts(node)
            return self._identifier(node) if not inner else self._only(inner)
        picked = [pick(node, each) for each in shape.picks]
        match shape.kind, picked:
            case "call", [receiver, callee, *arguments]:
                return self._call(node, receiver, callee, arguments)
            case "member", [base, name] if name:
                return self._member(self.form(base) if base != name else None, name)
            case "index", [base, key]:
                return self._pseudo_call(INDEX, node, self.form(base), self.form(key))
            case "assignment", [target, value] if target and value and target != value:
                named = self._identifier(target) or self.form(target)
                return self._pseudo_call(ASSIGN, node, named, self.form(value))
            case "loop", [target, source]:
                return self._pseudo_call(LOOP, node, self.form(source), self.form(target))
            case "generic", [name, types] if isinstance(form := self.form(name), Name):
                return replace(form, types=self._forms(syntax.parts(types)))
            case "pair", [key, value]:
                is_named = key is not None and key != value
                return Pair(self.form(key), self.form(value)) if is_named else self.form(value)
            case "function", [body, name]:
                return self._closure(node, body, name)
            case "choice", [only]:
                return self.form(only)
            case "choice", options:
                return Many(tuple(map(self.form, options)))
        return self._literal(node, shape)

    def _literal(self, node: Node, shape: Shape) -> Form:
        match shape.kind:
            case "string":
                return string_form(node, self.form, self.name)
            case "shorthand":
                return Pair(Text((syntax.text(node),)), self._identifier(node))
            case "keyword":
                return self.name(syntax.text(node.child(0)), node)
            case "operation":
                return self._operation(syntax.parts(node))
            case "list":
                return Many(self._forms(syntax.parts(node)))
            case "alternating":
                items = self._forms(syntax.parts(node))
                return Many(tuple(map(Pair, items[::2], items[1::2])))
        return None

    def _forms(self, nodes: list[Node]) -> tuple[Form, ...]:
        return tuple(map(self.form, nodes[:_MAX_ITEMS]))

    def _only(self, nodes: list[Node]) -> Form:
        return self.form(nodes[0]) if len(nodes) == 1 else None

    def _identifier(self, node: Node, base: Form = None) -> Name | None:
        word = _IDENTIFIER.fullmatch(syntax.text(node))
        return self.name(word[1], node, base) if word else None

    def _member(self, base: Form, node: Node) -> Form:
        is_plain = node.type not in self._dialect.shapes or not node.named_child_count
        if is_plain and (name := self._identifier(node, base)):
            return name
        inner = self.form(node)
        if isinstance(inner, Name):
            return replace(inner, base=base) if base else inner
        return self._pseudo_call(INDEX, node, base, inner) if base else inner

    def _call(
        self, node: Node, receiver: Node | None, name: Node | None, lists: list[Node | None]
    ) -> Form:
        callee = self._member(self.form(receiver), name) if receiver and name else self.form(name)
        arguments: list[Form] = []
        for each in filter(None, lists):
            shape = self._dialect.shapes.get(each.type)
            is_single = shape is not None and shape.kind != "list"
            arguments += [self.form(each)] if is_single else self._forms(syntax.parts(each))
        end_line = node.end_point[0] + 1
        if isinstance(callee, Call):
            return Call(callee.callee, (*callee.arguments, *arguments), end_line, invoked=True)
        if not isinstance(callee, Name):
            return None
        if callee.name in self._dialect.formatters:
            if isinstance(callee.base, Text):
                return filled(callee.base, arguments)
            if arguments and isinstance(arguments[0], Text):
                return filled(arguments[0], arguments[1:])
        return Call(callee, tuple(arguments), end_line)

    def _pseudo_call(self, name: str, node: Node, receiver: Form, argument: Form) -> Call:
        return Call(self.name(name, node, receiver), (argument,), node.end_point[0] + 1)

    def _closure(self, node: Node, body: Node | None, name: Node | None) -> Form:
        inner = self.form(body)
        target = inner.callee if isinstance(inner, Call) else None
        closure = Closure(self._path, syntax.line(node), target)
        return Pair(self.form(name), closure) if name else closure

    def _operation(self, operands: list[Node]) -> Form:
        if len(operands) < 2:
            return None
        first, last = operands[0], operands[-1]
        left, right = self.form(first), self.form(last)
        match self._source[first.end_byte : last.start_byte].strip():
            case b"+" | b".":
                return Text((left, right))
            case b"%" if isinstance(left, Text):
                return filled(left, right.items if isinstance(right, Many) else [right])
            case b"or" | b"||" | b"??":
                return Many((left, right))
            case b"to":
                return Pair(left, right)
        return None


def pick(node: Node, spec: str) -> Node | None:
    for option in filter(None, spec.split("|")):
        found: Node | None = node
        for step in option.split("/"):
            found = found and _step(found, step)
        if found:
            return found
    return None


def _step(node: Node, step: str) -> Node | None:
    if not step.lstrip("-").isdigit():
        return node.child_by_field_name(step) or syntax.child(node, step)
    parts = syntax.parts(node)
    return parts[int(step)] if -len(parts) <= int(step) < len(parts) else None


def _as_decorator(form: Form, node: Node) -> Form:
    call = Call(form, (), node.end_point[0] + 1) if isinstance(form, Name) else form
    if not isinstance(call, Call):
        return None
    return replace(call, callee=replace(call.callee, name="@" + call.name))
