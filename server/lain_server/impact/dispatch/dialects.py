"""Find each language's dispatch tables, and the patterns that a call matches."""

import re
from functools import cache

from lain_server.impact.dispatch.forms import INDEX, Call, folded, label
from lain_server.languages.dispatching.patterns import Dialect, Pattern, dialect_named
from lain_server.languages.registry import language_name


def dialect_of(path: str) -> Dialect | None:
    return dialect_named(language_name(path) or "")


@cache
def patterns_by_name(dialect: Dialect) -> dict[str, list[Pattern]]:
    named: dict[str, list[Pattern]] = {}
    for pattern in dialect.patterns:
        for name in pattern.names.split():
            named.setdefault(folded(name), []).append(pattern)
    return named


def patterns_matching(call: Call) -> list[Pattern]:
    dialect = dialect_of(call.path)
    receiver = label(call.receiver)
    name = receiver + INDEX if call.name == INDEX else call.name
    candidates = patterns_by_name(dialect).get(folded(name), []) if dialect else []
    return [each for each in candidates if re.search(each.receiver, receiver, re.IGNORECASE)]


@cache
def spellings(names: str) -> frozenset[str]:
    """The words to look for in source: each name as written, in camelCase and in PascalCase."""
    words = set()
    for name in names.split():
        word = name.removeprefix("def:").strip("@:[]")
        camel = re.sub(r"(?<=[a-z])_([a-z])", lambda match: match[1].upper(), word)
        words |= {word, camel, camel[0].upper() + camel[1:]}
    return frozenset(words)
