"""Reads a Go file's package clause, imports and declarations."""

import re

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import Expr, Special, Text, This, either
from lain_server.languages.facts import FILE, GIVEN, Definition, FileFacts, Parameter
from lain_server.languages.go.build_tags import CONSTRAINT
from lain_server.languages.go.modules import usual_name
from lain_server.languages.go.statement_reader import StatementReader
from lain_server.languages.go.type_reader import embedded_name, returned, struct_fields
from lain_server.languages.syntax import child, parse, parts, text

_BUILD_LINE = re.compile(rb"(?m)^//go:build (.*)")
_UNNAMEABLE = ("_", "init")


def extract(source: bytes) -> FileFacts:
    # The grammar wants a line break after the last declaration.
    root = parse(source if source.endswith(b"\n") else source + b"\n", "tree_sitter_go")
    builder = FactsBuilder(source, root)
    _DeclarationReader(builder).walk(root)
    return builder.facts


class _DeclarationReader(StatementReader):
    def __init__(self, builder: FactsBuilder) -> None:
        super().__init__(builder)
        self.on("package_clause", self._package)
        self.on("import_spec", self._import)
        self.on("function_declaration method_declaration", self._function)
        self.on("type_declaration", self._types)
        self.on("const_declaration var_declaration", self._variables)

    def _package(self, node: Node) -> None:
        builder = self.builder
        builder.namespace = text(child(node, "package_identifier"))
        builder.facts.definitions[FILE].namespace = builder.namespace
        if found := _BUILD_LINE.search(builder.source, 0, node.start_byte):
            builder.facts.notes[CONSTRAINT] = [found[1].decode(errors="replace")]

    def _import(self, node: Node) -> None:
        path = text(node.child_by_field_name("path"))[1:-1]
        alias = text(node.child_by_field_name("name"))
        if alias in (".", "_"):  # a blank import is there to run the package's `init`
            self.builder.add_import(path, "*" if alias == "." else "init", "", node)
        else:
            self.builder.add_import(path, "", alias, node)
            self.packages.add(alias or usual_name(path))

    def _function(self, node: Node) -> None:
        builder, name = self.builder, node.child_by_field_name("name")
        if name is None:
            return
        receiver = child(node.child_by_field_name("receiver"), "parameter_declaration")
        type_name, type_arguments = _receiver_type(receiver)
        index = builder.define(
            name,
            "function" if node.type == "function_declaration" else "method",
            node,
            body=node.child_by_field_name("body"),
            receiver=text(type_name) or None,
        )
        with builder.inside(index) as definition:
            definition.exported = bool(receiver) or definition.name not in _UNNAMEABLE
            for position, each in enumerate(type_arguments):
                builder.bind(text(each), Special("type parameter", (Text(str(position)),)))
            definition.type_parameters = self.type_parameters(node)
            parameters, results = self.signature(node)
            definition.parameters, definition.type = parameters, returned(results)
            if receiver and type_name:
                builder.name(type_name, "type")
                own = Parameter(text(receiver.child_by_field_name("name")), type=This())
                parameters = (own, *parameters)
            self.function_body(node, parameters, results)

    def _types(self, node: Node) -> None:
        for spec in parts(node):
            name, written = spec.child_by_field_name("name"), spec.child_by_field_name("type")
            if name is None or written is None:
                self.walk(spec)
                continue
            is_literal = written.type in ("struct_type", "interface_type")
            body = child(written, "field_declaration_list", "{") if is_literal else None
            if self.builder.scope != FILE:
                self.builder.variables[text(name)] = text(name)
            index = self.builder.define(name, "class", _whole(node, spec), body=body)
            with self.builder.inside(index) as definition:
                definition.type_parameters = self.type_parameters(spec)
                if written.type == "struct_type":
                    self._struct(written, definition)
                elif written.type == "interface_type":
                    self._interface(written, definition)
                else:
                    definition.kind = "alias" if spec.type == "type_alias" else "class"
                    definition.type = self.value(written)

    def _struct(self, node: Node, struct: Definition) -> None:
        builder = self.builder
        for field in struct_fields(node):
            written, names = field.child_by_field_name("type"), field.children_by_field_name("name")
            type_ = self.value(written) if names or not written else self._base(written, struct)
            for name in names or ([embedded_name(field)] if written else []):
                builder.facts.definitions[builder.define(name, "field", field)].type = type_

    def _interface(self, node: Node, interface: Definition) -> None:
        interface.kind, interface.structural = "interface", True
        for each in parts(node):
            if name := each.child_by_field_name("name"):
                with self.builder.inside(self.builder.define(name, "method", each)) as method:
                    method.parameters, results = self.signature(each)
                    method.type, method.required = returned(results), True
            elif len(options := parts(each)) == 1:
                self._base(options[0], interface)
            else:
                self.value(each)

    def _base(self, node: Node, definition: Definition) -> Expr:
        base = self.named_type(node, "base")
        definition.bases += (base,)
        return base

    def _variables(self, node: Node) -> None:
        repeated: Expr = None
        for spec in parts(child(node, "var_spec_list") or node):
            names = [each for each in spec.children_by_field_name("name") if each.is_named]
            if self.builder.scope != FILE or not names:
                for name, value in zip(names, self._values(spec, len(names)), strict=True):
                    self.builder.bind(text(name), value)
                continue
            indexes = [self.builder.define(name, "variable", _whole(node, spec)) for name in names]
            with self.builder.inside(indexes[0]):
                values = self._values(spec, len(names))
            if len(parts(spec)) == len(names):  # a bare constant repeats the line above
                values = [repeated] * len(names)
            repeated = values[0]
            for index, value in zip(indexes, values, strict=True):
                definition = self.builder.facts.definitions[index]
                definition.type, definition.exported = value, definition.name != "_"
                if definition.name == "_":
                    definition.name = definition.qualified = ""

    def _values(self, spec: Node, count: int) -> list[Expr]:
        declared = self.field(spec, "type")
        values = self.assigned(count, spec.child_by_field_name("value"))
        if declared is None:
            return [None] * count if spec.child_by_field_name("type") else values
        for each in values:
            self.builder.demand(GIVEN, each, spec, declared)
        return [either(declared, each) if isinstance(each, Text) else declared for each in values]


def _whole(declaration: Node, spec: Node) -> Node:
    """A spec with its keyword, unless it stands in a group."""
    return spec if child(declaration, "(", "var_spec_list") else declaration


def _receiver_type(receiver: Node | None) -> tuple[Node | None, list[Node]]:
    """The name of a receiver's type, and the names that it gives to the type's parameters."""
    node = receiver.child_by_field_name("type") if receiver else None
    while node and node.type in ("pointer_type", "parenthesized_type"):
        node = next(iter(parts(node)), None)
    if node and node.type == "generic_type":
        return node.child_by_field_name("type"), parts(node.child_by_field_name("type_arguments"))
    return node, []
