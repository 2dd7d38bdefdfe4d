"""Reads Go's types and signatures. A pointer is read as what it points to."""

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import Builtin, Expr, Instance, Lambda, Text, either
from lain_server.languages.facts import Parameter, UseKind
from lain_server.languages.syntax import parts, text
from lain_server.languages.walking import Walker

# Not `any`, which packages that support older compilers define for themselves.
PREDECLARED = frozenset(
    {"bool", "byte", "error", "rune", "string", "uintptr", "float32", "float64"}
    | {f"{sign}int{size}" for sign in ("", "u") for size in ("", 8, 16, 32, 64)}
)
_NAMED = ("type_identifier", "qualified_type", "generic_type")


class TypeReader(Walker):
    def __init__(self, builder: FactsBuilder) -> None:
        super().__init__(builder)
        self.on(" ".join(_NAMED), self.named_type)
        self.on("pointer_type parenthesized_type negated_type", self.last)
        self.on("type_elem type_constraint", self._union)
        self.on("slice_type array_type implicit_length_array_type", self._slice)
        self.on("map_type", self._map)
        self.on("channel_type", lambda node: Builtin("chan", (self.last(node),)))
        self.on("function_type", self._function_type)
        self.on("struct_type", self._anonymous_struct)
        self.on("interface_type", self._anonymous_interface)

    def named_type(self, node: Node, kind: UseKind = "type") -> Expr:
        if node.type not in _NAMED:
            return self.value(node)
        given = node.child_by_field_name("type_arguments")
        arguments = tuple([self.value(each) for each in parts(given)])
        node = node.child_by_field_name("type") or node
        if name := node.child_by_field_name("name"):
            package = text(node.child_by_field_name("package"))
            return Instance(self.builder.member(package, name, kind), arguments)
        if (written := text(node)) in PREDECLARED:
            return Builtin(written)
        return Instance(self.builder.name(node, kind), arguments)

    def parameters(self, node: Node | None) -> tuple[Parameter, ...]:
        found = []
        for each in parts(node):
            type_ = self.field(each, "type")
            names = [text(name) for name in each.children_by_field_name("name")] or [""]
            if each.type == "variadic_parameter_declaration":
                found.append(Parameter(names[0], "variadic", True, type_))
            else:
                found += [Parameter(name, type=type_) for name in names]
        return tuple(found)

    def signature(self, node: Node) -> tuple[tuple[Parameter, ...], tuple[Parameter, ...]]:
        """A function's parameters and its results."""
        parameters = self.parameters(node.child_by_field_name("parameters"))
        result = node.child_by_field_name("result")
        if result is None or result.type == "parameter_list":
            return parameters, self.parameters(result)
        return parameters, (Parameter("", type=self.value(result)),)

    def type_parameters(self, node: Node) -> tuple[tuple[str, Expr], ...]:
        declared = self.parameters(node.child_by_field_name("type_parameters"))
        return tuple([(each.name, each.type) for each in declared])

    def _union(self, node: Node) -> Expr:
        return either(*map(self.value, parts(node)))

    def _slice(self, node: Node) -> Expr:
        return Builtin("slice", (self.last(node),))

    def _map(self, node: Node) -> Expr:
        return Builtin("map", (self.field(node, "key"), self.field(node, "value")))

    def _function_type(self, node: Node) -> Expr:
        return function_value(*self.signature(node))

    def _anonymous_struct(self, node: Node) -> Expr:
        """Names and types alternate. An embedded type also stands under the empty name."""
        fields: list[Expr] = []
        for each in struct_fields(node):
            type_ = self.builder.shared(self.field(each, "type"))
            names = [text(name) for name in each.children_by_field_name("name")]
            for name in names or ["", text(embedded_name(each))]:
                fields += (Text(name), type_)
        return self.builder.shared(Builtin("struct", tuple(fields)))

    def _anonymous_interface(self, node: Node) -> Expr:
        """One with methods may be any type that has them."""
        self.walk(node)
        return None if parts(node) else Builtin("any")


def struct_fields(struct: Node) -> list[Node]:
    return [each for body in parts(struct) for each in parts(body)]


def embedded_name(field: Node) -> Node:
    """An embedded field is named after its type."""
    while inner := field.child_by_field_name("type") or field.child_by_field_name("name"):
        field = inner
    return field


def returned(results: tuple[Parameter, ...]) -> Expr:
    if len(results) == 1:
        return results[0].type
    return Builtin("tuple", tuple([each.type for each in results]))


def function_value(parameters: tuple[Parameter, ...], results: tuple[Parameter, ...]) -> Expr:
    return Lambda(returned(results), tuple([each.type for each in parameters]))
