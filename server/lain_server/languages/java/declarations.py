"""Reads Java's packages, imports, types and members."""

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import Builtin, Expr, Instance
from lain_server.languages.facts import FileFacts, Kind, Parameter
from lain_server.languages.java.expressions import JavaReader, array_of
from lain_server.languages.nominal.declarations import Declarations
from lain_server.languages.nominal.marks import typed
from lain_server.languages.nominal.reader import name_of
from lain_server.languages.syntax import child, parse, parts, text

_TYPE_KINDS: dict[str, Kind] = {
    "class_declaration": "class",
    "enum_declaration": "class",
    "record_declaration": "class",
    "interface_declaration": "interface",
    "annotation_type_declaration": "interface",
}


def extract(source: bytes) -> FileFacts:
    root = parse(source, "tree_sitter_java")
    reader = JavaReader(FactsBuilder(source, root))
    JavaDeclarations(reader)
    reader.walk(root)
    return reader.builder.facts


class JavaDeclarations(Declarations):
    reader: JavaReader

    def __init__(self, reader: JavaReader) -> None:
        super().__init__(reader)
        reader.on("package_declaration", self._package)
        reader.on("import_declaration", self._import)
        reader.on(" ".join(_TYPE_KINDS), self._type)
        reader.on("method_declaration annotation_type_element_declaration", self._method)
        reader.on("constructor_declaration", self._method)
        reader.on("compact_constructor_declaration", lambda node: reader.field(node, "body"))
        reader.on("explicit_constructor_invocation", self._delegation)
        reader.on("field_declaration constant_declaration", self._fields)
        reader.on("enum_constant", self._constant)
        reader.on("object_creation_expression", self._creation)
        reader.on("uses_module_directive provides_module_directive", self._services)

    def _package(self, node: Node) -> None:
        *annotations, name = parts(node)
        self.reader.values(annotations)
        self.set_package(_dotted(name))

    def _import(self, node: Node) -> None:
        written = child(node, "scoped_identifier", "identifier")
        module, _, name = _dotted(written).rpartition(".")
        if child(node, "asterisk"):
            self.add_import(_dotted(written), "*", "", node)
        else:
            self.add_import(module, name, name, node)

    def _services(self, node: Node) -> None:
        for each in parts(node):
            self.reader.use(self.reader.type_mention(each), "type")

    def _type(self, node: Node) -> None:
        reader, body = self.reader, node.child_by_field_name("body")
        name = node.child_by_field_name("name") or ""
        with self.defining(name, _TYPE_KINDS[node.type], node, body) as definition:
            definition.type_parameters = self._type_parameters(node)
            listed = child(node, "super_interfaces", "extends_interfaces")
            written = [*parts(child(node, "superclass")), *parts(child(listed, "type_list"))]
            definition.bases = tuple([reader.type(each, "base") for each in written])
            if node.type == "enum_declaration":
                definition.bases += (Builtin("Enum", (self.own_instance,)),)
            reader.value(child(node, "permits"))
            if components := node.child_by_field_name("parameters"):
                self.set_signature(definition, node, body, [components])
                self._components(definition.name, components, body)
            reader.value(body)

    def _components(self, record: str, components: Node, body: Node | None) -> None:
        """A record's constructor, and an accessor for each component unless it writes its own."""
        with self.defining(record, "constructor", components) as constructor:
            constructor.signature = record + constructor.signature
            self._parameters(components)
        written = {text(each.child_by_field_name("name")) for each in parts(body)}
        declared = [each for each in parts(components) if each.type != "receiver_parameter"]
        for node, parameter in zip(declared, constructor.parameters or (), strict=True):
            if parameter.name not in written:
                with self.defining(parameter.name, "property", node) as accessor:
                    accessor.type = parameter.type

    def _type_parameters(self, node: Node) -> tuple[tuple[str, Expr], ...]:
        return tuple(
            (
                text(child(each, "type_identifier")),
                self.reader.one_of(self.reader.values(parts(child(each, "type_bound")))),
            )
            for each in parts(node.child_by_field_name("type_parameters"))
        )

    def _method(self, node: Node) -> None:
        reader, body = self.reader, node.child_by_field_name("body")
        kind: Kind = "constructor" if node.type == "constructor_declaration" else "method"
        with self.defining(node.child_by_field_name("name") or "", kind, node, body) as definition:
            definition.type_parameters = self._type_parameters(node)
            self.set_result(reader.field(node, "type"))
            self._parameters(node.child_by_field_name("parameters"))
            reader.value(child(node, "throws"))
            reader.value(body or node.child_by_field_name("value"))

    def _parameters(self, node: Node | None) -> None:
        self.builder.current.parameters = ()
        for each in parts(node):
            if each.type == "receiver_parameter":
                continue
            name, type_ = self.reader.parameter(each)
            if each.type == "spread_parameter":
                rest = Parameter(name_of(name), "variadic", True, type_)
                self.add_parameter(rest, name, array_of(type_))
            else:
                self.add_parameter(Parameter(name_of(name), type=type_), name)

    def _delegation(self, node: Node) -> None:
        self.reader.field(node, "object")
        self.delegate(self.reader.field(node, "constructor"), node, self.reader.given(node))

    def _fields(self, node: Node) -> None:
        reader, declarators = self.reader, node.children_by_field_name("declarator")
        for each in declarators:
            name, value = each.child_by_field_name("name") or "", each.child_by_field_name("value")
            whole = node if each == declarators[0] else each
            with self.defining(name, "field", whole, child(each, "="), head=node) as definition:
                definition.type = reader.sized(reader.field(node, "type"), each)
                self.keep_literal(reader.given_as(definition.type, value))

    def _constant(self, node: Node) -> None:
        if name := node.child_by_field_name("name"):
            self.enum_constant(name, node, self.reader.given(node), child(node, "class_body"))

    def _creation(self, node: Node) -> Expr:
        reader, written = self.reader, node.child_by_field_name("type")
        if written is None:
            reader.walk(node)
            return None
        type_ = reader.type_mention(written)
        if node.children[0].type != "new":
            outer = reader.value(node.children[0])
            type_ = reader.member(outer, type_.node, typed())._replace(types=type_.types)
        made = reader.call(type_, reader.given(node))
        if body := child(node, "class_body"):
            return self.anonymous_class(Instance(type_.expr, type_.types), body)
        return made


def _dotted(node: Node | None) -> str:
    return "".join(text(node).split())
