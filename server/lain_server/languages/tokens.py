"""Code without its comments and layout, for telling a real edit from a cosmetic one."""

import re
from dataclasses import dataclass
from functools import cached_property

_STRING = (
    r'"""(?s:\\.|[^\\])*?"""'
    r"|'''(?s:\\.|[^\\])*?'''"
    r'|"(?:\\[\s\S]|[^"\\\n])*"'
    r"|'(?:\\[\s\S]|[^'\\\n])*'"
    r"|`(?s:\\.|[^`\\])*`"
)
OPENERS, CLOSERS = frozenset("([{"), frozenset(")]}")
_BEFORE_WRAPPED = re.compile(
    r"(?s:if|elif|while|return|yield|assert(.* ,)?|for .* in|.*[^=!<>] =|.* - >)\Z"
)
_QUOTES = ("'", '"')


@dataclass(frozen=True)
class Lexicon:
    """For languages in which line breaks and indentation mean little."""

    comment: str = r"//.*|/\*(?s:.*?)(?:\*/|\Z)"
    """A pattern, without capturing groups."""
    string: str = _STRING

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(rf"{self.comment}|\\\n|({self.string}|\n[ \t]*|\w+|\\.|\S)")

    def tokens(self, code: str) -> list[str]:
        """Quote style, trailing commas and semicolons that end a line are layout too."""
        words = [word for word in self._pattern.findall(code) if word]
        return [
            _unquoted(word) if word.startswith(_QUOTES) else word
            for word in self._without_layout([*words, "\n"])
        ]

    def _without_layout(self, words: list[str]) -> list[str]:
        kept: list[str] = []
        for word in words:
            if kept and kept[-1] == (";" if word[0] == "\n" else "," if word in CLOSERS else ""):
                kept.pop()
            if word[0] != "\n":
                kept.append(word)
        return kept


@dataclass(frozen=True)
class IndentedLexicon(Lexicon):
    """Blocks are set off by indentation, and a string that stands alone is documentation."""

    comment: str = "#.*"

    def _without_layout(self, words: list[str]) -> list[str]:
        kept: list[str] = []
        indents: list[int] = []
        for indent, statement in _statements(words):
            if len(statement) == 1 and statement[0].startswith(_QUOTES):
                continue
            while indents and indents[-1] > indent:
                indents.pop()
            if not indents or indents[-1] < indent:
                indents.append(indent)
            kept += ["\n" * len(indents), *statement] if kept else statement
        return kept


def _statements(words: list[str]) -> list[tuple[int, list[str]]]:
    statements: list[tuple[int, list[str]]] = [(0, [])]
    # A comma alone makes a tuple, so only one that follows another or ends a call is layout.
    commas_to_spare: list[int] = []
    for word in words:
        line = statements[-1][1]
        if word[0] == "\n":
            if not commas_to_spare:
                statements.append((len(word.expandtabs()), []))
            continue
        if word in OPENERS:
            is_call = bool(line) and line[-1].isidentifier() and line[-1] not in ("return", "in")
            commas_to_spare.append(word != "(" or is_call)
        elif word == "," and commas_to_spare:
            commas_to_spare[-1] += 1
        elif word in CLOSERS and commas_to_spare and commas_to_spare.pop() > 1 and line[-1] == ",":
            line.pop()
        line.append(word)
    return [(indent, _unwrapped(line)) for indent, line in statements if line]


def _unwrapped(line: list[str]) -> list[str]:
    """Without the parentheses that a formatter puts around a statement's last expression."""
    end = len(line) - 1 - (line[-1] == ":")
    if end < 0 or line[end] != ")":
        return line
    depth, has_comma = 0, False
    for start in range(end, 0, -1):
        depth += (line[start] in CLOSERS) - (line[start] in OPENERS)
        has_comma |= depth == 1 and line[start] == ","
        if not depth:
            before = line[:start]
            if before[-1] == "import" or (
                not has_comma and _BEFORE_WRAPPED.match(" ".join(before))
            ):
                return before + line[start + 1 : end - (line[end - 1] == ",")] + line[end + 1 :]
            break
    return line


def _unquoted(literal: str) -> str:
    return '"' + literal[1:-1].replace("\\'", "'").replace('\\"', '"') + '"'
