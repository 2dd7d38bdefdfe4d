"""Types as comments write them, such as `?Cart`, `Cart[]` or `Map<string, Cart>|null`."""

import re
from collections import deque
from collections.abc import Callable

from lain_server.languages.expressions import Expr, either

Named = Callable[[str, tuple[Expr, ...]], Expr]
"""Gives a value of the type with this name and these arguments. `T[]` has the name `[]`."""

_TOKEN = re.compile(
    r"""import\(["'][^"']*["']\)[\w.]*|"[^"]*"|'[^']*'|[\w$\\][\w$\\.:-]*|\[\]|\S"""
)
_CLOSERS = {"<": ">", "(": ")", "{": "}", "[": "]"}
_MAX_TOKENS = 200


def read_type(written: str, named: Named) -> Expr:
    """The type that `written` starts with. Every name in it is handed to `named`."""
    return _union(deque(_TOKEN.findall(written)[:_MAX_TOKENS]), named)


def _union(tokens: deque[str], named: Named) -> Expr:
    options = [_single(tokens, named)]
    while tokens and tokens[0] in ("|", "&"):
        tokens.popleft()
        options.append(_single(tokens, named))
    return either(*options)


def _single(tokens: deque[str], named: Named) -> Expr:
    while tokens and tokens[0] in ("?", "!", ".", "typeof"):
        tokens.popleft()
    if not tokens:
        return None
    found, first = None, tokens[0]
    if first in _CLOSERS:
        inner = _listed(tokens, named)
        found = inner[0] if first == "(" and len(inner) == 1 else None
    elif (tokens.popleft()[0].isalpha() or first[0] in "\\$_") and not first.endswith(":"):
        arguments = _listed(tokens, named) if tokens and tokens[0] == "<" else ()
        found = named(first.rstrip("."), arguments)
    while tokens and tokens[0] == "[]":
        found = named(tokens.popleft(), (found,))
    return found


def _listed(tokens: deque[str], named: Named) -> tuple[Expr, ...]:
    closer, found = _CLOSERS[tokens.popleft()], []
    while tokens and tokens[0] != closer:
        if tokens[0] == ",":
            tokens.popleft()
        else:
            found.append(_union(tokens, named))
    if tokens:
        tokens.popleft()
    return tuple(found)
