"""Where a grammar keeps the parts of a call, a member access, an assignment and so on.

A part is picked by field name, by node type or by position among the named children. `a/b` goes
down two levels, and `a|b` takes the first that exists. Two kinds of node need no shape: an
identifier, and a node with a single named child, which stands for that child.
"""

from dataclasses import dataclass
from typing import Literal

ShapeKind = Literal[
    "call",
    "member",
    "index",
    "generic",
    "pair",
    "assignment",
    "loop",
    "function",
    "choice",
    "string",
    "shorthand",
    "keyword",
    "operation",
    "list",
    "alternating",
]


@dataclass(frozen=True, slots=True)
class Shape:
    kind: ShapeKind
    picks: tuple[str, ...] = ()


STRING = Shape("string")
"""Also a bare key, as in `{key: value}`, and a symbol."""
SHORTHAND = Shape("shorthand")
"""`{name}`, which is both key and value."""
KEYWORD = Shape("keyword")
"""A node that is known by its first word, as a `map` type is."""
OPERATION = Shape("operation")
LIST = Shape("list")
"""Any collection. Its items may be pairs."""
ALTERNATING = Shape("alternating")
"""A collection whose children are key, value, key, value."""


def call(callee: str, *arguments: str, receiver: str = "") -> Shape:
    """Each of `arguments` picks an argument list or a trailing block."""
    return Shape("call", (receiver, callee, *arguments))


def member(base: str, name: str) -> Shape:
    return Shape("member", (base, name))


def index(base: str, key: str) -> Shape:
    return Shape("index", (base, key))


def generic(name: str, types: str) -> Shape:
    return Shape("generic", (name, types))


def pair(key: str, value: str) -> Shape:
    """An entry or a named argument. Without a key of its own, it is just the value."""
    return Shape("pair", (key, value))


def assignment(target: str, value: str) -> Shape:
    return Shape("assignment", (target, value))


def loop(target: str, source: str) -> Shape:
    return Shape("loop", (target, source))


def function(body: str = "body", name: str = "") -> Shape:
    """Give `name` for a method that can stand in an object literal."""
    return Shape("function", (body, name))


def choice(*options: str) -> Shape:
    """A node that stands for one of these parts."""
    return Shape("choice", options)
