"""Reads a Rust file's items."""

import re
from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import (
    NULL,
    Expr,
    Instance,
    Text,
    This,
    dotted,
    either,
    last_name,
)
from lain_server.languages.facts import (
    INLINE_TESTS,
    RETURNED,
    Definition,
    FileFacts,
    Kind,
    Parameter,
    ParameterKind,
)
from lain_server.languages.rust import imports
from lain_server.languages.rust.macro_reader import MacroReader
from lain_server.languages.syntax import child, line, parse, parts, text

IMPL = "impl "
"""With a trait's name, the note of a file that implements it."""

_PATH_ATTRIBUTE = re.compile(r'\bpath\s*=\s*"([^"]+)"')
_SERDE_FUNCTION = re.compile(
    r'\b(?:default|getter|skip_serializing_if|(?:de)?serialize_with|with)\s*=\s*"([\w:]+)"'
)
_TEST_ONLY = re.compile(r"#\[\s*cfg\((all\()?test\b")


def extract(source: bytes) -> FileFacts:
    root = parse(source, "tree_sitter_rust")
    builder = FactsBuilder(source, root)
    _ItemReader(builder).walk(root)
    return builder.facts


def is_test(definition: Definition) -> bool:
    return any(last_name(each) in ("test", "rstest") for each in definition.decorators)


class _ItemReader(MacroReader):
    def __init__(self, builder: FactsBuilder) -> None:
        super().__init__(builder)
        self._attributes: list[Node] = []
        """Those read since the last item."""
        self.on("attribute_item", self._attribute)
        self.on("inner_attribute_item visibility_modifier", self.ignore)
        self.on("use_declaration", lambda node: imports.read_use(self, node))
        self.on("extern_crate_declaration", lambda node: imports.read_extern_crate(self, node))
        self.on("mod_item", self._module)
        self.on("function_item function_signature_item", self._function)
        self.on("struct_item union_item enum_item", self._type)
        self.on("field_declaration", self._field_declaration)
        self.on("enum_variant", self._variant)
        self.on("trait_item", self._trait)
        self.on("impl_item", self._impl)
        self.on("type_item associated_type", self._alias)
        self.on("const_item static_item", self._constant)
        self.on("macro_definition", self._macro_definition)

    def _attribute(self, node: Node) -> None:
        self._attributes.append(node)
        if (written := text(node)).startswith("#[serde"):
            for path in _SERDE_FUNCTION.findall(written):
                self.builder.refer(dotted(path, "::"), node)

    def _attributes_of(self, item: Node) -> list[Node]:
        """Attributes are an item's siblings, so only those that lead up to it are its own."""
        own: list[Node] = []
        before = item.prev_named_sibling if self._attributes else None
        while before and (before.is_extra or before.type == "attribute_item"):
            own += [] if before.is_extra else [before]
            before = before.prev_named_sibling
        self._attributes.clear()
        return own[::-1]

    @contextmanager
    def _defining(self, node: Node, kind: Kind, body: Node | None = None) -> Iterator[Definition]:
        builder, owner = self.builder, self.builder.current
        name, body = node.child_by_field_name("name"), body or node.child_by_field_name("body")
        attributes = self._attributes_of(node)
        # An item inside a function cannot see that function's variables.
        outer, builder.variables = builder.variables, ChainMap()
        with builder.inside(builder.define(name or "", kind, node, body=body)) as definition:
            follows_trait = owner.kind == "interface" or bool(owner.bases)
            definition.exported = follows_trait or imports.is_public(node)
            if attributes:
                definition.start_line = line(attributes[0])
                definition.span = (attributes[0].start_byte, node.end_byte)
                definition.decorators = tuple(map(_attribute_name, attributes))
            if is_test(definition):
                builder.facts.notes[INLINE_TESTS] = []
            yield definition
        builder.variables = outer

    def _module(self, node: Node) -> None:
        if body := node.child_by_field_name("body"):
            with self._defining(node, "module"):
                self.walk(body)
            return
        written = "".join(map(text, self._attributes_of(node)))
        paths = _PATH_ATTRIBUTE.findall(written)
        for path in paths + ([""] if not paths or "cfg_attr" in written else []):
            imports.read_mod(self, node, path)

    def _function(self, node: Node) -> None:
        is_member = self.builder.current.kind in ("interface", "extension")
        with self._defining(node, "method" if is_member else "function") as function:
            function.type_parameters = self.type_parameters(node)
            function.static, parameters = is_member, []
            for each in parts(node.child_by_field_name("parameters")):
                pattern = each.child_by_field_name("pattern")
                if each.type == "self_parameter" or (pattern and pattern.type == "self"):
                    function.static = False
                elif each.type == "variadic_parameter":
                    parameters.append(Parameter("", "variadic", True))
                elif each.type != "attribute_item":
                    type_ = self.field(each, "type") if pattern else self.value(each)
                    parameters.append(Parameter(text(pattern), type=type_))
                    self.bind(pattern, type_)
            function.parameters = tuple(parameters)
            result = node.child_by_field_name("return_type")
            function.type = self.value(result) if result else NULL
            function.required = is_member and node.type == "function_signature_item"
            outer, self.result = self.result, function.type
            if body := node.child_by_field_name("body"):
                last = [body, *parts(body)][-1]
                self.builder.demand(RETURNED, self.value(body), last, function.type)
            self.result = outer

    def _type(self, node: Node) -> None:
        with self._defining(node, "class") as definition:
            definition.type_parameters = self.type_parameters(node)
            body = node.child_by_field_name("body")
            if body and body.type == "ordered_field_declaration_list":
                definition.parameters = self._payload(body)
            elif body:
                self.walk(body)

    def _field_declaration(self, node: Node) -> None:
        with self._defining(node, "field") as field:
            field.type, field.required = self.field(node, "type"), True

    def _variant(self, node: Node) -> None:
        with self._defining(node, "field") as variant:
            variant.signature = self.builder.header(node, None)
            variant.type, variant.static, variant.exported = This(), True, True
            self.field(node, "value")
            if body := node.child_by_field_name("body"):
                variant.parameters = self._payload(body)

    def _payload(self, body: Node) -> tuple[Parameter, ...]:
        """The fields of a variant or a tuple struct, which building one must fill."""
        named = [each for each in parts(body) if each.type == "field_declaration"]
        kind: ParameterKind = "keyword" if named else "positional"
        fields = [(text(e.child_by_field_name("name")), self.field(e, "type")) for e in named] or [
            (str(position), self.value(each))
            for position, each in enumerate(body.children_by_field_name("type"))
        ]
        return tuple([Parameter(name, kind, type=type_) for name, type_ in fields])

    def _trait(self, node: Node) -> None:
        with self._defining(node, "interface") as trait:
            trait.type_parameters = self.type_parameters(node)
            bounds = parts(node.child_by_field_name("bounds"))
            trait.bases = tuple([self.named_type(each, "base") for each in bounds])
            self.field(node, "body")

    def _impl(self, node: Node) -> None:
        builder, body = self.builder, node.child_by_field_name("body")
        index = builder.define("", "extension", node, body=body)
        with builder.inside(index) as block:
            block.type_parameters = self.type_parameters(node)
            block.receiver = self.field(node, "type") or Instance(None)
            block.name = last_name(block.receiver) or "impl"
            block.qualified += block.name
            if trait := node.child_by_field_name("trait"):
                block.bases = (self.named_type(trait, "base"),)
                builder.facts.notes[IMPL + last_name(block.bases[0])] = []
            self.value(body)

    def _alias(self, node: Node) -> None:
        with self._defining(node, "alias") as alias:
            alias.type_parameters = self.type_parameters(node)
            alias.type = self.field(node, "type") or self.field(node, "bounds")
            alias.required = node.type == "associated_type"

    def _constant(self, node: Node) -> None:
        with self._defining(node, "variable") as constant:
            declared, value = self.field(node, "type"), self.field(node, "value")
            constant.type = either(declared, value) if isinstance(value, Text) else declared
            constant.required = node.type == "const_item" and not child(node, "=")
            if constant.name == "_":
                constant.name = ""

    def _macro_definition(self, node: Node) -> None:
        with self._defining(node, "function", child(node, "{", "(", "[")) as macro:
            macro.exported = True
            for rule in parts(node):
                self.field(rule, "right")


def _attribute_name(node: Node) -> Expr:
    """`#[cfg(test)]` is named `test`, as `#[test]` is."""
    if _TEST_ONLY.match(text(node)):
        return "test"
    attribute = child(node, "attribute")
    return dotted(text(attribute.child(0)), "::") if attribute else None
