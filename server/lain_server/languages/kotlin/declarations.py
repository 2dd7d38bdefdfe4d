"""Reads Kotlin's packages, imports, classes, functions and properties."""

import re

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import (
    Builtin,
    Declared,
    Expr,
    Super,
    This,
    last_name,
)
from lain_server.languages.facts import FILE, Definition, FileFacts, Kind, Parameter, ParameterKind
from lain_server.languages.java.jvm import FACADE_NOTE
from lain_server.languages.kotlin.parsing import parse_kotlin
from lain_server.languages.kotlin.statements import KotlinReader
from lain_server.languages.kotlin.types import TYPE_NODES
from lain_server.languages.nominal.declarations import Declarations, default_after, modifiers_of
from lain_server.languages.nominal.reader import name_of
from lain_server.languages.syntax import child, parts, text

_JVM_NAME = re.compile(rb'@file:\s*JvmName\(\s*"(\w+)"')
_BODIES = ("class_body", "enum_class_body")
_AFTER_PROPERTY_HEADER = ("=", "property_delegate", "getter", "setter")


def extract(source: bytes) -> FileFacts:
    root = parse_kotlin(source)
    reader = KotlinReader(FactsBuilder(source, root))
    KotlinDeclarations(reader)
    reader.walk(root)
    if facade := _JVM_NAME.search(source):
        reader.builder.facts.notes[FACADE_NOTE + facade[1].decode()] = []
    return reader.builder.facts


class KotlinDeclarations(Declarations):
    reader: KotlinReader

    def __init__(self, reader: KotlinReader) -> None:
        super().__init__(reader)
        reader.on("package_header", lambda node: self.set_package(_dotted(node)))
        reader.on("import", self._import)
        reader.on("class_declaration object_declaration object_literal", self._class)
        reader.on("companion_object", self._companion)
        reader.on("type_alias", self._alias)
        reader.on("function_declaration", self._function)
        reader.on("secondary_constructor", self._secondary_constructor)
        reader.on("property_declaration", self._property)
        reader.on("enum_entry", self._entry)

    def _import(self, node: Node) -> None:
        module, _, name = (path := _dotted(node)).rpartition(".")
        if child(node, "*"):
            self.add_import(path, "*", "", node)
        elif name:
            self.add_import(module, name, name_of(child(node, "identifier")) or name, node)

    def _class(self, node: Node) -> Expr:
        reader, body = self.reader, child(node, *_BODIES)
        kind: Kind = "interface" if child(node, "interface") else "class"
        with self.defining(node.child_by_field_name("name") or "", kind, node, body) as definition:
            own = self.own_instance
            definition.type_parameters = self._type_parameters(node)
            # Its members come before those of the lambdas and extensions around it.
            with reader.receiving(definition.name, own if reader.has_receivers else None):
                supers = parts(child(node, "delegation_specifiers"))
                definition.bases = tuple(map(self._base, supers))
                if "enum" in modifiers_of(node)[1]:
                    definition.bases += (Builtin("Enum", (own,)),)
                if primary := child(node, "primary_constructor"):
                    self.set_signature(definition, node, body, [*modifiers_of(node)[0], primary])
                    self._primary_constructor(definition, primary)
                for each in supers:
                    self._initialize_base(each, definition)
                reader.value(body)
        return own

    def _base(self, node: Node) -> Expr:
        inner = child(node, "constructor_invocation", "explicit_delegation") or node
        if written := child(inner, "user_type"):
            return self.reader.instance(self.reader.type_mention(written), "base")
        return self.reader.typed(inner)

    def _initialize_base(self, node: Node, type_: Definition) -> None:
        if invocation := child(node, "constructor_invocation"):
            name = name_of([n for n in parts(parts(invocation)[0]) if n.type == "identifier"][-1])
            base = next((each for each in type_.bases if last_name(each) == name), None)
            self.construct(base, invocation, self.reader.given(invocation))
        elif delegation := child(node, "explicit_delegation"):
            self.reader.value(parts(delegation)[-1])

    def _primary_constructor(self, type_: Definition, node: Node) -> None:
        written = parts(child(node, "class_parameters"))
        with self.defining(type_.name, "constructor", node) as constructor:
            constructor.signature = type_.name + constructor.signature.removeprefix("constructor")
            constructor.parameters = ()
            for each in written:
                default = parts(each)[-1] if child(each, "=") else None
                self._parameter(each, modifiers_of(each)[1], default)
            values = dict(self.builder.variables.maps[0])
        for each in written:
            if (name := child(each, "identifier")) and child(each, "val", "var"):
                with self.defining(name, "property", each, child(each, "=")) as member:
                    member.type = values.pop(member.name, None)
        # Initialisers see the other parameters, unless a property has taken the name.
        for each in parts(child(node.parent, *_BODIES)):
            declared = child(each, "variable_declaration")
            if (name := child(declared, "identifier")) and child(declared, *TYPE_NODES):
                values.pop(name_of(name), None)
        self.builder.variables.update(values)

    def _parameter(self, node: Node, modifiers: set[str], default: Node | None) -> None:
        name, type_ = child(node, "identifier"), self.reader.typed(node)
        self.reader.value(child(node, "modifiers"))
        if "vararg" in modifiers:
            rest = Parameter(name_of(name), "variadic", True, type_)
            self.add_parameter(rest, name, Builtin("Array", (type_,)))
            return
        earlier = self.builder.current.parameters or ()
        follows_vararg = any(each.kind == "variadic" for each in earlier)
        self.reader.expecting(type_, default)
        kind: ParameterKind = "keyword" if follows_vararg else "either"
        self.add_parameter(Parameter(name_of(name), kind, default is not None, type_), name)

    def _parameters(self, node: Node) -> None:
        self.builder.current.parameters = ()
        modifiers: set[str] = set()
        for each in parts(child(node, "function_value_parameters")):
            if each.type == "parameter_modifiers":
                self.reader.walk(each)
                modifiers = set(text(each).split())
            elif each.type == "parameter":
                self._parameter(each, modifiers, default_after(each))
                modifiers = set()

    def _companion(self, node: Node) -> None:
        """Its members are read as static members of the class, which is how they are used."""
        holder, first = self.builder.scope, len(self.builder.facts.definitions)
        body = child(node, *_BODIES)
        for each in parts(child(node, "delegation_specifiers")):
            self.reader.walk(each)
        self.reader.value(body)
        for member in self.builder.facts.definitions[first:]:
            member.static |= member.owner == holder
        if name := node.child_by_field_name("name"):
            with self.defining(name, "field", name) as definition:
                definition.type, definition.static = Declared(holder), True

    def _alias(self, node: Node) -> None:
        with self.defining(child(node, "identifier") or "", "alias", node) as definition:
            definition.type_parameters = self._type_parameters(node)
            definition.type = self.reader.typed(node)

    def _type_parameters(self, node: Node) -> tuple[tuple[str, Expr], ...]:
        written = [*parts(child(node, "type_parameters")), *parts(child(node, "type_constraints"))]
        bounds = {name_of(child(each, "identifier")): self.reader.typed(each) for each in written}
        return tuple(bounds.items())

    def _function(self, node: Node) -> None:
        reader, body = self.reader, child(node, "function_body")
        name = node.child_by_field_name("name")
        kind: Kind = "method" if self.in_type else "function"
        with self.defining(name or "", kind, node, body) as definition:
            definition.type_parameters = self._type_parameters(node)
            with reader.receiving(definition.name, self._extended(node, name)):
                self._parameters(node)
                self.set_result(self._type_beside(node, name, before=False))
                value = reader.expecting(definition.type, body)
            if definition.type is None:
                definition.type = value if child(body, "=") else Builtin("Unit")

    def _extended(self, node: Node, name: Node | None) -> Expr:
        """The receiver of an extension, whose top-level name becomes `Receiver.name`."""
        receiver = self._type_beside(node, name, before=True)
        if receiver is not None:
            self.set_extends(receiver)
            definition = self.builder.current
            if definition.owner == FILE and last_name(receiver):
                definition.qualified = f"{last_name(receiver)}.{definition.name}"
        return receiver

    def _type_beside(self, node: Node, name: Node | None, *, before: bool) -> Expr:
        for each in parts(node) if name else ():
            if name and each.type in TYPE_NODES and (each.start_byte < name.start_byte) == before:
                return self.reader.value(each)
        return None

    def _secondary_constructor(self, node: Node) -> None:
        body, other = child(node, "block"), child(node, "constructor_delegation_call")
        with self.defining(self.builder.current.name, "constructor", node, other or body):
            self._parameters(node)
            if other:
                to = This() if child(other, "this") else Super()
                self.delegate(to, other, self.reader.given(other))
            self.reader.value(body)

    def _property(self, node: Node) -> None:
        reader, declared = self.reader, child(node, "variable_declaration")
        name = child(declared, "identifier")
        is_local = node.parent is not None and node.parent.type in ("block", "lambda_literal")
        if name is None or is_local or not (self.in_type or self.builder.scope == FILE):
            return reader.local(node)
        kind: Kind = "property" if self.in_type else "variable"
        with self.defining(name, kind, node, child(node, *_AFTER_PROPERTY_HEADER)) as definition:
            definition.type_parameters = self._type_parameters(node)
            with reader.receiving(definition.name, self._extended(node, name)):
                self.set_result(reader.typed(declared))
                value = reader.initial_value(node, definition.type)
                self.builder.bind("field", definition.type or value)
                got = reader.value(child(child(node, "getter"), "function_body"))
                definition.type = definition.type or value or got
                self.keep_literal(value)
                if setter := child(node, "setter"):
                    reader.destructure(setter, definition.type)
                    reader.value(child(setter, "function_body"))

    def _entry(self, node: Node) -> None:
        if name := child(node, "identifier"):
            self.enum_constant(name, node, self.reader.given(node), child(node, *_BODIES))


def _dotted(node: Node) -> str:
    return ".".join(map(name_of, parts(child(node, "qualified_identifier"))))
