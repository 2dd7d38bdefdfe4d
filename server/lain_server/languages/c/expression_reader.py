"""Reads the expressions of C and C++."""

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.c.declarators import bare, path_of, spelling
from lain_server.languages.c.type_reader import PLAIN, TypeReader
from lain_server.languages.expressions import (
    NULL,
    Arguments,
    Attr,
    Builtin,
    Expr,
    Item,
    Lambda,
    Special,
    Text,
    This,
    either,
)
from lain_server.languages.facts import UseKind
from lain_server.languages.syntax import child, parts, text

_MAX_TEXT = 200
_NAMES = ("identifier", "qualified_identifier", "template_function")
_CASTS = ("_cast", "Cast")
_MAKERS = ("make_unique", "make_shared", "make_optional")


class ExpressionReader(TypeReader):
    def __init__(self, builder: FactsBuilder) -> None:
        super().__init__(builder)
        self.on("this", lambda _: This())
        self.on("null nullptr", lambda _: NULL)
        self.on("number_literal char_literal true false", lambda _: PLAIN)
        self.on("string_literal", _string)
        self.on("parenthesized_expression comma_expression update_expression", self.last)
        self.on("assignment_expression", self.last)
        self.on("binary_expression", self._binary)
        self.on("conditional_expression", self._conditional)
        self.on("pointer_expression", self._pointer)
        self.on("cast_expression", self._cast)
        self.on("subscript_expression", self._subscript)
        self.on("field_expression", self._member)
        self.on("offsetof_expression", self._offset)
        self.on("call_expression", self._call)
        self.on("new_expression compound_literal_expression", self._construction)
        self.on("initializer_list", lambda node: self.initialize(node, None))
        self.on("lambda_expression", self._lambda)

    def arguments(self, node: Node | None) -> Arguments:
        written = parts(node)
        for each in node.children if node and node.has_error else ():
            if each.is_error and each.is_extra:  # a macro may take a type or a statement
                self.mentions(each)
        values = [self.value(e) for e in written if e.type != "parameter_pack_expansion"]
        packs = [self.value(e) for e in written if e.type == "parameter_pack_expansion"]
        return Arguments(tuple(values), spread=bool(packs))

    def initialize(self, node: Node, type_: Expr) -> None:
        """Reads braces, in which a designator names a field of `type_`."""
        pending = [(node, type_)]
        while pending:
            node, type_ = pending.pop()
            if node.type == "initializer_pair":
                for each in node.children_by_field_name("designator"):
                    if name := child(each, "field_identifier"):
                        type_ = self.builder.shared(self.builder.member(type_, name, "write"))
                    else:
                        self.walk(each)
                pending += [(each, type_) for each in node.children_by_field_name("value")]
            elif node.type == "initializer_list":
                pending += [(each, type_) for each in reversed(node.named_children)]
            else:
                self.value(node)

    def _binary(self, node: Node) -> Expr:
        """Adding to a pointer or an iterator gives another."""
        is_sum, operands = node.children[1].type in ("+", "-"), []
        while node.type == "binary_expression":
            operands += node.named_children[:0:-1]
            node = node.children[0]
        first, *_ = [self.value(each) for each in (node, *reversed(operands))]
        return first if is_sum and not isinstance(first, Text) else None

    def _conditional(self, node: Node) -> Expr:
        _, *options = [self.value(each) for each in parts(node)]
        return self.builder.shared(either(*options))

    def _pointer(self, node: Node) -> Expr:
        operand = self.field(node, "argument")
        return operand and Special("pointee", (operand,)) if text(node.child(0)) == "*" else operand

    def _cast(self, node: Node) -> Expr:
        type_, _ = self.field(node, "type"), self.field(node, "value")
        return type_

    def _subscript(self, node: Node) -> Expr:
        base, *_ = [self.value(each) for each in parts(node)]
        return base and Item(base)

    def _offset(self, node: Node) -> Expr:
        if name := node.child_by_field_name("member"):
            self.builder.member(self.field(node, "type"), name)
        return PLAIN

    def _member(self, node: Node, kind: UseKind = "value", given: Arguments | None = None) -> Expr:
        base, field = self.field(node, "argument"), node.children[-1]
        if field.type == "qualified_identifier":
            return self.named(field, kind, given)
        name = spelling(field)
        if base and base != This() and child(node, "->"):
            base = Special("pointee", (base, Text(name)))
        return self.builder.refer(Attr(self.builder.shared(base), name), field, kind, given)

    def _call(self, node: Node) -> Expr:
        function = node.children[0]
        given = self.arguments(node.child_by_field_name("arguments"))
        if function.type == "field_expression":
            types = self.template_arguments(function.children[-1])
            callee = self._member(function, "call", given)
        elif function.type in _NAMES:
            last = path_of(function)[-1]
            name, written = text(bare(last)), parts(last.child_by_field_name("arguments"))
            callee = self.named(function, "call", given)
            if written and name in _MAKERS:
                made = self.type_(written[0].child_by_field_name("type"), "call", given)
                return Builtin("unique_ptr", (made,))
            types = self.template_arguments(function)
            if types and name.endswith(_CASTS):
                return types[0]
        else:
            types, callee = (), self.value(function)
        if callee is None:
            return None
        return self.builder.call(Special("template", (callee, *types)) if types else callee, given)

    def _construction(self, node: Node) -> Expr:
        written = node.child_by_field_name("type")
        values = node.child_by_field_name("arguments") or node.child_by_field_name("value")
        for each in parts(node):
            if each not in (written, values):
                self.value(each)
        return self.constructed(written, values)

    def constructed(self, written: Node | None, values: Node | None) -> Expr:
        """A value of a type, built from arguments or from braces."""
        if values and (child(values, "initializer_pair") or child(values, "initializer_list")):
            type_ = self.builder.shared(self.type_(written))
            self.initialize(values, type_)
            return type_
        return self.type_(written, "call", self.arguments(values))

    def _lambda(self, node: Node) -> Expr:
        call = node.child_by_field_name("declarator")
        self.field(node, "captures")
        with self.builder.block():
            for each in self.parameters(call):
                self.builder.bind(each.name, each.type)
            trailing = child(call, "trailing_return_type")
            self.field(node, "body")
            return Lambda(self.last(trailing) if trailing else None)


def _string(node: Node) -> Expr:
    return Text(text(node)[1:-1]) if node.end_byte - node.start_byte < _MAX_TEXT else PLAIN
