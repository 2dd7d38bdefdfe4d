"""Follows local variables through Python's branches, loops and handlers."""

from collections.abc import Callable

from tree_sitter import Node

from lain_server.languages.expressions import Expr, Instance, Special, either
from lain_server.languages.facts import ENTERED
from lain_server.languages.python.reader import Reader
from lain_server.languages.syntax import child, parts, text

Variables = dict[str, Expr]
_EXITS = frozenset({"return_statement", "raise_statement", "continue_statement", "break_statement"})


class Flow:
    def __init__(
        self,
        reader: Reader,
        walk: Callable[[Node | None], None],
        assign: Callable[[Node, Expr], None],
    ) -> None:
        self._reader = reader
        self._builder = reader.builder
        self._walk = walk
        self._assign = assign
        self.statements: dict[str, Callable[[Node], None]] = {
            "if_statement": self._if,
            "for_statement": self._loop,
            "while_statement": self._loop,
            "try_statement": self._try,
            "with_item": self._with_item,
            "match_statement": self._match,
            "assert_statement": self._assert,
        }

    @property
    def _variables(self) -> Variables:
        variables = self._builder.variables.maps[0]
        assert isinstance(variables, dict)
        return variables

    def _branch(self, start: Variables, known: Variables, body: Node | None) -> list[Variables]:
        """The variables after `body`, unless it always leaves."""
        variables = self._variables
        variables.clear()
        variables |= start
        variables |= known
        if body is None:
            return [dict(variables)]
        self._walk(body)
        last = body.named_children[-1:]
        return [] if last and last[0].type in _EXITS else [dict(variables)]

    def _join(self, outcomes: list[Variables]) -> None:
        joined = dict(outcomes[0]) if outcomes else {}
        for outcome in outcomes[1:]:
            for name, value in outcome.items():
                if (earlier := joined.setdefault(name, value)) is not value:
                    joined[name] = self._builder.shared(either(earlier, value))
        self._variables.update(joined)

    def _if(self, node: Node) -> None:
        outcomes: list[Variables] = []
        narrowed: list[Variables] = []
        ruled_out: Variables = {}
        start = dict(self._variables)
        otherwise = None
        for clause in (node, *node.children_by_field_name("alternative")):
            condition = clause.child_by_field_name("condition")
            if condition is None:
                otherwise = clause.child_by_field_name("body")
                break
            if clause is not node:
                self._branch(start, ruled_out, None)
            self._reader.tested(condition)
            start = dict(self._variables)
            checks_type = self._reader.checks_type(condition)
            narrowed.append(self._reader.narrowed(condition, True) if checks_type else {})
            ruled_out = self._reader.narrowed(condition, False) if checks_type else {}
            outcomes += self._branch(start, narrowed[-1], clause.child_by_field_name("consequence"))
        outcomes += self._branch(start, ruled_out, otherwise)
        if len(outcomes) > 1 and any(narrowed):  # what a branch knew of a type ends with it
            for outcome in outcomes:
                for name, type_ in (pair for known in narrowed for pair in known.items()):
                    if outcome.get(name) is type_ and name in start:
                        outcome[name] = start[name]
        self._join(outcomes)

    def _loop(self, node: Node) -> None:
        field = node.child_by_field_name
        self._reader.tested(field("condition"))
        element = self._reader.elements(node) if field("right") else None
        start = dict(self._variables)
        self._reader.bind(field("left"), element, self._assign)
        self._walk(field("body"))
        self._join([start, dict(self._variables)])
        self._walk(field("alternative"))

    def _try(self, node: Node) -> None:
        before = dict(self._variables)
        self._walk(node.child_by_field_name("body"))
        tried = dict(self._variables)
        outcomes = self._branch(tried, {}, child(child(node, "else_clause"), "block"))
        for clause in node.named_children:
            if clause.type.startswith("except"):
                self._join([before, tried])
                for caught in parts(clause)[:-1]:
                    self._catch(caught)
                outcomes += self._branch(dict(self._variables), {}, child(clause, "block"))
        self._join(outcomes)
        self._walk(child(node, "finally_clause"))

    def _catch(self, node: Node) -> None:
        if node.type == "as_pattern":
            error = self._reader.annotations.read(node.child(0))
            self._reader.bind(node.child_by_field_name("alias"), error, self._reader.bind_local)
        else:
            self._reader.value(node)

    def _with_item(self, node: Node) -> None:
        for each in parts(node):
            if each.type in ("parenthesized_expression", "tuple"):
                self._with_item(each)
            elif each.type == "as_pattern":
                manager = self._manager(each.child(0), node)
                entered = manager and Special("enter", (manager,))
                self._reader.bind(each.child_by_field_name("alias"), entered, self._assign)
            else:
                self._manager(each, node)

    def _manager(self, node: Node | None, item: Node) -> Expr:
        manager, statement = self._reader.value(node), item.parent and item.parent.parent
        if statement and statement.children[0].type == "async":
            self._reader.awaited(manager, item)
            return manager
        return self._builder.demand(ENTERED, manager, item)

    def _assert(self, node: Node) -> None:
        for each in parts(node):
            self._reader.tested(each)
            if self._reader.checks_type(each):
                self._variables.update(self._reader.narrowed(each, True))

    def _match(self, node: Node) -> None:
        subjects = node.children_by_field_name("subject")
        for each in subjects:
            self._reader.value(each)
        start = dict(self._variables)
        outcomes = [start]
        for case in parts(node.child_by_field_name("body")):
            self._branch(start, {}, None)
            types = [self._pattern(each) for each in parts(case) if each.type == "case_pattern"]
            if len(subjects) == len(types) == 1 and types[0] and text(subjects[0]) in start:
                self._variables[text(subjects[0])] = types[0]
            self._reader.value(case.child_by_field_name("guard"))
            body = case.child_by_field_name("consequence")
            outcomes += self._branch(dict(self._variables), {}, body)
        self._join(outcomes)

    def _pattern(self, node: Node) -> Expr:
        """Binds a pattern's captures. Returns what a value that matches is known to be."""
        inner = parts(node)
        match node.type, inner:
            case (("dotted_name" | "splat_pattern"), [capture]):
                self._builder.bind(text(capture), None)
            case "dotted_name", _:
                self._dotted(inner)
            case "class_pattern", [name, *rest]:
                type_ = Instance(self._dotted(parts(name)))
                for each in rest:
                    self._pattern(each)
                return type_
            case "as_pattern", [pattern, capture]:
                matched = self._pattern(pattern)
                self._builder.bind(text(capture), matched)
                return matched
            case _:
                found = [self._pattern(each) for each in inner]
                if node.type in ("case_pattern", "union_pattern") and found:
                    return either(*found)
        return None

    def _dotted(self, names: list[Node]) -> Expr:
        expr = self._reader.named(names[0]) if names else None
        for name in names[1:]:
            expr = self._builder.member(expr, name)
        return expr
