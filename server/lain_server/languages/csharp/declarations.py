"""Reads C#'s usings, namespaces, types and members."""

import re

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.csharp.conditions import mention_skipped, parse_csharp
from lain_server.languages.csharp.projects import GLOBAL_USINGS
from lain_server.languages.csharp.statements import CSharpReader
from lain_server.languages.expressions import Builtin, Expr, Instance, Item, Lambda, Super, This
from lain_server.languages.facts import FILE, Definition, FileFacts, Kind, Parameter
from lain_server.languages.nominal.declarations import Declarations, modifiers_of
from lain_server.languages.nominal.reader import name_of
from lain_server.languages.syntax import child, parts, text

INDEXER = "this[]"

_TYPES = "class_declaration struct_declaration record_declaration enum_declaration"
_METHODS = """method_declaration constructor_declaration destructor_declaration operator_declaration
    conversion_operator_declaration local_function_statement"""
_ACCESSIBLE = frozenset({"public", "protected", "internal"})
_NOT_A_NAME = re.compile(r"global::|<.*>|[\s@]", re.DOTALL)


def extract(source: bytes) -> FileFacts:
    root = parse_csharp(source)
    reader = CSharpReader(FactsBuilder(source, root))
    CSharpDeclarations(reader)
    reader.walk(root)
    return reader.builder.facts


class CSharpDeclarations(Declarations):
    reader: CSharpReader

    def __init__(self, reader: CSharpReader) -> None:
        super().__init__(reader)
        reader.on("preproc_elif preproc_else", lambda node: mention_skipped(self.builder, node))
        reader.on("using_directive", self._using)
        reader.on("namespace_declaration file_scoped_namespace_declaration", self._namespace)
        reader.on(f"{_TYPES} interface_declaration", self._type)
        reader.on("delegate_declaration", self._delegate_type)
        reader.on(_METHODS, self._method)
        reader.on("property_declaration indexer_declaration event_declaration", self._property)
        reader.on("field_declaration event_field_declaration", self._fields)
        reader.on("enum_member_declaration", self._enum_member)
        reader.on("explicit_interface_specifier", lambda node: reader.type(parts(node)[0]))

    def _using(self, node: Node) -> None:
        builder, target = self.builder, parts(node)[-1]
        path, alias = _dotted(target), name_of(node.child_by_field_name("name"))
        is_global = child(node, "global") is not None
        if is_global:
            builder.facts.notes[GLOBAL_USINGS] = []
        if alias or child(node, "static"):
            module, _, name = path.rpartition(".")
            builder.add_import(module, name, alias, node, exported=is_global)
        if not alias:
            builder.add_import(path, "*", "", node, exported=is_global)
        elif b"<" in (target.text or b""):
            self.reader.type(target)

    def _namespace(self, node: Node) -> None:
        builder, (name, *inside) = self.builder, parts(node)
        outer, file = builder.namespace, builder.facts.definitions[FILE]
        builder.namespace = ".".join(filter(None, (outer, _dotted(name))))
        file.namespace = file.namespace or builder.namespace
        self.reader.values(inside)
        if node.type == "namespace_declaration":
            builder.namespace = outer

    def _type(self, node: Node) -> None:
        reader, body = self.reader, node.child_by_field_name("body")
        kind: Kind = "interface" if node.type == "interface_declaration" else "class"
        with self.defining(node.child_by_field_name("name") or "", kind, node, body) as definition:
            definition.type_parameters = self._type_parameters(node)
            listed = parts(child(node, "base_list"))
            written = [each.child_by_field_name("type") or each for each in listed[:1]] + listed[1:]
            bases = (reader.type(each, "base") for each in written if each.type != "argument_list")
            definition.bases = tuple(bases)
            if node.type == "enum_declaration":
                definition.bases = (Builtin("Enum"),)
            if parameters := child(node, "parameter_list"):
                self.set_signature(definition, node, body, [*modifiers_of(node)[0], parameters])
                self._primary_constructor(definition, parameters, node.type == "record_declaration")
            for each in listed:
                if passed := each if each.type == "argument_list" else child(each, "argument_list"):
                    self.delegate(Super(), passed, reader.given(passed))
            reader.value(body)

    def _primary_constructor(self, type_: Definition, written: Node, is_record: bool) -> None:
        with self.defining(type_.name, "constructor", written) as constructor:
            constructor.signature = type_.name + constructor.signature
            self._parameters(written)
        nodes = {name_of(each.child_by_field_name("name")): each for each in parts(written)}
        for parameter in constructor.parameters or ():
            if is_record and parameter.name in nodes:
                node = nodes[parameter.name]
                with self.defining(parameter.name, "property", node, child(node, "=")) as member:
                    member.type = parameter.type
            else:
                self.builder.bind(parameter.name, parameter.type)

    def _type_parameters(self, node: Node) -> tuple[tuple[str, Expr], ...]:
        bounds: dict[str, Expr] = {}
        for clause in node.children:
            if clause.type == "type_parameter_constraints_clause":
                name, *constraints = parts(clause)
                types = list(filter(None, map(self.reader.typed, constraints)))
                bounds[name_of(name)] = self.reader.one_of(types)
        written = parts(child(node, "type_parameter_list"))
        names = [name_of(each.child_by_field_name("name")) for each in written]
        return tuple((name, bounds.get(name)) for name in names)

    def _delegate_type(self, node: Node) -> None:
        with self.defining(node.child_by_field_name("name") or "", "alias", node) as definition:
            definition.type_parameters = self._type_parameters(node)
            taken = map(self.reader.typed, parts(node.child_by_field_name("parameters")))
            definition.type = Lambda(self.reader.typed(node), tuple(taken))

    def _method(self, node: Node) -> None:
        reader, body = self.reader, node.child_by_field_name("body")
        initializer = child(node, "constructor_initializer")
        kind: Kind = "method" if self.in_type else "function"
        if node.type == "constructor_declaration" and "static" not in modifiers_of(node)[1]:
            kind = "constructor"
        with self.defining(_method_name(node, kind), kind, node, initializer or body) as definition:
            self._restrict(definition, node)
            definition.type_parameters = self._type_parameters(node)
            self.set_result(reader.type(node.child_by_field_name("returns")) or reader.typed(node))
            if "async" in modifiers_of(node)[1] and isinstance(definition.type, Instance):
                reader.result = next(iter(definition.type.arguments), None)
            self._parameters(node.child_by_field_name("parameters"))
            if initializer:
                given = reader.given(child(initializer, "argument_list"))
                self.delegate(This() if child(initializer, "this") else Super(), initializer, given)
            reader.expecting(reader.result, body)

    def _parameters(self, node: Node | None) -> None:
        reader = self.reader
        self.builder.current.parameters = ()
        for each in parts(node):
            if each.type != "parameter":
                continue
            annotations, words = modifiers_of(each)
            reader.values(annotations)
            name, type_ = each.child_by_field_name("name"), reader.typed(each)
            if has_default := child(each, "=") is not None:
                reader.expecting(type_, parts(each)[-1])
            if "this" in words:
                self.set_extends(type_)
                reader.bind(name, type_)
            else:
                self.add_parameter(Parameter(name_of(name), "either", has_default, type_), name)
        if node and (name := node.child_by_field_name("name")):  # `params T[] rest`
            type_ = reader.typed(node)
            self.add_parameter(Parameter(name_of(name), "variadic", True, Item(type_)), name, type_)

    def _property(self, node: Node) -> None:
        reader, value = self.reader, node.child_by_field_name("value")
        accessors = node.child_by_field_name("accessors")
        name = node.child_by_field_name("name") or INDEXER
        with self.defining(name, "property", node, accessors or value) as definition:
            self._restrict(definition, node)
            self.set_result(reader.typed(node))
            if name == INDEXER:
                self._parameters(node.child_by_field_name("parameters"))
            reader.expecting(definition.type, value)
            self.builder.bind("value", definition.type)
            for each in parts(accessors):
                reader.expecting(definition.type, each.child_by_field_name("body"))

    def _fields(self, node: Node) -> None:
        reader, declaration = self.reader, child(node, "variable_declaration")
        declarators = [each for each in parts(declaration) if each.type == "variable_declarator"]
        for each in declarators:
            whole, equals = node if each == declarators[0] else each, child(each, "=")
            with self.defining(parts(each)[0], "field", whole, equals, head=node) as definition:
                self._restrict(definition, node)
                definition.type = reader.typed(declaration or node)
                if equals:
                    self.keep_literal(reader.expecting(definition.type, parts(each)[-1]))

    def _enum_member(self, node: Node) -> None:
        own, name = self.own_instance, node.child_by_field_name("name") or ""
        with self.defining(name, "field", node, child(node, "=")) as definition:
            definition.type, definition.static = own, True
            self.reader.field(node, "value")

    def _restrict(self, member: Definition, node: Node) -> None:
        """A class's member is private unless it says otherwise, or implements an interface's."""
        interface = self.reader.value(child(node, "explicit_interface_specifier"))
        if self.builder.facts.definitions[member.owner].kind != "interface" and not interface:
            member.exported = not _ACCESSIBLE.isdisjoint(modifiers_of(node)[1])


def _method_name(node: Node, kind: Kind) -> Node | str:
    name = node.child_by_field_name("name")
    if name is None:
        field = node.child_by_field_name
        return "operator " + text(field("operator") or field("type"))
    if node.type == "destructor_declaration":
        return "~" + text(name)
    is_static_constructor = node.type == "constructor_declaration" and kind != "constructor"
    return "static " + text(name) if is_static_constructor else name


def _dotted(node: Node) -> str:
    return _NOT_A_NAME.sub("", text(node))
