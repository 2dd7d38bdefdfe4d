"""Reads C#'s expressions."""

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.csharp.types import TypeReader, array_of
from lain_server.languages.expressions import (
    NULL,
    Attr,
    Builtin,
    Expr,
    Instance,
    Item,
    Special,
    Super,
    This,
    last_name,
)
from lain_server.languages.nominal import marks
from lain_server.languages.nominal.library import TUPLE
from lain_server.languages.nominal.reader import Argument, Mention, name_of
from lain_server.languages.syntax import child, parts

ATTRIBUTE = "attribute"
"""The first of some names that the repository defines: `[Route]` tries `RouteAttribute` first."""

UNNAMED_CREATION = "unnamed creation"
"""The file has a `new()` whose type is not written beside it."""

_NAMES = "identifier generic_name member_access_expression member_binding_expression"


class ExpressionReader(TypeReader):
    def __init__(self, builder: FactsBuilder) -> None:
        super().__init__(builder)
        self._tested: Expr = None
        """What stands before the `?.` being read."""
        self.on(_NAMES, lambda node: self.use(self.mention(node)))
        self.on("alias_qualified_name", lambda node: self.use(self.type_mention(node)))
        self.on("invocation_expression", self._invocation)
        self.on("conditional_access_expression", self._conditional_access)
        self.on("element_access_expression element_binding_expression", self._element)
        self.on("object_creation_expression", self._creation)
        self.on("array_creation_expression", self._array_creation)
        self.on("anonymous_object_creation_expression", self._anonymous_object)
        self.on("with_expression", self._with)
        self.on("cast_expression", self._cast)
        self.on("as_expression is_expression", self._tested_type)
        self.on("typeof_expression", lambda node: Builtin("Class", (self.typed(node),)))
        self.on("default_expression", self.typed)
        self.on("await_expression", self.awaiting)
        self.on("parenthesized_expression postfix_unary_expression checked_expression", self.last)
        self.on("argument expression_element collection_element ref_expression", self.last)
        self.on("tuple_expression", lambda node: Builtin(TUPLE, self.values(parts(node))))
        self.on("binary_expression", self._binary)
        self.on("attribute", self._attribute)
        self.on("attribute_list", self.last)
        self.on("string_literal verbatim_string_literal", lambda n: self.string(n, "string"))
        self.on("interpolated_string_expression", lambda n: self.string(n, "string", parts(n)))
        self.on_contextual("implicit_object_creation_expression", self._implicit_creation)
        self.on_contextual("lambda_expression anonymous_method_expression", self._lambda)
        self.on_contextual("conditional_expression", self.conditional)
        self.on_contextual("arrow_expression_clause", self.final)
        self.on("implicit_array_creation_expression", self.last)
        self.on_contextual("initializer_expression collection_expression", self._elements)
        self.on_constant("this", This())
        self.on_constant("base", Super())
        self.on_constant("null_literal", NULL)
        self.on_constant("boolean_literal", Builtin("bool"))
        self.on_constant("integer_literal", Builtin("int"))
        self.on_constant("real_literal", Builtin("double"))
        self.on_constant("character_literal", Builtin("char"))
        self.on_constant("raw_string_literal", Builtin("string"))

    def mention(self, node: Node | None, mark: str = marks.VALUE) -> Mention:
        if node is None or node.type not in _NAMES.split():
            return Mention(self.value(node))
        is_bare = node.type in ("identifier", "generic_name")
        base = self._tested
        if node.type == "member_access_expression":
            base = self.field(node, "expression")
        name, types = self.simple_name(node.child_by_field_name("name") or node)
        if types and mark == marks.VALUE:
            mark = marks.typed(len(types))
        found = self.bare(name, mark) if is_bare else self.member(base, name, mark)
        return found._replace(types=types) if types else found

    def given(self, node: Node | None) -> list[Argument]:
        return [
            Argument(each.children[-1], name_of(each.child_by_field_name("name")))
            for each in parts(node)
            if each.child_count
        ]

    def _invocation(self, node: Node) -> Expr:
        function = node.child_by_field_name("function")
        given = self.given(node.child_by_field_name("arguments"))
        if function and function.text == b"nameof":
            self.values(each.node for each in given)
            return Builtin("string")
        return self.call(self.mention(function, marks.CALLED), given)

    def _conditional_access(self, node: Node) -> Expr:
        self._tested = self.field(node, "condition")
        return self.value(parts(node)[-1])

    def _element(self, node: Node) -> Expr:
        subscript = node.child_by_field_name("subscript")
        base = self.field(node, "expression") if subscript else self._tested
        self.walk(subscript or node)
        return base and self.builder.shared(Item(base))

    def _creation(self, node: Node) -> Expr:
        written = node.child_by_field_name("type")
        type_ = self.type_mention(written) if written else Mention(None)
        made = self.call(type_, self.given(node.child_by_field_name("arguments")))
        return self._initialized(made, node.child_by_field_name("initializer"))

    def _implicit_creation(self, node: Node, expected: Expr) -> Expr:
        """`new()` calls a constructor by name only where the type is written close by."""
        type_ = expected.type if isinstance(expected, Instance) else None
        arguments = self.arguments(Mention(type_), self.given(child(node, "argument_list")))
        if last_name(type_):
            self.builder.refer(type_, node, "call", arguments)
        else:
            self.builder.facts.notes[UNNAMED_CREATION] = []
        return self._initialized(expected, child(node, "initializer_expression"))

    def _initialized(self, made: Expr, initializer: Node | None) -> Expr:
        made = self.builder.shared(made)
        for each in parts(initializer):
            name = (
                each.child_by_field_name("left") if each.type == "assignment_expression" else None
            )
            if name and name.type == "identifier":
                self._set(made, name, each.child_by_field_name("right"))
            else:
                self.expecting(made and Item(made), each)
        return made

    def _set(self, holder: Expr, name: Node, value: Node | None) -> None:
        member = self.use(self.member(holder, name), "write")
        if value and value.type == "initializer_expression":
            self._initialized(member, value)
        else:
            self.expecting(member, value)

    def _elements(self, node: Node, expected: Expr) -> Expr:
        element = expected and self.builder.shared(Item(expected))
        return array_of(self.one_of([self.expecting(element, each) for each in parts(node)]))

    def _array_creation(self, node: Node) -> Expr:
        type_ = self.typed(node)
        if written := node.child_by_field_name("type"):
            self.field(written, "rank")
        self.expecting(type_, child(node, "initializer_expression"))
        return type_

    def _anonymous_object(self, node: Node) -> None:
        for each in parts(node):
            if not (each.next_sibling and each.next_sibling.type == "="):
                self.value(each)

    def _with(self, node: Node) -> Expr:
        original, *changes = parts(node)
        copy = self.builder.shared(self.value(original))
        for change in filter(None, map(parts, changes)):
            self._set(copy, change[0], change[-1])
        return copy

    def _cast(self, node: Node) -> Expr:
        type_ = self.typed(node)
        self.expecting(type_, node.child_by_field_name("value"))
        return type_

    def _tested_type(self, node: Node) -> Expr:
        self.field(node, "left")
        type_ = self.type(node.child_by_field_name("right"))
        return type_ if node.type == "as_expression" else Builtin("bool")

    def _binary(self, node: Node) -> Expr:
        if child(node, "??"):
            return self.one_of(self.values(parts(node)))
        self.operands(node)
        return None

    def _lambda(self, node: Node, expected: Expr) -> Expr:
        written = node.child_by_field_name("parameters")
        parameters: list[tuple[str, Expr]] = [
            (name_of(each.child_by_field_name("name")), self.typed(each)) for each in parts(written)
        ]
        if written and written.type == "implicit_parameter":
            parameters = [(name_of(written), None)]
        return self.closure(expected, parameters, lambda: self.value(parts(node)[-1]))

    def _attribute(self, node: Node) -> Expr:
        written = self.type_mention(parts(node)[0])
        suffixed = name_of(written.node) + "Attribute" + marks.typed(len(written.types))
        full = Attr(written.expr.base, suffixed) if isinstance(written.expr, Attr) else suffixed
        type_ = Special(ATTRIBUTE, (full, written.expr))
        given: list[Argument] = []
        for each in parts(child(node, "attribute_argument_list")):
            name = each.child_by_field_name("name")
            if name and child(each, "="):
                self._set(Instance(type_), name, parts(each)[-1])
            elif each.child_count:
                given.append(Argument(each.children[-1], name_of(name)))
        self.call(written._replace(expr=type_), given)
        return written.expr
