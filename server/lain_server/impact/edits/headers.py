"""A definition's header taken apart, with its types as they are written.

The facts drop what resolving a name does not need: pointers, references, `None`, literal types.
Whether a type changed at all is therefore read from the text.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lain_server.languages.facts import CALLABLES, Definition, Parameter

Tokens = Sequence[str]
_OPENERS, _CLOSERS = frozenset("([{<"), frozenset(")]}>")
MODIFIERS = frozenset(
    """abstract async const declare default export extern final inline internal let mut native open
    override private protected pub public readonly sealed static strictfp suspend synchronized
    transient val var virtual volatile function fn fun func def get set""".split()  # noqa: SIM905
)


class Header(NamedTuple):
    words: frozenset[str]
    """Its modifiers."""
    parameters: list[Tokens]
    """The text of each of the definition's parameters, or none if they cannot be told apart."""
    result: Tokens
    """What it returns or holds."""
    rest: Tokens
    """Type parameters, bases and exceptions."""


def read_header(tokens: Tokens, definition: Definition, order: str) -> Header:
    tokens = _without_lifetimes(tokens)
    outer = dict(_outermost(tokens))
    named = next((at for at, token in outer.items() if token == definition.name), -1)
    head, tail = tokens[: max(named, 0)], tokens[named + 1 :]
    words = MODIFIERS.intersection(head)
    leading = [each for each in head if each not in MODIFIERS] if order == "type name" else []
    generics = _bracketed(leading, 0) if leading[:1] == ["<"] else []
    leading = leading[len(generics) :]
    if definition.kind in ("field", "variable") or (
        definition.kind == "property" and "(" not in tail
    ):
        held = leading or written_type([definition.name, *tail], order)
        return Header(words, [], [*held, "?"] if held and tail[:1] == ["?"] else held, [])
    start = next((at for at, token in _outermost(tail) if token == "("), None)
    if start is None or definition.kind not in (*CALLABLES, "property"):
        return Header(words, [], leading, [each for each in tail if each not in (":", ";")])
    listed = _bracketed(tail, start)
    before, after = tail[:start], list(tail[start + len(listed) :])
    end = next(
        (at for at, t in _outermost(after) if t in ("where", "throws", "=", ";")), len(after)
    )
    result, clauses = after[:end], [t for t in after[end:] if t not in ("=", ">", ";")]
    if order == "type name" and result[:1] != [":"]:
        result, clauses = leading, [*result, *clauses]
    words |= MODIFIERS.intersection([*before, *result[:1]])
    result = result[result[:1] == ["async"] :]
    result = result[2 if result[:2] == ["-", ">"] else result[:1] == [":"] :]
    rest = [t for t in (*generics, *before, *clauses) if t not in MODIFIERS and t not in "=?"]
    return Header(words, _pieces(listed[1:-1], definition.parameters or ()), _trimmed(result), rest)


def parameter_types(
    pieces: list[Tokens], parameters: Sequence[Parameter], order: str
) -> list[Tokens]:
    found: list[Tokens] = []
    for piece, parameter in reversed(list(zip(pieces, parameters, strict=False))):
        is_bare = order == "name type" and not parameter.name
        written = piece if is_bare else written_type(piece, order)
        # In Go's `a, b int`, a name shares the type that follows.
        found.append(found[-1] if found and order == "name type" and not written else written)
    return found[::-1]


def written_type(declaration: Tokens, order: str) -> Tokens:
    """The type in `name: T = value`, `name T` or `T name`."""
    declaration = split(declaration, "=")[0]
    if order == "name: type":
        name, *others = split(declaration, ":")
        return _trimmed(declaration[len(name) + 1 :]) if others else []
    if order == "name type":
        return [each for each in declaration[1:] if each[0] not in '`"']
    bare = [
        each
        for at, each in _outermost(declaration, nested="<[")
        if each not in MODIFIERS and each not in "@$()" and declaration[at - 1] != "@"
    ]
    return bare[:-1]


def object_keys(piece: Tokens, *, typed: bool) -> tuple[Parameter, ...]:
    """The keys in `{a, b = 1}` or, where it has a type, in `: {a: A, b?: B}`."""
    shape = written_type(piece, "name: type") if typed else split(piece, "=")[0]
    if shape[:1] != ["{"] or len(_bracketed(shape, 0)) < len(shape):
        return ()
    inner = shape[1:-1]
    if not typed:
        entries = [each for each in split(inner, ",") if each and each[0].isidentifier()]
        return tuple(Parameter(each[0], "keyword", "=" in each) for each in entries)
    following = [*inner[1:], ""]
    return tuple(
        Parameter(token, "keyword", following[at] == "?")
        for at, token in _outermost(inner)
        if token.isidentifier() and following[at] in ("?", ":", "(") and inner[at - 1] != "?"
    )


def split(tokens: Tokens, separator: str) -> list[Tokens]:
    """At each separator that is outside all brackets, and is not the start of an arrow."""
    cuts = [
        at for at, t in _outermost(tokens) if t == separator and tokens[at + 1 : at + 2] != [">"]
    ]
    return [tokens[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]


def _pieces(listed: Tokens, parameters: Sequence[Parameter]) -> list[Tokens]:
    """A receiver comes first, so they are counted from the end."""
    pieces = [each for each in split(listed, ",") if each and each not in (["*"], ["/"])]
    return pieces[len(pieces) - len(parameters) :] if len(pieces) >= len(parameters) else []


def _outermost(tokens: Tokens, nested: str = "") -> Iterator[tuple[int, str]]:
    """The tokens outside all brackets but those in `nested`, and the outermost brackets."""
    opened: list[str] = []
    for at, token in enumerate(tokens):
        closes = token in _CLOSERS and opened and (token != ">" or opened[-1] == "<")
        if closes and (token != ">" or tokens[at - 1] not in "-="):
            while opened.pop() == "<" and token != ">" and opened:
                pass
        if all(each in nested for each in opened):
            yield at, token
        if token in _OPENERS:
            opened.append(token)


def _bracketed(tokens: Tokens, start: int) -> Tokens:
    """From the bracket at `start` to its partner."""
    end = next((at for at, _ in _outermost(tokens[start:]) if at), len(tokens))
    return tokens[start : start + end + 1]


def _trimmed(tokens: Tokens) -> Tokens:
    return tokens[:-1] if tokens and tokens[-1] in (":", ";", ",", "{") else tokens


def _without_lifetimes(tokens: Tokens) -> list[str]:
    return [each for at, each in enumerate(tokens) if "'" not in (each, tokens[at - 1])]
