"""Expand one shell word: quotes, variables, braces, `~` and globs.

Until its last step a word is kept with every quoted special character behind a backslash.
"""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import count, islice
from typing import TYPE_CHECKING

from lain_server.shell.syntax import Script, TooComplexError

if TYPE_CHECKING:
    from tree_sitter import Node

UNKNOWN = "\0"
"""Stands in a word for text that is known only when the command runs."""
MAX_WORDS = 2000
_MAX_WORD_LENGTH = 256 * 1024
_MAX_GLOB_LEVELS = 4
_MAX_WALKED_FOLDERS = 3000

Variables = Mapping[str, tuple[str, ...]]

_SPECIAL = re.compile(r"[\\\s*?\[\]{},~]")
_SPECIAL_IN_VALUE = re.compile(r"[\\{},~]")
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)
_ESCAPED_IN_QUOTES = re.compile(r'\\([$`"\\])|\\\n')
_FIELD = re.compile(r"(?:\\.|[^\\\s])+", re.DOTALL)
_BRACES = re.compile(r"(?<!\\)\{((?:\\.|[^\\{},])*+(?:,(?:\\.|[^\\{},])*+)++)\}")
_RANGE = re.compile(r"(?<!\\)\{(\d{1,6})\.\.(\d{1,6})\}")
_PARAMETER = re.compile(r"\$\{?(\w+|[@*])(?:\[[@*]\])?(?:(:?-|%%?|##?)([^$`'\"\\}]{0,200}))?\}?")
_CONTROL = {"n": "\n", "t": "\t", "r": "\r"}


@dataclass(frozen=True, slots=True)
class Expander:
    script: Script
    variables: Variables
    folder: str
    output_of: Callable[[Node], str]
    """Follows the commands of a substitution, and gives what they print."""

    def fields(self, node: Node, *, globs: bool = True) -> list[str]:
        words = [word for text in _braces(self._render(node)) for word in _FIELD.findall(text)]
        words = [self._home(word) for word in words]
        if (
            not words
            and node.type in ("string", "raw_string")
            and "@" not in self.script.text(node)
        ):
            return [""]
        return [name for word in words for name in (globs and self._glob(word)) or [_plain(word)]]

    def value(self, node: Node) -> str:
        """As in an assignment: one word, never split or matched against files."""
        if node.type == "heredoc_body":
            return _plain(self._quoted(node, node.start_byte, node.end_byte))
        return _plain(self._home(self._render(node)))

    def _render(self, node: Node) -> str:
        text = self.script.text(node)
        match node.type:
            case "raw_string":
                rendered = _quote(text[1:-1])
            case "ansi_c_string":
                rendered = _quote(_ESCAPED.sub(lambda it: _CONTROL.get(it[1], it[1]), text[2:-1]))
            case "string":
                rendered = self._quoted(node, node.start_byte + 1, node.end_byte - 1)
            case "concatenation" | "variable_assignment" | "translated_string":
                rendered = "".join(self._render(part) for part in node.children)
            case _ if node.named_children and node.type != "brace_expression":
                rendered = _SPECIAL_IN_VALUE.sub(r"\\\g<0>", " ".join(self._substituted(node)))
            case _:
                rendered = text.replace("\\\n", "")
        return _bounded(rendered)

    def _quoted(self, node: Node, start: int, end: int) -> str:
        rendered = ""
        for part in node.named_children:
            if not part.type.endswith("_content"):
                # The grammar counts the blanks before a `$` as part of the expansion.
                text = self.script.text(part)
                rendered += self._literal(start, part.start_byte + len(text) - len(text.lstrip()))
                rendered = _bounded(rendered + " ".join(map(_quote, self._substituted(part))))
                start = part.end_byte
        return rendered + self._literal(start, end)

    def _literal(self, start: int, end: int) -> str:
        return _quote(_ESCAPED_IN_QUOTES.sub(r"\1", self.script.between(start, end)))

    def _substituted(self, node: Node) -> tuple[str, ...]:
        if node.type == "command_substitution":
            return (self.output_of(node).rstrip("\n"),)
        if node.type == "process_substitution":
            self.output_of(node)
            return ("/dev/fd/63",)
        parameter = _PARAMETER.fullmatch(self.script.text(node).strip())
        if parameter is None:
            for part in node.named_children:
                self._render(part)
            return (UNKNOWN,)
        name, operator, operand = parameter.groups()
        values = (self.folder,) if name == "PWD" else self.variables.get(name, (UNKNOWN,))
        return tuple(_modified(value, operator, operand) for value in values)

    def _home(self, word: str) -> str:
        if word == "~" or word.startswith("~/"):
            return _quote("".join(self.variables.get("HOME", UNKNOWN))) + word[1:]
        return UNKNOWN if word.startswith("~") else word

    def _glob(self, word: str) -> list[str]:
        levels = [part for part in _ESCAPED.sub("", word).split("/") if glob.has_magic(part)]
        if not levels or UNKNOWN in word + self.folder:
            return []
        if len(levels) > _MAX_GLOB_LEVELS:
            return [UNKNOWN]
        pattern = _ESCAPED.sub(lambda it: glob.escape(it[1]), word).replace("[^", "[!")
        names = sorted(islice(_matches(pattern, self.folder, count()), MAX_WORDS + 1))
        return names if len(names) <= MAX_WORDS and UNKNOWN not in names else [UNKNOWN]


def _matches(pattern: str, folder: str, walked: Iterator[int]) -> Iterator[str]:
    """`**/` crosses folders as in zsh, which gives all that bash would and more."""
    top, is_deep, rest = f"/{pattern}".partition("/**/")
    if not is_deep:
        yield from glob.iglob(pattern, root_dir=folder)
        return
    for start in glob.iglob(f"{top[1:]}/", root_dir=folder) if top else [""]:
        base = os.path.join(folder, start)
        for parent, inner, _ in os.walk(base):
            if next(walked) > _MAX_WALKED_FOLDERS:
                yield UNKNOWN
                return
            inner[:] = [name for name in inner if not name.startswith(".")]
            found = _matches(rest, parent, walked) if rest else [""]
            names = (os.path.join(start + parent[len(base) :], name) for name in found)
            yield from (UNKNOWN if UNKNOWN in name else name for name in names if name)


def _quote(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _plain(word: str) -> str:
    return _ESCAPED.sub(r"\1", word)


def _bounded(word: str) -> str:
    if len(word) > _MAX_WORD_LENGTH:
        raise TooComplexError
    return word


def _modified(value: str, operator: str | None, operand: str) -> str:
    """`${name:-default}`, `${name%suffix}` and `${name#prefix}`."""
    if not operator:
        return value
    if UNKNOWN in value or len(value) > 1024:
        return UNKNOWN
    if operator.endswith("-"):
        return value or operand
    cuts = [(value[:at], value[at:]) for at in range(len(value) + 1)]
    if operator.startswith("%"):
        cuts = [(suffix, rest) for rest, suffix in reversed(cuts)]
    left = [rest for removed, rest in cuts if fnmatchcase(removed, operand)] or [value]
    return left[0] if len(operator) == 1 else left[-1]


def _braces(word: str) -> list[str]:
    done: list[str] = []
    pending = [word]
    while pending:
        word = pending.pop()
        if found := _RANGE.search(word):
            low, high = sorted(map(int, found.groups()))
            width = len(found[1]) if found[1].startswith("0") else 0
            choices = [f"{n:0{width}}" for n in range(low, min(high, low + MAX_WORDS) + 1)]
        elif found := _BRACES.search(word):
            choices = re.split(r"(?<!\\),", found[1])
        else:
            done.append(word)
            continue
        total = len(done) + len(pending) + len(choices)
        if total > MAX_WORDS or total * len(word) > _MAX_WORD_LENGTH:
            return [UNKNOWN]
        pending += [word[: found.start()] + it + word[found.end() :] for it in reversed(choices)]
    return list(dict.fromkeys(done))
