"""Work out the key of a dispatch site: a topic, a token, a URL or the identity of a signal."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import islice, product
from typing import Literal

import msgspec

from lain_server.impact.dispatch.forms import SELF, Call, Form, Many, Name, Pair, Text
from lain_server.impact.dispatch.names import Parameter, definitions_of, parameter_of, values_of
from lain_server.index.graph import Graph
from lain_server.languages.symbols import Symbol

HOLE = "\0"
Match = Literal["exact", "pattern", "name", "any"]
"""The keys are equal; one has a wildcard or a hole; only their names agree; one is unknown."""

_OF_ITS_BASE = frozenset({"value", "name", "__name__", "class", "java", "rawValue", "self", "type"})
_MAX_KEYS = 32
_MAX_DEPTH = 6


class Key(msgspec.Struct, frozen=True, dict=True):
    parts: tuple[str | Parameter | None, ...] = (None,)
    home: str | None = None
    """For a class, a constant or an object: the file that defines it, or `""` if not known."""

    @cached_property
    def text(self) -> str:
        return "".join(part if isinstance(part, str) else HOLE for part in self.parts)

    @property
    def is_known(self) -> bool:
        return HOLE not in self.text

    @cached_property
    def is_blank(self) -> bool:
        return not self.is_known and not any(map(str.isalnum, self.text))

    def __str__(self) -> str:
        return self.text.replace(HOLE, "*")


UNKNOWN = Key()


def keys_of(graph: Graph, form: Form, *, objects: bool = False, depth: int = 0) -> list[Key]:
    """With `objects`, any variable is a key in itself, as a signal is."""
    if depth > _MAX_DEPTH:
        return [UNKNOWN]
    keys: list[Key] = []
    for value in values_of(graph, form):
        match value:
            case Text(parts=parts):
                options = [
                    [Key((part,))]
                    if isinstance(part, str)
                    else keys_of(graph, part, depth=depth + 1)
                    for part in parts
                ]
                keys += joined(options)
            case Many(items=items) if not any(isinstance(each, Pair) for each in items):
                for item in items[:_MAX_KEYS]:
                    keys += keys_of(graph, item, objects=objects, depth=depth + 1)
            case Name():
                keys += _named(graph, value, objects, depth)
            case _:
                keys.append(_opaque(graph, form, value, objects))
    return list(dict.fromkeys(keys))[:_MAX_KEYS] or [UNKNOWN]


def joined(options: Sequence[Sequence[Key]]) -> list[Key]:
    """Every string made of one option for each place."""
    return [
        Key(tuple(part for key in choice for part in (key.parts if key.home is None else (None,))))
        for choice in islice(product(*options), _MAX_KEYS)
    ]


def with_arguments(graph: Graph, keys: Iterable[Key], call: Call, function: object) -> list[Key]:
    """The keys, with what `call` passes in place of `function`'s parameters."""
    result: list[Key] = []
    for key in keys:
        options = [
            keys_of(graph, part.argument_in(call))
            if isinstance(part, Parameter) and part.function is function
            else [Key((part,), key.home)]
            for part in key.parts
        ]
        result += options[0] if len(options) == 1 else joined(options)
    return result


def compare(sent: Key, handled: Key, *, wildcards: bool = False) -> Match | None:
    """`wildcards` lets a handler's `*` and `#` stand for any text, as topics do."""
    if sent.is_blank or handled.is_blank or (sent.home is None) != (handled.home is None):
        return None
    if sent.home == "" or handled.home == "":
        return "name" if _ends_alike(sent.text, handled.text) else None
    if sent.is_known and (sent.text, sent.home) == (handled.text, handled.home):
        return "exact"
    if sent.home is not None:
        return None
    pattern = handled.text.replace("*", HOLE).replace("#", HOLE) if wildcards else handled.text
    return "pattern" if fits(sent.text, pattern) or fits(pattern, sent.text) else None


def fits(text: str, pattern: str) -> bool:
    escaped = pattern.replace("[", "[[]").replace("*", "[*]").replace("?", "[?]")
    return fnmatchcase(text, escaped.replace(HOLE, "*")) if HOLE in pattern else text == pattern


def _ends_alike(one: str, other: str) -> bool:
    return f".{one}".endswith(f".{other}") or f".{other}".endswith(f".{one}")


def _named(graph: Graph, name: Name, objects: bool, depth: int) -> list[Key]:
    if name.name in ("None", "NULL", "True", "False"):
        return [UNKNOWN]
    if parameter := parameter_of(graph, name):
        return [Key((parameter,))]
    base = name.base
    if name.name in _OF_ITS_BASE and isinstance(base, Name) and base.name not in SELF:
        return keys_of(graph, base, objects=objects, depth=depth + 1)
    is_constant = name.name[0].isupper() or (isinstance(base, Name) and base.name[0].isupper())
    if is_constant and isinstance(base, Name) and base.name[0].islower() and base.name not in SELF:
        # Go and C# spell a variable's field with a capital too.
        is_constant = name.name.isupper() or not any(
            map(_is_of_instance, definitions_of(graph, name))
        )
    return [_identity(graph, name) if objects or is_constant else UNKNOWN]


def _opaque(graph: Graph, form: Form, value: Form, objects: bool) -> Key:
    """A value that is no string: the constant that holds it, or the class of a new event."""
    if isinstance(form, Name) and (objects or form.name[0].isupper()):
        return _identity(graph, form)
    if isinstance(value, Call) and not any(
        map(_is_of_instance, definitions_of(graph, value.callee))
    ):
        made = value.receiver if value.name == "new" else value.callee
        if isinstance(made, Name) and made.name[0].isupper() and not objects:
            return _identity(graph, made)
    return UNKNOWN


def _is_of_instance(symbol: Symbol) -> bool:
    return (
        symbol.definition.kind in ("field", "method", "property") and not symbol.definition.static
    )


def _identity(graph: Graph, name: Name) -> Key:
    for symbol in definitions_of(graph, name):
        if symbol.definition.kind == "constructor" and symbol.owner:
            symbol = symbol.owner
        return Key((symbol.qualified,), symbol.path) if symbol.name else Key((name.name,), "")
    base = name.base
    owner = f"{base.name}." if isinstance(base, Name) and base.name[0].isupper() else ""
    return Key((owner + name.name,), "")
