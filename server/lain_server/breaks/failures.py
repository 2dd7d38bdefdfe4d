"""Read a failed run's output for the lines of other agents that it went through. Pure."""

import os
import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from lain_server.changes.diffs import indent_of
from lain_server.changes.lines import marker_count
from lain_server.changes.weave import Weave

_MAX_CHARS = 200_000
_MAX_LINE_CHARS = 500
_MAX_NAMES = 10
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_SUMMARY_OF_FAILURE = re.compile(
    r"(?m)^(?:[ =|]*|Tests?(?: Files| Suites)?: *| *Test Files +| *Tests +|\d+ examples?, )"
    r"(?:\d+ \w+, )*[1-9]\d* (?:failed|failing|failures?|errors?)\b"
    r"|^(?:FAILED|FAIL|ERROR)(?: [(\w./]|\t|$)|^--- FAIL|^not ok \d|^. fail [1-9]"
    r"|^test result: FAILED|^FAILURES!|^ERRORS!|^Failed! |BUILD FAIL|^error: could not compile"
    r"|^ImportError while loading|^g?make(?:\[\d+\])?: \*\*\*|^npm (?:ERR!|error) "
    r"|^\d+ runs, \d+ assertions, (?:[1-9]\d* failures|0 failures, [1-9])"
    r"|[1-9]\d* tests? failed out"
)
_SUMMARY_OF_SUCCESS = re.compile(r"(?m)^(?:OK\b|[ =]*\d+ passed\b(?!.*\b(?:failed|errors?)\b))")
# How tracebacks and compilers put a line's number after a file's name.
_LINE_NUMBER = r'(?:", line |:line | on line |:|\()(\d{1,7})\b'
_SAYS_WHAT_FAILED = re.compile(r"^(?:E |>)|Error\b|Exception\b|error\b|[aA]ssert|expect|undefined")
_MISSING_NAME = re.compile(
    r"(?:no attribute|import name|keyword argument|module named|KeyError[:(]"
    r"|undefined(?::| method))"
    r"[ '`\\]{1,3}(\w{3,})|\b(\w{3,})\\?'? is not (?:defined|a function)"
)
_CANNOT_PARSE = re.compile(r"SyntaxError|IndentationError|syntax error|Parse error")
_HOLDS_FUNCTIONS = re.compile(rb"(?:\w+ )*(?:class|impl|trait|namespace|module|mod|object|enum)\b")
_DEFINED = re.compile(rb"(\w+)\s*(?:<[^>]*>)?(?:\(|=\s*(?:async\s*)?(?:\(|function\b))")
_NO_NAMES = {"func", "if", "for", "while", "switch", "with", "describe", "it", "test"}


@dataclass(frozen=True, slots=True)
class Trace:
    """One place in an author's uncommitted change that the output points to."""

    author: str
    path: str
    line: int
    is_sure: bool
    """A frame is on the very line, and not just in its function."""


class Output:
    def __init__(self, text: str) -> None:
        half = _MAX_CHARS // 2
        text = text if len(text) <= _MAX_CHARS else f"{text[:half]}\n{text[-half:]}"
        self.lines = [line[:_MAX_LINE_CHARS] for line in _COLOUR.sub("", text).splitlines()]
        self._text = "\n".join(self.lines)

    @cached_property
    def _complaints(self) -> str:
        return "\n".join(filter(_SAYS_WHAT_FAILED.search, self.lines))

    @property
    def shows_failed_tests(self) -> bool:
        """After `| tail` or `|| true`, the exit status says nothing of the tests.

        Tests that pass may log such words themselves, so the last verdict counts.
        """
        failed, passed = (
            max((found.start() for found in pattern.finditer(self._text)), default=-1)
            for pattern in (_SUMMARY_OF_FAILURE, _SUMMARY_OF_SUCCESS)
        )
        return failed > passed

    @property
    def shows_crash(self) -> bool:
        return "Traceback (most recent call last)" in self._text

    @property
    def shows_syntax_error(self) -> bool:
        return bool(_CANNOT_PARSE.search(self._text))

    @cached_property
    def missing_names(self) -> list[str]:
        found = _MISSING_NAME.finditer(self._complaints)
        return list(dict.fromkeys(it[1] or it[2] for it in found))[:_MAX_NAMES]

    def blames(self, name: str) -> bool:
        return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", self._complaints))

    def frames_in(self, root: str, path: str) -> Iterator[tuple[int, str]]:
        """The lines of this file that it names, each with the text that follows."""
        name = path.rpartition("/")[2]
        pattern = re.compile(rf"(?<![\w.@-])((?:[\w./@-]*/)?{re.escape(name)}){_LINE_NUMBER}")
        for line in self.lines if name in self._text else ():
            if name not in line or re.search(r"[wW]arning\b", line):
                continue
            for found in pattern.finditer(line):
                if _may_spell(found[1], f"{root}/{path}"):
                    yield int(found[2]), line[found.end() + 1 :]


def traces_in(
    output: Output, root: str, path: str, weave: Weave, is_other: Callable[[str], bool]
) -> list[Trace]:
    markers = marker_count(weave.live_lines)
    lines = weave.live_lines[markers:]
    changed: dict[int, str] = {}  # A removal counts for the line after it.
    for at in weave.positions(lambda tag: tag.is_work and is_other(tag.owner)):
        index = bisect_left(weave.live, at) - markers
        if index >= 0 and lines and weave.lines[at].strip():
            changed[min(index, len(lines) - 1)] = weave.tags[at].owner
    found = []
    for number, rest in dict.fromkeys(output.frames_in(root, path)):
        index = min(number, len(lines)) - 1
        if (
            not changed
            or index < 0
            or rest.encode(errors="replace") == lines[index].rstrip(b"\r\n") != b""
        ):
            continue  # That is a search's match.
        tag = weave.tags[weave.live[index + markers]]
        if tag.is_work and is_other(tag.owner):
            found.append(Trace(tag.owner, path, number, is_sure=True))
        elif not tag.is_work:
            around = range(len(lines)) if output.shows_syntax_error else _function_at(lines, index)
            found += _nearest(changed, around, index, path)
    return (
        found
        or _with_missing_names(output, path, weave, is_other)
        or _in_blamed_functions(output, path, lines, changed)
    )


def _with_missing_names(
    output: Output, path: str, weave: Weave, is_other: Callable[[str], bool]
) -> list[Trace]:
    """An error that a test catches leaves no frame, but quotes a name that only new lines have."""
    for name in output.missing_names:
        pattern = re.compile(rb"(?<!\w)%b(?!\w)" % name.encode())
        having = [
            (number, weave.tags[at])
            for number, at in enumerate(weave.live, 1)
            if pattern.search(weave.lines[at])
        ]
        if having and all(tag.is_work and is_other(tag.owner) for _, tag in having):
            number, tag = having[0]
            return [Trace(tag.owner, path, number - marker_count(weave.live_lines), is_sure=False)]
    return []


def _in_blamed_functions(
    output: Output, path: str, lines: Sequence[bytes], changed: dict[int, str]
) -> list[Trace]:
    """A function that returns a wrong value leaves no frame, but the assertion names it."""
    found, end = [], 0
    for index in sorted(changed):
        if index >= end:
            function = _function_at(lines, index)
            first = lines[function.start][:300]
            is_decorator = first.lstrip().startswith(b"@")
            names = (it.decode() for it in _DEFINED.findall(first) if not is_decorator)
            name, end = next((it for it in names if it not in _NO_NAMES), ""), function.stop
            if name and len(function) > 1 and output.blames(name):
                found.append(Trace(changed[index], path, index + 1, is_sure=False))
    return found


def _nearest(
    changed: dict[int, str], around: Collection[int], index: int, path: str
) -> list[Trace]:
    near = sorted((at for at in changed if at in around), key=lambda at: abs(at - index))
    return [Trace(changed[at], path, at + 1, is_sure=False) for at in near[:1]]


def _function_at(lines: Sequence[bytes], index: int) -> range:
    """The outermost block around a line, short of a class. A half-done edit may not parse."""
    start = index
    for at in range(index - 1, -1, -1):
        if not indent_of(lines[start]) and _is_statement(lines[start]):
            break
        is_outer = indent_of(lines[at]) < indent_of(lines[start]) or not _is_statement(lines[start])
        if is_outer and _is_statement(lines[at]):
            if _HOLDS_FUNCTIONS.match(lines[at].strip()):
                break
            start = at
    following = (at for at in range(index + 1, len(lines)) if _is_statement(lines[at]))
    ends = (at for at in following if indent_of(lines[at]) <= indent_of(lines[start]))
    return range(start, next(ends, len(lines)))


def _is_statement(line: bytes) -> bool:
    return line.strip()[:1] not in (b"", b")", b"{", b"}", b"]", b"#")


def _may_spell(spelled: str, file: str) -> bool:
    """A relative name counts from a folder that the output does not give."""
    if spelled.startswith("/"):
        return os.path.realpath(spelled) == file or file.endswith(spelled)
    return file.endswith("/" + re.sub(r"^(?:\.\.?/)+", "", spelled))
