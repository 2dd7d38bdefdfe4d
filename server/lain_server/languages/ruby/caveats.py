"""Where users of Ruby can hide from the index."""

import re

from lain_server.common.text import plain
from lain_server.languages.computed_calls import computed_calls
from lain_server.languages.resolver import Resolver
from lain_server.languages.symbols import Symbol

_CALLED_BY_RUBY = frozenset(
    ["hash", "eql?", "to_s", "each", "method_missing", "included", "extended", "inherited"]
)


def of(resolver: Resolver, symbol: Symbol) -> list[str]:
    found: list[str] = []
    if symbol.definition.kind != "method" or not (holder := resolver.members.holder(symbol)):
        return found
    if symbol.name in _CALLED_BY_RUBY or not re.match(r"\w", symbol.name):
        found.append(
            f"Ruby may call {plain(symbol.name)} implicitly, so look at the users of its class."
        )
    return found + computed_calls(resolver, holder)
