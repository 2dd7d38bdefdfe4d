"""The caveat for languages that can call a method whose name is only known at run time."""

from lain_server.common.text import listed, plain
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import NOTE, USES, Symbol

COMPUTED_CALLS = "computed calls"
"""The note on a file that makes such a call."""
_SHOWN = 3


def computed_calls(resolver: Resolver, type_: Symbol) -> list[str]:
    """Names the files with such a call that define or mention the type or one of its bases."""
    types = list(filter(None, map(type_of, resolver.members.lineage(type_))))
    callers = [
        plain(file.path)
        for file in resolver.project.having(NOTE + COMPUTED_CALLS)
        if file.language is type_.file.language
        and any(file is each.file or file.has(USES + each.name) for each in types)
    ]
    return (
        [f"Methods are called by a computed name in {listed(callers, _SHOWN)}."] if callers else []
    )
