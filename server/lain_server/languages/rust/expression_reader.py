"""Reads Rust's expressions and the statements of a block."""

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import (
    NULL,
    Arguments,
    Attr,
    Await,
    Builtin,
    Call,
    Each,
    Expr,
    Instance,
    Item,
    Lambda,
    Special,
    Text,
    This,
    either,
)
from lain_server.languages.facts import DROPPED, GIVEN, RETURNED
from lain_server.languages.rust.pattern_reader import PatternReader
from lain_server.languages.syntax import child, left_chain, parts, text
from lain_server.languages.type_rules import CONDITIONS

BOOL = Builtin("bool")
_MAX_TEXT = 200
_MAX_OPTIONS = 8
_PASSING_ON = """parenthesized_expression reference_expression unary_expression unsafe_block
    async_block const_block else_clause type_cast_expression base_field_initializer"""


class ExpressionReader(PatternReader):
    def __init__(self, builder: FactsBuilder) -> None:
        super().__init__(builder)
        self.callback: tuple[Expr, int] = (None, 0)
        """The function that the next closure is passed to, and at which position."""
        self.result: Expr = None
        """What the function being read is declared to return."""
        self.on("identifier scoped_identifier", self.path)
        self.on("self", lambda _: This())
        self.on(_PASSING_ON, self.last)
        self.on("label", self.ignore)
        self.on("string_literal", _string)
        self.on("integer_literal", lambda _: Builtin("{integer}"))
        self.on("float_literal", lambda _: Builtin("{float}"))
        self.on("boolean_literal", lambda _: BOOL)
        self.on("char_literal", lambda node: Builtin("u8" if text(node)[0] == "b" else "char"))
        self.on("break_expression continue_expression", self._leaving)
        self.on("return_expression", self._return)
        self.on("try_expression", lambda node: self._used(Special("try", (self.last(node),)), node))
        self.on("await_expression", lambda node: self._used(Await(self.last(node)), node))
        self.on("binary_expression", self._binary)
        self.on("assignment_expression", self._assignment)
        self.on("range_expression", lambda node: Builtin("Range", (self.last(node),)))
        self.on("tuple_expression", self.tuple_of)
        self.on("array_expression", self.array)
        self.on("index_expression", self._index)
        self.on("field_expression", self._field)
        self.on("call_expression", self._call)
        self.on("struct_expression", self._struct)
        self.on("closure_expression", self._closure)
        self.on("block", self._block)
        self.on("expression_statement", self._statement)
        self.on("let_declaration let_condition", self._let)
        self.on("if_expression", self._if)
        self.on("match_expression", self._match)
        self.on("while_expression", self.scoped)
        self.on("for_expression", self._for)

    def array(self, node: Node) -> Expr:
        values = [self.value(each) for each in parts(node)]
        return Builtin("slice", (values[0] if values else None,))

    def _leaving(self, node: Node) -> Expr:
        self.walk(node)
        return NULL

    def _used(self, value: Expr, node: Node) -> Expr:
        return self.builder.demand(DROPPED, value, node)

    def _return(self, node: Node) -> Expr:
        self.builder.demand(RETURNED, self.last(node), node, self.result)
        return NULL

    def _binary(self, node: Node) -> Expr:
        chain = left_chain(node)
        value = self.value(chain[0].children[0])
        for each in chain:
            operator = text(each.child_by_field_name("operator"))
            result = self.builder.operate(operator, value, self.field(each, "right"), each)
            value = BOOL if operator in CONDITIONS else self.builder.shared(result)
        return value

    def _assignment(self, node: Node) -> Expr:
        references = self.builder.facts.references
        wanted = self.field(node, "left")
        if references and references[-1].expr is wanted:
            references[-1].kind = "write"
        self.builder.demand(GIVEN, self.field(node, "right"), node, wanted)
        return NULL

    def _index(self, node: Node) -> Expr:
        base, *rest = [self.value(each) for each in parts(node)]
        is_range = any(isinstance(each, Builtin) and each.name == "Range" for each in rest)
        return base if is_range else base and self._used(Item(base), node)

    def _field(self, node: Node) -> Expr:
        return self.field_of(self.builder.shared(self.field(node, "value")), node.children[-1])

    def _call(self, node: Node) -> Expr:
        builder, function = self.builder, node.children[0]
        types: tuple[Expr, ...] = ()
        if function.type == "generic_function":
            types, function = self.type_arguments(function), function.children[0]
        written = [each for each in parts(node.children[-1]) if each.type != "attribute_item"]
        references = builder.facts.references
        recorded = len(references)
        if function.type == "field_expression":
            base = builder.shared(self.field(function, "value"))
            callee = builder.member(base, function.children[-1], "call")
        else:
            callee = self.path(function, "call")
        # A closure's parameters depend on the callee, so that is recorded before its arguments.
        own = references[-1] if len(references) > recorded else None
        given = Arguments(tuple([self._argument(callee, *each) for each in enumerate(written)]))
        if own and own.expr is callee:
            own.arguments = given
        if callee is None:
            return None
        called = Special("generic", (callee, *types)) if types else callee
        return builder.result(Call(called, given), given, own)

    def _argument(self, callee: Expr, position: int, node: Node) -> Expr:
        if node.type == "closure_expression" and isinstance(callee, str | Attr):
            self.callback = (callee, position)
        return self.value(node)

    def _closure(self, node: Node) -> Expr:
        (callee, position), self.callback = self.callback, (None, 0)
        written = node.child_by_field_name("parameters")
        with self.builder.block():
            for index, each in enumerate(written.children[1:-1:2] if written else ()):
                if each.type == "parameter":
                    self.bind(each.child_by_field_name("pattern"), self.field(each, "type"))
                else:
                    place = (Text(str(position)), Text(str(index)))
                    self.bind(each, callee and Special("received", (callee, *place)))
            outer, self.result = self.result, self.field(node, "return_type")
            body = self.field(node, "body")
            declared, self.result = self.result, outer
            return Lambda(self.builder.shared(declared or body))

    def _struct(self, node: Node) -> Expr:
        shape = self.path(node.children[0], "call")
        value = self.builder.shared(Instance(Special("type", (shape,))))
        given: list[tuple[str, Expr]] = []
        is_open = False
        for each in parts(node.child_by_field_name("body")):
            name = each.child_by_field_name("field") or child(each, "identifier")
            if each.type != "base_field_initializer" and name:
                self.field_of(value, name, "write")
                written = each.child_by_field_name("value")
                given.append((text(name), self.value(written or name)))
            else:
                is_open |= each.type == "base_field_initializer"
                self.value(each)
        self.built(shape, Arguments(keywords=tuple(given), keyword_spread=is_open), node)
        return value

    def _block(self, node: Node) -> Expr:
        with self.builder.block():
            return self.last(node)

    def _statement(self, node: Node) -> Expr:
        value = self.value(node.children[0])
        if node.children[0].type == "call_expression":
            self._used(value, node)
        return NULL if node.children[-1].type == ";" else value

    def _let(self, node: Node) -> None:
        declared, value = self.field(node, "type"), self.field(node, "value")
        self.field(node, "alternative")
        if declared:
            self.builder.demand(GIVEN, value, node, declared)
        self.bind(node.child_by_field_name("pattern"), declared or value)

    def _if(self, node: Node) -> Expr:
        options = []
        branch: Node | None = node
        while branch and branch.type == "if_expression":
            with self.builder.block():
                self.builder.demand(GIVEN, self.field(branch, "condition"), branch, BOOL)
                options.append(self.field(branch, "consequence"))
            branch = next(iter(parts(branch.child_by_field_name("alternative"))), None)
        return self._one_of([*options, self.value(branch) if branch else NULL])

    def _match(self, node: Node) -> Expr:
        subject, options = self.builder.shared(self.field(node, "value")), []
        for arm in parts(node.child_by_field_name("body")):
            if (pattern := arm.child_by_field_name("pattern")) is None:
                self.value(arm)
                continue
            with self.builder.block():
                self.bind(pattern.child(0), subject)
                self.field(pattern, "condition")
                options.append(self.field(arm, "value"))
        return self._one_of(options)

    def _one_of(self, options: list[Expr]) -> Expr:
        """All branches have one type, so those that are known stand for the rest."""
        known = [each for each in options if each and each != NULL][:_MAX_OPTIONS]
        return self.builder.shared(Special("branches", tuple(known))) if known else either(*options)

    def _for(self, node: Node) -> None:
        source = self.field(node, "value")
        with self.builder.block():
            self.bind(
                node.child_by_field_name("pattern"), self._used(source and Each(source), node)
            )
            self.field(node, "body")


def _string(node: Node) -> Expr:
    if text(node).startswith("b"):
        return Builtin("slice", (Builtin("u8"),))
    return Text(text(node)[1:-1]) if node.end_byte - node.start_byte < _MAX_TEXT else Builtin("str")
