"""Reads the functions, variables and type definitions of C and C++."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.c.declarators import Declarator, bare, declarator, path_of, spelling
from lain_server.languages.c.statement_reader import StatementReader
from lain_server.languages.expressions import Expr, Special, dotted, either
from lain_server.languages.facts import FILE, Definition, Kind
from lain_server.languages.syntax import child, line, parts, text

_MACRO_NAME = re.compile(r"[A-Z][A-Z0-9_]+")
_FIXTURE_TESTS = ("TEST_F", "TEST_P", "TYPED_TEST", "TYPED_TEST_P")


class DeclarationReader(StatementReader):
    def __init__(self, builder: FactsBuilder, is_cpp: bool, is_header: bool) -> None:
        super().__init__(builder, is_cpp)
        self.is_header = is_header
        self.is_hidden = False
        """Whether this is inside a namespace with no name."""
        self._template: Node | None = None
        self.on("template_declaration", self._template_declaration)
        self.on("function_definition declaration field_declaration", self._declaration)
        self.on("alias_declaration concept_definition", self._alias)
        self.on("field_initializer", self._initializer)

    @contextmanager
    def defining(
        self, path: list[Node], kind: Kind, node: Node, body: Node | None = None
    ) -> Iterator[Definition]:
        """A definition takes in the `template <...>` before it. `path` is its qualified name."""
        builder, template, self._template = self.builder, self._template, None
        receiver = dotted(".".join(map(spelling, path[:-1]))) if path[1:] else None
        name = spelling(path[-1]) if path else ""
        is_seen = self.is_header or builder.scope != FILE or receiver is not None
        index = builder.define(name, kind, template or node, body=body, receiver=receiver)
        with builder.inside(index) as definition:
            definition.line = line(path[-1]) if path else definition.line
            definition.exported = is_seen
            definition.required = kind == "method" and definition.signature.endswith(
                ("= 0;", "=0;")
            )
            definition.type_parameters = self._type_parameters(template)
            self.steps(path[:-1], "type")
            outer, self.is_local = self.is_local, False
            yield definition
            self.is_local = outer

    def _template_declaration(self, node: Node) -> None:
        self._template = node
        for each in parts(node)[1:]:
            self.value(each)
        self._template = None

    def _type_parameters(self, template: Node | None) -> tuple[tuple[str, Expr], ...]:
        names = []
        for each in parts(template.child_by_field_name("parameters") if template else None):
            if "type_parameter" in each.type:
                self.type_(each.child_by_field_name("default_type"))
                names.append(text(child(each, "type_identifier")))
            else:
                self.type_(each.child_by_field_name("type"))
                names.append(text(declarator(each.child_by_field_name("declarator")).name))
        return tuple([(name, None) for name in names])

    def _declaration(self, node: Node) -> None:
        if self.is_local and node.type == "declaration":
            return self.local_declaration(node)
        written = node.child_by_field_name("type")
        declarators = node.children_by_field_name("declarator")
        has_body = written is not None and written.child_by_field_name("body") is not None
        own_type = self.builder.shared(self.value(written)) if has_body or not declarators else None
        for each in declarators:
            declared = declarator(each)
            if declared.name is None or self.is_local:  # a macro that opens a block
                self.walk(node)
                break
            if declared.is_function:
                self._function(node, declared, declared.name)
            else:
                self._variable(node, each, declared, own_type)
        for part in node.children if node.has_error else ():
            if part.has_error and part not in (written, node.child_by_field_name("body")):
                self.mentions(part)

    def _variable(self, node: Node, written: Node, declared: Declarator, type_: Expr) -> None:
        path = path_of(declared.name or written)
        is_member = self.builder.current.kind == "class" or len(path) > 1
        initial = written.child_by_field_name("value") or node.child_by_field_name("default_value")
        with self.defining(path, "field" if is_member else "variable", node, initial) as variable:
            self._link(variable, node)
            type_node = node.child_by_field_name("type")
            type_ = type_ or self.builder.shared(self.type_(type_node))
            variable.type = self.initial_value(type_node, type_, declared, initial)
            self.value(child(node, "bitfield_clause"))
            if initial and initial.type == "string_literal":
                variable.type = either(variable.type, self.value(initial))

    def _function(self, node: Node, declared: Declarator, name: Node) -> None:
        builder, path = self.builder, path_of(name)
        written, body = node.child_by_field_name("type"), node.child_by_field_name("body")
        own, holder = spelling(path[-1]), spelling(path[-2]) if path[1:] else builder.current.name
        is_member = builder.current.kind == "class" or len(path) > 1
        if written is None and own != holder and _MACRO_NAME.fullmatch(own):
            return self._macro_use(node, declared, name)
        kind: Kind = "function" if not is_member else "constructor" if own == holder else "method"
        initializers = child(node, "field_initializer_list")
        with self.defining(path, kind, node, initializers or body) as function:
            self._link(function, node)
            has_body = written is not None and written.child_by_field_name("body") is not None
            function.type = self.declared_type(None if has_body else self.type_(written), declared)
            function.parameters = self.parameters(declared.call)
            for each in function.parameters:
                builder.bind(each.name, each.type)
            if body and not self.is_hidden and (len(path) > 1 or not is_member):
                builder.refer(Special("prototype"), path[-1], "type", name=own)
            for part in (initializers, body, child(node, "try_statement")):
                self.value(part)

    def _macro_use(self, node: Node, declared: Declarator, name: Node) -> None:
        """`TEST(Suite, Name) { ... }` and the like read as functions with no return type."""
        given = parts(declared.call.child_by_field_name("parameters") if declared.call else None)
        body = node.child_by_field_name("body")
        self.named(name, "call")
        if body is None or not given:
            self.parameters(declared.call)
            self.value(body)
            return
        steps = [bare(each) for each in given[-2 if text(name) in _FIXTURE_TESTS else -1 :]]
        with self.defining(steps, "method" if steps[1:] else "function", node, body) as test:
            test.exported, test.decorators = False, (text(name),)
            self.value(body)

    def _link(self, definition: Definition, node: Node) -> None:
        """`static` hides a name from other files, unless they include this one."""
        storage = [each.text for each in node.children if each.type == "storage_class_specifier"]
        definition.static = b"static" in storage
        definition.exported |= not definition.static and not self.is_hidden

    def _alias(self, node: Node) -> None:
        if name := node.child_by_field_name("name"):
            with self.defining([name], "alias", node) as alias:
                alias.type = self.value(parts(node)[-1])

    def _initializer(self, node: Node) -> None:
        """One of `: Base(a), field(b)`."""
        name, *_, values = node.children if node.child_count > 1 else (node, node)
        given = self.arguments(values)
        if text(name) in self.builder.variables:
            self.builder.refer(text(name), name, "write")
        else:
            self.named(name, "call", given)
