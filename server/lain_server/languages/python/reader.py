"""Reads Python's expressions."""

import re
from collections.abc import Callable, Sequence

from tree_sitter import Node

from lain_server.languages.builder import FactsBuilder
from lain_server.languages.expressions import (
    NULL,
    Arguments,
    Attr,
    Await,
    Builtin,
    Declared,
    Each,
    Expr,
    Imported,
    Instance,
    Item,
    Lambda,
    Opaque,
    Special,
    Super,
    Text,
    This,
    either,
)
from lain_server.languages.facts import DROPPED, FORMATTED, GIVEN, PATCHES, TESTED, UseKind
from lain_server.languages.python.annotations import Annotations
from lain_server.languages.syntax import parts, text

STR, BOOL = Builtin("str"), Builtin("bool")
_LITERALS: dict[str, Expr] = {
    "none": NULL,
    "ellipsis": None,
    "comment": None,
    "integer": Builtin("int"),
    "float": Builtin("float"),
    "true": BOOL,
    "false": BOOL,
}
_PATTERNS = frozenset(
    ["pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"],
)
_PATCHES = (b"patch", b"patch.object", b"monkeypatch.setattr", b"monkeypatch.delattr", b".spy")
_SPECIAL_CALLS = (b"super", b"cast", b"TypeVar", *_PATCHES)
"""Endings of the few names that change how a call is read."""
_DOTTED = re.compile(r"\w+(\.\w+)+")
_TYPE_ARGUMENTS = {"list": 1, "set": 1, "dictionary": 2}
_MAX_TEXT = 200
_MAX_ELEMENTS = 8


class Reader:
    def __init__(self, builder: FactsBuilder) -> None:
        self.builder = builder
        self.annotations = Annotations(builder, self.value, self.named)
        self.yielded: list[Expr] = []
        """What the function being walked has yielded so far."""
        self._readers: dict[str, Callable[[Node], Expr]] = {
            "attribute": self._attribute,
            "call": self.call,
            "string": self._string,
            "subscript": self._subscript,
            "await": lambda node: self.awaited(self._last(node), node),
            "unary_operator": self._last,
            "not_operator": self._negation,
            "comparison_operator": self._comparison,
            "parenthesized_expression": self._last,
            "boolean_operator": self._options,
            "conditional_expression": self._conditional,
            "binary_operator": self._operation,
            "concatenated_string": self._operation,
            "named_expression": self._walrus,
            "lambda": self._lambda,
            "yield": self._yield,
            "dictionary": self._dictionary,
            "list": self._list,
            "set": self._list,
            "tuple": self._tuple,
            "expression_list": self._tuple,
            "list_splat": lambda node: Each(self._last(node)),
            "list_comprehension": self._comprehension,
            "set_comprehension": self._comprehension,
            "dictionary_comprehension": self._comprehension,
            "generator_expression": self._comprehension,
            "keyword_argument": lambda node: self.value(node.child_by_field_name("value")),
        }

    def value(self, node: Node | None) -> Expr:
        """Records the references in `node`, and returns what it is."""
        if node is None:
            return None
        kind = node.type
        if kind == "identifier":  # A third of all nodes.
            return self._identifier(node, "value", None)
        if read := self._readers.get(kind):
            return read(node)
        if kind in _LITERALS:
            return _LITERALS[kind]
        for each in node.named_children:
            self.value(each)
        return None

    def value_as(self, node: Node | None, declared: Expr) -> Expr:
        """`value`, but each element of a literal is given to the declared type on its own line."""
        wanted = declared.arguments if type(declared) is Instance else ()
        if node is None or len(wanted) != _TYPE_ARGUMENTS.get(node.type):
            return self.value(node)
        for part in parts(node):
            given = self._pair(part) if node.type == "dictionary" else [self.value(part)]
            for value, type_ in zip(given, wanted, strict=True):
                is_plain = isinstance(value, Builtin) and not value.arguments
                if not (is_plain or isinstance(value, Text) or value is NULL):
                    self.builder.demand(GIVEN, value, part, type_)
        return None

    def named(
        self, node: Node, kind: UseKind = "value", arguments: Arguments | None = None
    ) -> Expr:
        form = node.type
        if form == "attribute":
            return self._attribute(node, kind, arguments)
        return self._identifier(node, kind, arguments) if form == "identifier" else self.value(node)

    def _attribute(
        self, node: Node, kind: UseKind = "value", arguments: Arguments | None = None
    ) -> Expr:
        builder = self.builder
        receiver, name = node.child(0), node.child_by_field_name("attribute")
        if receiver is None or receiver.type != "identifier":
            base = self.value(receiver)
        elif (base := self._identifier(receiver, "value", None)) is None:
            base = Opaque(builder.text(receiver))
        return name and builder.member(base, name, kind, arguments, builder.text(name))

    def _identifier(self, node: Node, kind: UseKind, arguments: Arguments | None) -> Expr:
        builder = self.builder
        name_text = builder.text(node)
        for block in builder.variables.maps:
            if name_text in block:
                local = block[name_text]
                if type(local) is Declared or type(local) is Imported:
                    builder.refer(local, node, kind, arguments, name=name_text)
                return local
        return builder.refer(name_text, node, kind, arguments, name=name_text)

    def call(self, node: Node) -> Expr:
        function, given = node.child(0), node.child_by_field_name("arguments")
        if function is None or given is None:
            return None
        is_special = self.builder.source.endswith(_SPECIAL_CALLS, 0, function.end_byte)
        special = (function.text or b"") if is_special else b""
        if special == b"super":
            self.value(given)
            return Super()
        is_cast = special and special.rpartition(b".")[2] == b"cast"
        if is_cast and len(pair := parts(given)) == 2:
            self.named(function)
            self.value(pair[1])
            return self.annotations.read(pair[0])
        arguments = self._arguments(given)
        if special and special.endswith(_PATCHES):
            self._patched(special, arguments, given)
        if function.type == "attribute":
            callee = self._attribute(function, "call", arguments)
        else:
            callee = self.named(function, "call", arguments)
        if type(callee) is This and callee.static and (owner := self._enclosing_class()):
            self.builder.refer(callee, function, "call", arguments, name=owner)
        if special and special.endswith(b"TypeVar"):
            arguments = self.annotations.type_variable(arguments, given)
        return self.builder.call(callee, arguments) if callee is not None else None

    def bind(self, target: Node | None, value: Expr, name: Callable[[Node, Expr], None]) -> None:
        """Take `value` apart as a pattern says, and hand each plain name or attribute to `name`."""
        if target is None:
            return
        kind = target.type
        if kind in ("identifier", "attribute"):
            name(target, value)
        elif kind in _PATTERNS:
            value, inner = self.builder.shared(value), parts(target)
            if "*" not in text(target):
                self.builder.unpack(value, len(inner), target)
            for position, part in enumerate(inner):
                self.bind(part, value and Item(value, position), name)
        elif kind in ("as_pattern_target", "parenthesized_expression"):
            self.bind(target.named_child(0) if target.named_child_count else None, value, name)
        elif kind in ("list_splat_pattern", "list_splat"):
            self.bind(parts(target)[0] if parts(target) else None, Builtin("list"), name)
        else:
            self.value(target)

    def bind_local(self, target: Node, value: Expr) -> None:
        self.builder.bind(text(target), value)

    def awaited(self, value: Expr, node: Node) -> Expr:
        return self.builder.demand(DROPPED, value and Await(value), node)

    def tested(self, node: Node | None) -> Expr:
        return node and self.builder.demand(TESTED, self.value(node), node)

    def checks_type(self, condition: Node) -> bool:
        """False where `narrowed` has nothing to say."""
        source = self.builder.source
        return source.find(b"isinstance", condition.start_byte, condition.end_byte) >= 0

    def elements(self, loop: Node) -> Expr:
        """What a `for` statement or clause yields."""
        source = self.value(loop.child_by_field_name("right"))
        if loop.children[0].type == "async":
            self.awaited(source, loop)
            return source and Each(source)
        return self.builder.demand(DROPPED, source and Each(source), loop)

    def narrowed(self, condition: Node | None, holds: bool) -> dict[str, Expr]:
        """The types of local variables where an `isinstance` condition holds, or fails."""
        inner = parts(condition)
        if condition is None or not inner:
            return {}
        match condition.type:
            case "not_operator":
                return self.narrowed(inner[0], not holds)
            case "parenthesized_expression":
                return self.narrowed(inner[0], holds)
            case "boolean_operator" if holds == (text(condition.child(1)) == "and"):
                return self.narrowed(inner[0], holds) | self.narrowed(inner[-1], holds)
            case "call" if holds and inner[0].text == b"isinstance":
                given = parts(inner[-1])
                if len(given) == 2 and text(given[0]) in self.builder.variables:
                    return {text(given[0]): self.annotations.unrecorded(given[1])}
        return {}

    def _last(self, node: Node) -> Expr:
        value = None
        for each in parts(node):
            value = self.value(each)
        return value

    def _options(self, node: Node) -> Expr:
        left, operator = node.child_by_field_name("left"), node.child_by_field_name("operator")
        first = self.tested(left)
        is_and = operator is not None and operator.type == "and"
        second = self._given(left, is_and, node.child_by_field_name("right"))
        return second if is_and else either(first, second)

    def _conditional(self, node: Node) -> Expr:
        chosen, condition, other, *_ = [*parts(node), None, None, None]
        self.tested(condition)
        return either(self._given(condition, True, chosen), self._given(condition, False, other))

    def _negation(self, node: Node) -> Expr:
        self.tested(node.child_by_field_name("argument"))
        return BOOL

    def _comparison(self, node: Node) -> Expr:
        left, right, *_ = [*map(self.value, parts(node)), None, None]
        operator = node.children[1].type if node.child_count > 1 else ""
        if operator in ("is", "is not"):
            self.builder.demand(TESTED, left, node)
        elif operator in ("in", "not in"):
            self.builder.demand(DROPPED, right and Each(right), node)
        else:
            self.builder.operate(operator, left, right, node)
        return BOOL

    def _given(self, condition: Node | None, holds: bool, node: Node | None) -> Expr:
        if condition is None or not self.checks_type(condition):
            return self.value(node)
        known = self.narrowed(condition, holds)
        with self.builder.block():
            self.builder.variables.update(known)
            return self.value(node)

    def _operation(self, node: Node) -> Expr:
        # Long sums nest to the left, so a loop keeps the stack shallow.
        operands, operator = [], ""
        while node.type == "binary_operator" and len(inner := parts(node)) == 2:
            operator = text(node.child_by_field_name("operator"))
            node = inner[0]
            operands.append(inner[1])
        operands += [node] if operands else reversed(parts(node))
        first, second, *_ = [*map(self.value, reversed(operands)), None, None]
        result = self.builder.operate(operator, first, second, node) if operator else None
        if type(first) is Text:
            return STR
        return first if type(first) is Builtin and first.name in ("str", "list") else result

    def _patched(self, function: bytes, arguments: Arguments, node: Node) -> None:
        """A test names what it replaces in a string, and fails if there is no such thing."""
        if any(keyword in ("create", "raising") for keyword, _ in arguments.keywords):
            return
        match arguments.positional:
            case (Text(path) as target, *_) if _DOTTED.fullmatch(path):
                name, self.builder.facts.notes[PATCHES] = path.rpartition(".")[2], []
                self.builder.refer(
                    Special("patched", (target,)), parts(node)[0], "patch", name=name
                )
            case (owner, Text(name), *_) if not function.endswith(b"patch"):
                self.builder.refer(Attr(owner, name), parts(node)[1], "patch")

    def _enclosing_class(self) -> str:
        return self.builder.current.qualified.rpartition(".")[0].rpartition(".")[2]

    def _arguments(self, node: Node) -> Arguments:
        if node.type == "generator_expression":
            return Arguments((self.value(node),))
        if not node.named_child_count:
            return Arguments()
        positional: list[Expr] = []
        keywords: list[tuple[str, Expr]] = []
        spread = keyword_spread = False
        for each in node.named_children:
            kind = each.type
            if kind == "identifier":
                positional.append(self._identifier(each, "value", None))
            elif kind == "keyword_argument":
                value = self.value(each.child_by_field_name("value"))
                keywords.append((text(each.child(0)), value))
            elif kind in ("list_splat", "dictionary_splat") or each.is_extra:
                self.value(each)
                spread |= kind == "list_splat"
                keyword_spread |= kind == "dictionary_splat"
            else:
                positional.append(self.value(each))
        return Arguments(tuple(positional), tuple(keywords), spread, keyword_spread)

    def _string(self, node: Node) -> Expr:
        written = self.builder.source[node.start_byte : node.end_byte]
        if written[:1] in (b'"', b"'") and not node.has_error:  # No prefix, so only text.
            quote = 3 if written[:3] in (b'"""', b"'''") else 1
            is_short = len(written) <= _MAX_TEXT
            return Text(written[quote:-quote].decode("utf-8", "replace")) if is_short else STR
        start, *pieces, _ = node.children if node.child_count > 1 else (node, node)
        if start.end_byte - start.start_byte > 1 and "b" in text(start).lower():
            return Builtin("bytes")
        interpolations = [each for each in pieces if each.type == "interpolation"]
        for each in interpolations:
            shown, *_ = [*map(self.value, parts(each)), None]
            self.builder.demand(FORMATTED, shown, each)
        if interpolations or node.end_byte - node.start_byte > _MAX_TEXT:
            return STR
        return Text("".join(map(text, pieces)))

    def _subscript(self, node: Node) -> Expr:
        container, *keys = parts(node)
        base = self.builder.shared(self.value(container))
        first, *_ = [*map(self.value, keys), None]
        if base is None or not keys:
            return None
        self.builder.demand(DROPPED, Item(base), node)
        if type(first) is Text and first.value.isidentifier():
            self.builder.refer(Special("key", (base, first)), keys[0], name=first.value)
        if keys[0].type == "slice":
            return Special("slice", (base,))
        key_text = self.builder.text(keys[0])
        return Item(
            base, int(key_text) if len(key_text) == 1 and key_text in "0123456789" else None
        )

    def _walrus(self, node: Node) -> Expr:
        value = self.builder.shared(self.value(node.child_by_field_name("value")))
        self.bind(node.child_by_field_name("name"), value, self.bind_local)
        return value

    def _lambda(self, node: Node) -> Expr:
        names = []
        for each in parts(node.child_by_field_name("parameters")):
            self.value(each.child_by_field_name("value"))
            names.append(text(next(iter(parts(each)), each)))
        with self.builder.block():
            self.builder.variables.update(dict.fromkeys(names))
            return Lambda(self.value(node.child_by_field_name("body")))

    def _yield(self, node: Node) -> Expr:
        value = self._last(node)
        delegates = any(each.type == "from" for each in node.children)
        self.yielded.append(Each(value) if delegates else value)
        return None

    def _summary(self, values: Sequence[Expr]) -> Expr:
        options = list(dict.fromkeys(values))
        if len(options) > _MAX_ELEMENTS:
            options = [STR if type(each) is Text else each for each in options]
            options = list(dict.fromkeys(options))
        return self.builder.shared(either(*options[:_MAX_ELEMENTS])) if options else None

    def _list(self, node: Node) -> Expr:
        return Builtin("list", (self._summary([self.value(each) for each in parts(node)]),))

    def _tuple(self, node: Node) -> Expr:
        values = [self.value(each) for each in parts(node)]
        if len(values) > _MAX_ELEMENTS:
            return Builtin("list", (self._summary(values),))
        return Builtin("tuple", tuple(values))

    def _dictionary(self, node: Node) -> Expr:
        pairs = [self._pair(each) for each in parts(node)]
        keys, values = zip(*pairs, strict=True) if pairs else ((), ())
        return Builtin("dict", (self._summary(keys), self._summary(values)))

    def _pair(self, node: Node) -> tuple[Expr, Expr]:
        if node.type != "pair":
            self.value(node)
            return None, None
        field = node.child_by_field_name
        return self.value(field("key")), self.value(field("value"))

    def _comprehension(self, node: Node) -> Expr:
        body, *clauses = parts(node)
        with self.builder.block():
            for clause in clauses:
                if clause.type == "for_in_clause":
                    left = clause.child_by_field_name("left")
                    self.bind(left, self.elements(clause), self.bind_local)
                else:
                    for condition in parts(clause):
                        self.tested(condition)
                        self.builder.variables.update(self.narrowed(condition, True))
            if body.type == "pair":
                return Builtin("dict", self._pair(body))
            return Builtin("list", (self.value(body),))
