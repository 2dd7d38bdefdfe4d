"""Reads Swift's imports, types, extensions and members."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import Builtin, Expr
from lain_server.languages.facts import FILE, Definition, FileFacts, Kind, Parameter, ParameterKind
from lain_server.languages.nominal.declarations import Declarations, default_after
from lain_server.languages.nominal.parsing import reparsed
from lain_server.languages.nominal.reader import name_of
from lain_server.languages.swift.modules import REEXPORTS
from lain_server.languages.swift.statements import SwiftReader
from lain_server.languages.swift.types import after, array_of
from lain_server.languages.syntax import child, parse, parts, text

_GRAMMAR = "tree_sitter_swift"
_FUNCTIONS = """function_declaration protocol_function_declaration init_declaration
    deinit_declaration subscript_declaration"""
# The grammar takes these only in some places: `#if`, `~x`, `return ()`, `try?`, `@_a x:`.
_REFUSED = re.compile(
    rb"(?m)^[ \t]*#(?:if|elseif|else|endif)\b.*|(?<=[\s(\[])~(?=\w)|(?<=return )\(\)"
    rb"|(?<== )try\?"
    rb"|@_\w+(?= +(?:_ +)?\w+:)"
)
_ACCESSORS = ("computed_property", "willset_didset_block", "protocol_property_requirements")


def extract(source: bytes) -> FileFacts:
    root = parse(source, _GRAMMAR)
    if root.has_error:
        mended = _REFUSED.sub(lambda match: b" " * len(match[0]), source)
        root = reparsed(root, source, mended, _GRAMMAR)
    reader = SwiftReader(FactsBuilder(source, root))
    SwiftDeclarations(reader)
    reader.walk(root)
    return reader.builder.facts


class SwiftDeclarations(Declarations):
    reader: SwiftReader

    def __init__(self, reader: SwiftReader) -> None:
        super().__init__(reader)
        reader.on("import_declaration", self._import)
        reader.on("class_declaration protocol_declaration", self._type)
        reader.on("typealias_declaration associatedtype_declaration", self._alias)
        reader.on(_FUNCTIONS, self._function)
        reader.on("property_declaration protocol_property_declaration", self._properties)
        reader.on("enum_entry", self._cases)

    def _import(self, node: Node) -> None:
        module = text(child(node, "identifier")).partition(".")[0]
        self.builder.add_import(module, "*", "", node)
        if "@_exported" in text(child(node, "modifiers")):
            self.builder.facts.notes.setdefault(REEXPORTS, []).append(module)

    def _type(self, node: Node) -> None:
        reader, body = self.reader, node.child_by_field_name("body")
        name: Node | str = node.child_by_field_name("name") or ""
        kind: Kind = "interface" if node.type == "protocol_declaration" else "class"
        extended: Expr = None
        if child(node, "extension") and not isinstance(name, str):
            kind, extended = "extension", reader.type(name)
            name = text(name).partition("<")[0]
        with self.defining(name, kind, node, body) as definition:
            definition.receiver = extended
            definition.type_parameters = self._type_parameters(node)
            inherited = (each for each in parts(node) if each.type == "inheritance_specifier")
            definition.bases = tuple(reader.type(parts(each)[-1], "base") for each in inherited)
            first = len(self.builder.facts.definitions)
            reader.value(body)
            if child(node, "struct") and not child(body, "init_declaration"):
                definition.parameters = tuple(self._memberwise(body))
        if extended and not definition.exported:
            for member in self.builder.facts.definitions[first:]:
                member.exported = False

    def _memberwise(self, body: Node | None) -> Iterator[Parameter]:
        """What a struct without an initialiser of its own takes: its stored properties."""
        builder = self.builder
        members = {
            each.name: each
            for each in builder.facts.definitions[builder.scope :]
            if each.owner == builder.scope
        }
        for node in (each for each in parts(body) if each.type == "property_declaration"):
            is_constant = text(child(node, "value_binding_pattern")) == "let"
            for pattern, rest in _bindings(node):
                member = members.get(name_of(pattern))
                is_computed = "accessors" in rest and rest["accessors"].type == "computed_property"
                if not member or member.static or is_computed or (is_constant and "=" in rest):
                    continue
                may_be_nil = not is_constant and text(rest.get("type_annotation")).endswith(
                    ("?", "!")
                )
                optional = "=" in rest or may_be_nil or any(member.decorators)
                yield Parameter(member.name, "keyword", optional, member.type)

    def _type_parameters(self, node: Node) -> tuple[tuple[str, Expr], ...]:
        bounds = {
            name_of(child(each, "type_identifier")): self.reader.value(after(each, ":"))
            for each in parts(child(node, "type_parameters"))
        }
        for constraint in parts(child(node, "type_constraints"))[1:]:
            for name, *_, written in (
                inner for inner in map(parts, parts(constraint)) if inner[1:]
            ):
                bound = self.reader.value(written)
                if text(name) in bounds:
                    bounds[text(name)] = bound
        return tuple(bounds.items())

    def _alias(self, node: Node) -> None:
        with self.defining(child(node, "type_identifier") or "", "alias", node) as definition:
            definition.type_parameters = self._type_parameters(node)
            definition.type = self.reader.value(after(node, ":") or after(node, "="))

    def _function(self, node: Node) -> None:
        reader, body = self.reader, child(node, "function_body", "computed_property")
        name = child(node, "init", "deinit", "subscript") or node.child_by_field_name("name")
        kind: Kind = "method" if self.in_type else "function"
        if node.type == "init_declaration":
            kind = "constructor"
        with self.defining(name or "", kind, node, body) as definition:
            definition.type_parameters = self._type_parameters(node)
            definition.parameters = ()
            for each in parts(node):
                if each.type == "parameter":
                    self._parameter(each)
            self.set_result(reader.value(after(node, "->")) or Builtin("Void"))
            self._accessors(body, definition)

    def _parameter(self, node: Node) -> None:
        """It goes by its label, which is what a caller writes."""
        names = [each for each in parts(node) if each.type == "simple_identifier"] or [node]
        type_, default = self.reader.value(after(node, ":")), default_after(node)
        self.reader.expecting(type_, default)
        label, name = name_of(names[0]), names[-1]
        kind: ParameterKind = "positional" if label == "_" else "keyword"
        label = name_of(name) if label == "_" else label
        if not child(node, "..."):
            self.add_parameter(Parameter(label, kind, default is not None, type_), name)
            return
        if kind == "keyword":
            self.add_parameter(Parameter(label, kind, True, type_), None)
        self.add_parameter(Parameter("", "variadic", True, type_), name, array_of(type_))

    def _properties(self, node: Node) -> None:
        is_local = node.parent is not None and node.parent.type == "statements"
        for index, (pattern, rest) in enumerate(_bindings(node)):
            name = child(pattern, "simple_identifier")
            if is_local or name is None or not (self.in_type or self.builder.scope == FILE):
                self.reader.pattern(pattern.children, self._initial(rest), binds=True)
                self._accessors(rest.get("accessors"), self.builder.current)
                continue
            kind: Kind = "property" if self.in_type else "variable"
            end = rest.get("=") or rest.get("accessors")
            whole = pattern if index else node
            with self.defining(name, kind, whole, end, head=node) as definition:
                self.set_result(self._initial(rest))
                self._accessors(rest.get("accessors"), definition)

    def _initial(self, binding: dict[str, Node]) -> Expr:
        declared = self.reader.value(binding.get("type_annotation"))
        value = self.reader.expecting(declared, binding.get("value"))
        return declared or value

    def _accessors(self, node: Node | None, definition: Definition) -> None:
        """A function's body, or the getter, the setter and the observers of a property."""
        for each in parts(node):
            with self.builder.block():
                if each.type != "statements":
                    self.builder.variables.update(
                        dict.fromkeys(("newValue", "oldValue"), definition.type)
                    )
                    self.reader.bind(child(each, "simple_identifier"), definition.type)
                body = each if each.type == "statements" else child(each, "statements")
                self.reader.expecting(self.reader.result, body)

    def _cases(self, node: Node) -> None:
        """A case with associated values is called like a function."""
        own = self.own_instance
        names = node.children_by_field_name("name")
        for name in names:
            following = name.next_named_sibling
            payload = following if following and following.type == "enum_type_parameters" else None
            whole = node if len(names) == 1 else name
            with self.defining(
                name, "method" if payload else "field", whole, child(whole, "=")
            ) as case:
                case.type, case.static = own, True
                if payload:
                    case.parameters = tuple(self._payload(payload))

    def _payload(self, node: Node) -> Iterator[Parameter]:
        for each in parts(node):
            if each.type.endswith("type"):
                before = each.prev_named_sibling
                label = name_of(before) if before and before.type == "simple_identifier" else ""
                default = default_after(each)
                type_ = self.reader.value(each)
                self.reader.expecting(type_, default)
                yield Parameter(label, "keyword" if label else "positional", bool(default), type_)


def _bindings(node: Node) -> list[tuple[Node, dict[str, Node]]]:
    """Each pattern of `var a: A = 1, b = 2`, with its annotation, `=`, value and accessors."""
    found: list[tuple[Node, dict[str, Node]]] = []
    for index, each in enumerate(node.children):
        if each.type == "pattern":
            found.append((each, {}))
        elif found and node.field_name_for_child(index) == "value":
            found[-1][1].setdefault("value", each)
        elif found:
            found[-1][1]["accessors" if each.type in _ACCESSORS else each.type] = each
    return found
