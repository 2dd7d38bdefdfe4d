"""Reads Kotlin's statements and branches, with their smart casts."""

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import NULL, Arguments, Attr, Each, Expr, either
from lain_server.languages.java.jvm import accessor_name
from lain_server.languages.kotlin.expressions import BOOLEAN, ExpressionReader
from lain_server.languages.nominal import marks
from lain_server.languages.nominal.reader import name_of
from lain_server.languages.syntax import child, parts

DECLARED = ("variable_declaration", "multi_variable_declaration")

_TRANSPARENT_DELEGATES = (b"lazy", b"inject", b"viewModels", b"activityViewModels")


class KotlinReader(ExpressionReader):
    def __init__(self, builder: FactsBuilder) -> None:
        super().__init__(builder)
        self.on("assignment", self._assignment)
        self.on("for_statement", self._loop)
        self.on("if_expression", self._if)
        self.on("when_expression", self._when)
        self.on("is_expression", self._is)
        self.on("try_expression", lambda node: self.one_of(self.values(parts(node))[:1]))
        self.on("catch_block", self._catch)
        self.on("block", self._block)
        self.on("return_expression", self._return)
        self.on("throw_expression", self._throw)
        self.on_contextual("function_body", self.final)

    def initial_value(self, node: Node, declared: Expr) -> Expr:
        """What a property is given with `=`, or through a delegate that just provides it."""
        if delegate := child(node, "property_delegate"):
            provided = self.last(delegate)
            is_transparent = (parts(delegate)[-1].text or b"").startswith(_TRANSPARENT_DELEGATES)
            return provided if is_transparent else None
        equals = child(node, "=")
        after = (each for each in parts(node) if equals and each.start_byte > equals.start_byte)
        return self.given_as(declared, next(after, None))

    def local(self, node: Node) -> None:
        self.value(child(node, "modifiers"))
        target = child(node, *DECLARED)
        declared = self.typed(target)
        value = self.initial_value(node, declared)
        if declared:
            self.bind(child(target, "identifier"), declared)
        else:
            self.destructure(target, value)

    def _assignment(self, node: Node) -> None:
        target = self.mention(parts(node)[0])
        value = self.expecting(self.use(target, "write"), parts(node)[-1])
        if target.node:  # a Java class has a setter where Kotlin sees a property
            setter = accessor_name("set", name_of(target.node))
            callee = self.through_receivers(setter + marks.CALLED)
            if isinstance(target.expr, Attr):
                callee = Attr(target.expr.base, setter + marks.CALLED)
            self.builder.refer(callee, target.node, "call", Arguments((value,)), name=setter)

    def _loop(self, node: Node) -> None:
        inner = [each for each in parts(node) if each.type not in ("label", "annotation")]
        source = self.value(inner[1]) if len(inner) > 1 else None
        with self.builder.block():
            self.destructure(child(node, *DECLARED), Each(source))
            self.values(inner[2:])

    def _block(self, node: Node) -> Expr:
        with self.builder.block():
            return self.last(node)

    def _catch(self, node: Node) -> None:
        with self.builder.block():
            self.destructure(node, None)
            self.value(child(node, "block"))

    def _return(self, node: Node) -> Expr:
        if len(parts(node)) > bool(node.child_by_field_name("label")):
            self.returning(node)
        return NULL

    def _throw(self, node: Node) -> Expr:
        self.walk(node)
        return NULL

    def _if(self, node: Node) -> Expr:
        """Loops over `else if`. What `is` shows holds in its branch, and `!is` for what follows."""
        results: list[Expr] = []
        rest: Node | None = node
        while rest and rest.type == "if_expression":
            inner = parts(rest)
            rest = inner.pop() if child(rest, "else") and len(inner) > 2 else None
            with self.builder.block():
                results.append(self.values(inner)[-1])
        return self.one_of([*results, self.value(rest)] if rest else results)

    def _is(self, node: Node) -> Expr:
        tested = parts(node)[0]
        before, type_ = self.value(tested), self.field(node, "right")
        if tested.type == "identifier" and child(node, "is"):
            self.bind(tested, type_)
        elif tested.type == "identifier":
            blocks = self.builder.variables.maps
            blocks[min(1, len(blocks) - 1)][name_of(tested)] = either(before, type_)
        return BOOLEAN

    def _when(self, node: Node) -> Expr:
        results: list[Expr] = []
        with self.builder.block():
            variable = self._subject(child(node, "when_subject"))
            for entry in (each for each in parts(node) if each.type == "when_entry"):
                with self.builder.block():
                    conditions = entry.children_by_field_name("condition")
                    tested = [self._condition(each) for each in conditions]
                    if len(tested) == 1 and tested[0]:
                        self.bind(variable, tested[0])
                    results += self.values(parts(entry)[len(conditions) :])[-1:]
        return self.one_of(results)

    def _subject(self, node: Node | None) -> Node | None:
        """The variable that the branches of a `when` narrow."""
        if not (inner := parts(node)):
            return None
        value = self.value(inner[-1])
        if declared := child(node, *DECLARED):
            self.destructure(declared, value)
        return child(declared or node, "identifier")

    def _condition(self, node: Node) -> Expr:
        """Reads one condition of a `when`, and returns the type that it tests for."""
        if node.type == "type_test" and child(node, "is"):
            return self.last(node)
        self.value(node)
        return None
