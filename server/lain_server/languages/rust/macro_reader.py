"""Reads the arguments and bodies of Rust's macros, which the grammar leaves as tokens."""

import re
from functools import cached_property

from tree_sitter import Node, Parser, Range

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import (
    NULL,
    Arguments,
    Attr,
    Builtin,
    Call,
    Expr,
    Special,
    This,
    dotted,
)
from lain_server.languages.facts import Reference
from lain_server.languages.rust.expression_reader import ExpressionReader
from lain_server.languages.rust.path_reader import KEYWORDS
from lain_server.languages.syntax import child, grammar, text

_DIVERGING = frozenset({"panic", "unreachable", "todo", "unimplemented", "bail"})
_CAPTURED_CONSTANT = re.compile(r"(?<!\{)\{([A-Z][A-Z0-9_]*)[:}]")
_CONDITIONAL = re.compile(rb"\{(\s|//.*\n)*if\s*#")
_GROUPS = frozenset({"token_tree", "token_repetition"})
_DECLARING = frozenset({"fn", "let", "struct", "enum", "trait", "mod", "'"})


class MacroReader(ExpressionReader):
    def __init__(self, builder: FactsBuilder) -> None:
        super().__init__(builder)
        self.on("macro_invocation", self._invocation)
        self.on("token_tree token_repetition", self._tokens)
        self._parser = Parser(grammar("tree_sitter_rust"))

    def _invocation(self, node: Node) -> Expr:
        written, tree = node.children[0], child(node, "token_tree")
        name = self._macro(written, text(written))
        if tree is None:
            return None
        if b"{" in (source := tree.text or b""):
            for constant in _CAPTURED_CONSTANT.findall(source.decode(errors="replace")):
                self.builder.refer(constant, tree)
        if source.startswith(b"{") and self.builder.current.kind not in ("function", "method"):
            self._items(tree)
            return None
        value = self.value(self._reparsed(tree) or tree)
        if name in _DIVERGING:
            return NULL
        return value if name == "vec" else Builtin("String") if name == "format" else None

    def _items(self, tree: Node) -> None:
        """A macro among items usually just wraps some, perhaps in `if #[cfg(..)] { }` arms."""
        arms = [each for each in tree.children if each.child_count and each.children[0].type == "{"]
        for group in arms if _CONDITIONAL.match(tree.text or b"") else [tree]:
            if block := self._reparsed(group):
                self.walk(block)
            else:
                self.value(group)

    def _macro(self, node: Node, path: str) -> str:
        name = path.rpartition(":")[2]
        expr = dotted(path.strip(":$"), "::")
        self.builder.refer(Special("macro", (expr,)), node, "call", name=name)
        return name

    def _reparsed(self, tree: Node) -> Node | None:
        """The tokens as a tuple, an array or a block, if they are one. Positions are kept."""
        end = len(self.builder.source)
        point = (self.builder.facts.definitions[0].end_line, 0)
        self._parser.included_ranges = [
            tree.range,
            Range(point, (point[0], 1), end + 1, end + 2),
        ]
        root = self._parser.parse(self._terminated).root_node
        statement = None if root.has_error else root.named_child(0)
        return statement.child(0) if statement else None

    @cached_property
    def _terminated(self) -> bytes:
        return self.builder.source + b"\n;"

    def _tokens(self, tree: Node) -> None:
        """Follows paths and method chains, which look the same in any macro."""
        builder, tokens = self.builder, [each for each in tree.children if not each.is_extra]
        kinds = [*(each.type for each in tokens), "", ""]
        value: Expr = None
        at = 0
        while at < len(tokens):
            token, kind, before = tokens[at], kinds[at], kinds[at - 1]
            at += 1
            if kind in _GROUPS:
                named = builder.facts.references[-1:]
                self.value(token)
                is_call = value and before == "identifier" and token.children[0].type == "("
                value = self._token_call(value, named, token) if is_call else None
            elif before == "." and kind == "identifier":
                value = self._selected(value, token, tokens[at] if at < len(tokens) else None)
            elif _starts_path(token) and before not in _DECLARING and kinds[at] != ":":
                path = [token]
                while kinds[at] == "::" and at + 1 < len(tokens) and tokens[at + 1].is_named:
                    if kinds[at + 1] in _GROUPS:
                        break
                    path.append(tokens[at + 1])
                    at += 2
                value = self._token_path(path, before, kinds[at])
            elif kind == "?":
                value = value and builder.shared(Special("try", (value,)))
            elif kind != ".":
                value = None

    def _token_call(self, callee: Expr, named: list[Reference], group: Node) -> Expr:
        """Its arguments can be counted, unless a closure, a generic or a repetition has commas."""
        inner = [text(each)[:2] for each in group.children[1:-1] if not each.is_extra]
        given = Arguments(spread=True)
        if {"|", "<", "$(", "..", "=>"}.isdisjoint(inner):
            given = Arguments((None,) * (inner[:-1].count(",") + bool(inner)))
        for own in named:
            if own.expr == callee and (isinstance(callee, Attr) or own.name.islower()):
                own.kind, own.arguments = "call", given
        return self.builder.result(Call(callee, given), given, *named)

    def _selected(self, base: Expr, name: Node, following: Node | None) -> Expr:
        if following is not None and (following.children or [following])[0].type in ("(", "::"):
            return self.builder.member(self.builder.shared(base), name, "call")
        return self.field_of(self.builder.shared(base), name)

    def _token_path(self, path: list[Node], before: str, after: str) -> Expr:
        if after == "!":
            self._macro(path[-1], "::".join(map(text, path)))
            return None
        if before == "::":  # after `$type` or `<T>`
            return self.builder.member(None, path[-1])
        name = text(path[0])
        if len(path) > 1 or name in self.builder.variables or name == "Self":
            return self.segments(path, "value")
        if name in KEYWORDS:
            return This()
        return self.builder.refer(Special("token", (name,)), path[0], name=name)


def _starts_path(token: Node) -> bool:
    return token.type == "identifier" or (not token.child_count and text(token) in KEYWORDS)
