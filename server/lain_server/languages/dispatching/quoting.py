"""The words by which the index finds a file with a string that may name something."""

import re
from functools import cache

from lain_server.languages.dispatching.patterns import Dialect

LAST, FOLDER, AFFIX, ENTRY, SPELLED = '".', '"/', '"*', '":', '"='
"""Marks before a word: the last of a dotted string, the last before a trailing separator, one
that is joined to something at run time, a quoted key that a pattern knows, and one that is quoted
in a reflective call."""

_ONE_QUOTE = bytes.maketrans(b"'`", b'""')
"""A pattern that starts with one known byte is found much faster than one with a choice."""
_OPENING = re.compile(rb'"([\w./\\#@:-]{2,200}+)(" ?[+.:]?|[%{$])')
_CLOSINGS = (re.compile(rb"""\}(\w+)["'`]"""), re.compile(rb"""%s(\w+)["'`]"""))
_LAST_WORD = re.compile(r"[./\\#@:]([\w-]+)$|([\w-]+)[./\\]+$")
_QUOTED_WORD = re.compile(rb"""["':](\w+)""")


def quoted_keys(source: bytes, dialect: Dialect) -> set[str]:
    keys = {AFFIX + word.decode() for each in _CLOSINGS for word in each.findall(source)}
    for found, after in set(_OPENING.findall(source.translate(_ONE_QUOTE))):
        string = found.decode().removesuffix("#")
        if not string.isidentifier():
            last = _LAST_WORD.search(string)
            if last and (last[2] or dialect.loads_by_name):
                keys.add(LAST + last[1] if last[1] else FOLDER + last[2])
        elif after[-1] in b"%{$+." or "_" in (string[0], string[-1]):
            keys.add(AFFIX + string)
        elif string in dialect.entries:
            keys.add(ENTRY + string)
    for call in _reflective_calls(dialect):
        for line in call.findall(source):
            keys.update(SPELLED + word.decode() for word in _QUOTED_WORD.findall(line))
    return keys


@cache
def _reflective_calls(dialect: Dialect) -> list[re.Pattern[bytes]]:
    return [re.compile(re.escape(each.encode()) + rb"\b(.{0,200})") for each in dialect.reflective]
