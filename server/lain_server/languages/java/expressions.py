"""Reads Java's types, expressions and statements."""

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import (
    NULL,
    Arguments,
    Attr,
    Builtin,
    Each,
    Expr,
    Instance,
    Item,
    Super,
    Text,
    This,
    either,
)
from lain_server.languages.facts import DROPPED, UseKind
from lain_server.languages.nominal import forms, marks
from lain_server.languages.nominal.reader import Argument, Mention, Reader, name_of
from lain_server.languages.syntax import child, left_chain, parts, text
from lain_server.languages.type_rules import CONDITIONS

_NAMED_TYPES = ("type_identifier", "scoped_type_identifier", "generic_type")
_BLOCKS = """block constructor_body for_statement catch_clause try_with_resources_statement
    switch_rule"""
_BOOLEAN, _STRING = Builtin("boolean"), Builtin("String")


def array_of(element: Expr) -> Expr:
    return Builtin("Array", (element,))


class JavaReader(Reader):
    def __init__(self, builder: FactsBuilder) -> None:
        super().__init__(builder)
        self._subject: Expr = None
        self.on(" ".join(_NAMED_TYPES), self.type)
        self.on("integral_type floating_point_type boolean_type", lambda n: Builtin(text(n)))
        self.on("array_type", lambda node: self.sized(self.field(node, "element"), node))
        self.on("wildcard", lambda node: self.last(node) or NULL)
        self.on("annotated_type parenthesized_expression", self.last)
        self.on("annotation marker_annotation", self._annotation)
        self.on("identifier field_access", lambda node: self.use(self._mention(node)))
        self.on("method_invocation", self._invocation)
        self.on("method_reference", self._method_reference)
        self.on("class_literal", lambda node: Builtin("Class", (self.last(node),)))
        self.on("array_creation_expression", self._array_creation)
        self.on("array_access", self._element)
        self.on("assignment_expression", self._assignment)
        self.on("cast_expression", self._cast)
        self.on("instanceof_expression type_pattern record_pattern_component", self._pattern)
        self.on("string_literal", lambda node: self.string(node, "String"))
        self.on("local_variable_declaration", self._variables)
        self.on("resource catch_formal_parameter", self._variable)
        self.on("catch_type", lambda node: either(*self.values(parts(node))))
        self.on("enhanced_for_statement", self._loop)
        self.on("switch_expression", self._switch)
        self.on("switch_label", self._case)
        self.on("labeled_statement", lambda node: self.value(parts(node)[-1]))
        self.on("return_statement", self.returning)
        self.on("expression_statement", self.statement)
        self.on("if_statement while_statement", self._condition)
        self.on("binary_expression", self._binary)
        self.on("unary_expression", self._unary)
        self.on(_BLOCKS, self.scoped)
        self.on_contextual("lambda_expression", self._lambda)
        self.on_contextual("ternary_expression", self._ternary)
        self.on_constant("this", This())
        self.on_constant("super", Super())
        self.on_constant("null_literal", NULL)
        self.on_constant("void_type", Builtin("void"))
        self.on_constant("true false", Builtin("boolean"))
        self.on_constant("character_literal", Builtin("char"))
        self.on_constant("decimal_integer_literal hex_integer_literal", Builtin("int"))
        self.on_constant("decimal_floating_point_literal", Builtin("double"))
        self.on_constant("break_statement continue_statement")

    def type(self, node: Node, kind: UseKind = "type") -> Expr:
        if node.type not in _NAMED_TYPES:
            return self.value(node)
        return None if node.text == b"var" else self.instance(self.type_mention(node), kind)

    def type_mention(self, node: Node) -> Mention:
        types: tuple[Expr, ...] = ()
        if node.type == "generic_type":
            node, given = parts(node)[0], parts(node)[-1]
            types = self.values(parts(given)) or (NULL,)
        mark = marks.typed(len(types))
        if node.type in ("scoped_type_identifier", "scoped_identifier"):
            outer = self.use(self.type_mention(parts(node)[0]), "type")
            return self.member(outer, parts(node)[-1], mark)._replace(types=types)
        return self.bare(node, mark)._replace(types=types)

    def given(self, node: Node) -> list[Argument]:
        return [Argument(each) for each in parts(node.child_by_field_name("arguments"))]

    def parameter(self, node: Node) -> tuple[Node | None, Expr]:
        """A parameter's name and type. For `T... rest`, the type is `T`."""
        self.value(child(node, "modifiers"))
        if node.type == "spread_parameter":
            type_, *_, declarator = [each for each in parts(node) if each.type != "modifiers"]
            return declarator.child_by_field_name("name"), self.value(type_)
        return node.child_by_field_name("name"), self.sized(self.field(node, "type"), node)

    def sized(self, type_: Expr, declarator: Node) -> Expr:
        """An array for each pair of brackets, which may follow a type or a variable's name."""
        for _ in range(min(text(declarator.child_by_field_name("dimensions")).count("["), 4)):
            type_ = array_of(type_)
        return type_

    def _mention(self, node: Node) -> Mention:
        if node.type == "identifier":
            return self.bare(node)
        if node.type != "field_access":
            return Mention(self.value(node))
        base, name = self.field(node, "object"), node.child_by_field_name("field")
        return Mention(Instance(base)) if name and name.type == "this" else self.member(base, name)

    def _annotation(self, node: Node) -> Expr:
        name = node.child_by_field_name("name")
        type_ = self.use(self.type_mention(name), "type") if name else None
        for each in parts(node.child_by_field_name("arguments")):
            if key := each.child_by_field_name("key"):
                self.use(self.member(type_, key, marks.CALLED))
                self.field(each, "value")
            else:
                self.builder.refer(Attr(type_, "value" + marks.CALLED), each)
                self.value(each)
        return type_

    def _invocation(self, node: Node) -> Expr:
        name, target = node.child_by_field_name("name"), node.child_by_field_name("object")
        if target:
            callee = self.member(self.value(target), name, marks.CALLED)
        else:
            callee = Mention(name_of(name) + marks.CALLED, name)
        if types := node.child_by_field_name("type_arguments"):
            callee = callee._replace(types=self.values(parts(types)))
        return self.call(callee, self.given(node))

    def _method_reference(self, node: Node) -> Expr:
        target, name = node.children[0], node.children[-1]
        if name.type == "new" and target.type == "identifier":
            return self.use(self.type_mention(target), "call", Arguments(spread=True))
        base = self.value(target)
        return None if name.type == "new" else self.use(self.member(base, name, marks.CALLED))

    def _array_creation(self, node: Node) -> Expr:
        type_, *_ = self.values(parts(node))
        return array_of(type_)

    def _element(self, node: Node) -> Expr:
        array = self.field(node, "array")
        self.field(node, "index")
        return array and Item(array)

    def _assignment(self, node: Node) -> Expr:
        left = node.child_by_field_name("left")
        target = self.use(self._mention(left), "write") if left else None
        is_plain = text(node.child_by_field_name("operator")) == "="
        (self.given_as if is_plain else self.expecting)(target, node.child_by_field_name("right"))
        return target

    def _condition(self, node: Node) -> None:
        branch: Node | None = node
        while branch and (condition := branch.child_by_field_name("condition")):
            self.given_as(_BOOLEAN, condition)
            self.value(branch.child_by_field_name("consequence") or parts(branch)[-1])
            branch = branch.child_by_field_name("alternative")
            if branch and branch.type != "if_statement":
                self.value(branch)
                break

    def _ternary(self, node: Node, expected: Expr) -> Expr:
        condition, *branches = parts(node)
        self.given_as(_BOOLEAN, condition)
        return self.one_of([self.expecting(expected, each) for each in branches])

    def _binary(self, node: Node) -> Expr:
        chain = left_chain(node)
        value = self.value(chain[0].children[0])
        for each in chain:
            operator, right = text(each.child_by_field_name("operator")), self.field(each, "right")
            result = self.builder.shared(self.builder.operate(operator, value, right, each))
            is_text = any(isinstance(side, Text) or side == _STRING for side in (value, right))
            value = _BOOLEAN if operator in CONDITIONS else _STRING if is_text else result
        return value

    def _unary(self, node: Node) -> Expr:
        if node.children[0].type != "!":
            return self.last(node)
        self.given_as(_BOOLEAN, node.child_by_field_name("operand"))
        return _BOOLEAN

    def _cast(self, node: Node) -> Expr:
        type_ = either(*self.values(node.children_by_field_name("type")))
        self.expecting(type_, node.child_by_field_name("value"))
        return type_

    def _pattern(self, node: Node) -> Expr:
        *others, final = parts(node)
        if final.type == "identifier" and others:
            self.bind(final, self.values(others)[-1])
        else:
            self.walk(node)
        return Builtin("boolean")

    def _variables(self, node: Node) -> None:
        self.value(child(node, "modifiers"))
        type_ = self.builder.shared(self.field(node, "type"))
        for declarator in node.children_by_field_name("declarator"):
            self._declare(declarator, type_)

    def _variable(self, node: Node) -> None:
        if node.child_by_field_name("name"):
            self._declare(node, self.field(node, "type") or self.value(child(node, "catch_type")))
        else:
            self.walk(node)

    def _declare(self, declarator: Node, type_: Expr) -> None:
        type_ = self.sized(type_, declarator)
        value = self.given_as(type_, declarator.child_by_field_name("value"))
        self.bind(declarator.child_by_field_name("name"), type_ or value)

    def _loop(self, node: Node) -> None:
        source = self.field(node, "value")
        self.builder.demand(DROPPED, source and Each(source), node)
        with self.builder.block():
            self.bind(node.child_by_field_name("name"), self.field(node, "type") or Each(source))
            self.field(node, "body")

    def _switch(self, node: Node) -> None:
        outer, self._subject = self._subject, self.builder.shared(self.field(node, "condition"))
        with self.builder.block():
            self.field(node, "body")
        self._subject = outer

    def _case(self, node: Node) -> None:
        for each in parts(node):
            if each.type == "identifier":
                self.use(Mention(forms.implicit(name_of(each) + marks.VALUE, self._subject), each))
            else:
                self.value(each)

    def _lambda(self, node: Node, expected: Expr) -> Expr:
        written, body = node.child_by_field_name("parameters"), node.child_by_field_name("body")
        parameters: list[tuple[str, Expr]] = []
        for each in [written] if written and written.type == "identifier" else parts(written):
            name, type_ = (each, None) if each.type == "identifier" else self.parameter(each)
            parameters.append((name_of(name), type_))
        return self.closure(expected, parameters, lambda: self.value(body))
