"""Whether changed lines are the same but for layout, or at least alike."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from rapidfuzz.distance import Indel

from lain_server.changes.diffs import Hunk, Lines, hunks_between, indent_of, matched_pairs
from lain_server.changes.lines import is_marker

_LAYOUT_BYTES = b" \t\r\n\f'\"(),;\\"
_TOKEN = re.compile(rb""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[\w\x80-\xff]+|\\\r?\n|\n|\S""")
_WORD = re.compile(rb"[\w\x80-\xff]+")
_LABEL = re.compile(rb"[^=:]*\w[^=:]*[=:]")
_OPENS_NO_CALL = frozenset(b"= : , > return import if elif while in assert await with".split())
_INDENTED = frozenset(
    [".py", ".pyi", ".yaml", ".yml", ".sass", ".pug", ".nim", ".coffee", ".md", ".rst"]
)
_TABBED = frozenset([".mk", "makefile", "gnumakefile"])
_SPACES_THAT_COUNT = {
    **dict.fromkeys(
        [".sh", ".bash", ".zsh", ".env", ".csv", ".tsv", *_TABBED], re.compile(rb"(?<=\S)[ \t]+\S")
    ),
    **dict.fromkeys([".css", ".scss", ".less"], re.compile(rb"(?<=[\w\])&])[ \t]+[.#:\[]")),
}
"""Where `a b` means something else than `ab`, though one of them is punctuation."""
_SEMICOLONS_OPTIONAL = frozenset([".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".vue"])
_QUOTES_DIFFER = frozenset([".c", ".h", ".cc", ".cpp", ".java", ".kt", ".cs", ".go", ".rs", ".sql"])
_QUOTES_EXPAND = frozenset([".sh", ".bash", ".zsh", ".rb", ".php", ".pl"])
_COMMAS_COUNT = frozenset([".json", ".sql"])
_ALIKE = 0.6
_TELLING_BYTES = 4
_MAX_WRAPPED_LINES = 200
_MAX_COMPARED_BYTES = 2000
_OPENING = re.compile(rb"[(\[{]")


def bare(line: bytes) -> bytes:
    """Lines that differ in layout alone have the same bare text. The reverse is not so."""
    return line.translate(None, _LAYOUT_BYTES)


def words_in(line: bytes) -> list[bytes]:
    return _WORD.findall(line)


def likeness(old: bytes, new: bytes) -> float:
    """From 0, for a line that is nothing like the other, to 1."""
    if is_marker(old) or is_marker(new):
        return 0
    old, new = bare(old[:_MAX_COMPARED_BYTES]), bare(new[:_MAX_COMPARED_BYTES])
    if (score := Indel.normalized_similarity(old, new)) >= _ALIKE:
        return score
    label = _LABEL.match(old)
    return _ALIKE if label and new.startswith(label[0]) else 0


def is_version_of(old: bytes, new: bytes) -> bool:
    """Alike, or one is a part of the other, as when a call is wrapped."""
    shorter, longer = sorted([bare(old), bare(new)], key=len)
    return bool(likeness(old, new)) or (len(shorter) >= _TELLING_BYTES and shorter in longer)


def lives_on(line: bytes, successors: Sequence[bytes]) -> bool:
    """Whether something like `line` is among `successors`, perhaps spread over several."""
    if is_marker(line):
        return False
    if any(likeness(line, each) for each in successors):
        return True
    words, kept = set(words_in(line)), set(words_in(b"".join(successors)))
    return len(words & kept) >= len(words) * 0.75


def in_layout_of(path: str, model: Lines, lines: Lines) -> tuple[list[bytes], list[range]]:
    """`lines` as `model` lays them out, and for each result the lines that it stands for."""
    hunks = hunks_between(model, lines)
    differing = [Hunk(hunks[0][0], hunks[-1][1], hunks[0][2], hunks[-1][3])] if hunks else []
    result: list[bytes] = []
    sources: list[range] = []
    layout, done = Layout(path, model, lines), 0
    for group in [
        *(it for each in differing for it in layout.groups(each)),
        Hunk(0, 0, len(lines), len(lines)),
    ]:
        result += [*lines[done : group.new_start], *model[group.old_start : group.old_end]]
        sources += [range(at, at + 1) for at in range(done, group.new_start)]
        sources += [range(group.new_start, group.new_end)] * (group.old_end - group.old_start)
        done = group.new_end
    return result, sources


class Wording:
    """The words of a file in order, however they are wrapped, quoted or spaced."""

    def __init__(self, lines: Lines) -> None:
        texts = list(map(_spaced_words, lines))
        self._text, self._ends = b" " + b"".join(texts), list(accumulate(map(len, texts)))
        self._lines = lines

    def lines_with(self, line: bytes) -> range:
        """The first lines that have these words, up to the bracket that closes them."""
        words = _spaced_words(line)
        if (start := self._text.find(b" " + words)) < 0:
            return range(0)
        first = bisect_right(self._ends, start)
        end = bisect_right(self._ends, start + len(words) - 1) + 1
        is_wrapped = end - first > 1 and end < len(self._lines)
        return range(first, end + (is_wrapped and self._lines[end].lstrip()[:1] in (b")", b"]")))


def _spaced_words(line: bytes) -> bytes:
    return b"" if is_marker(line) else b" ".join([*words_in(line), b""])


class Layout:
    """Compares two versions of a file. Layout is whitespace, quotes and trailing commas."""

    def __init__(self, path: str, old: Lines, new: Lines) -> None:
        self._extension = os.path.splitext(path)[1] or os.path.basename(path).lower()
        self._old, self._new = old, new

    def groups(self, hunk: Hunk) -> Iterator[Hunk]:
        """The smallest parts of `hunk`, in order, that change layout alone."""
        i, old_end, j, new_end = hunk
        old_keys = {at: bare(self._old[at]) for at in range(i, old_end)}
        new_keys = {at: bare(self._new[at]) for at in range(j, new_end)}
        pairs = matched_pairs(_heads(self._old[i:old_end]), _heads(self._new[j:new_end]))
        for a, b in [(i, j), *((hunk.old_start + old, hunk.new_start + new) for old, new in pairs)]:
            # Lines that begin alike are the places to start from. The next ones often follow on.
            while a >= i and b >= j and (group := self._group_at(a, b, old_keys, new_keys)):
                yield group
                i, j = a, b = group.old_end, group.new_end
                a += a < old_end and self._old[a].isspace()
                b += b < new_end and self._new[b].isspace()

    def _group_at(
        self, i: int, j: int, old_keys: dict[int, bytes], new_keys: dict[int, bytes]
    ) -> Hunk | None:
        if (
            i not in old_keys
            or j not in new_keys
            or self._old[i].isspace()
            or self._new[j].isspace()
        ):
            return None
        old, new, old_end, new_end = old_keys[i], new_keys[j], i + 1, j + 1
        while old.startswith(new) or new.startswith(old):
            group = Hunk(i, old_end, j, new_end)
            if old == new and self._means_the_same(group):
                return group
            if old_end - i + new_end - j > _MAX_WRAPPED_LINES:
                break
            if old_end in old_keys and (len(old) < len(new) or not old_keys[old_end]):
                old, old_end = old + old_keys[old_end], old_end + 1
            elif new_end in new_keys and (len(new) < len(old) or not new_keys[new_end]):
                new, new_end = new + new_keys[new_end], new_end + 1
            else:
                break
        return None

    def _means_the_same(self, group: Hunk) -> bool:
        i, old_end, j, new_end = group
        if self._old[i:old_end] == self._new[j:new_end]:
            return True
        old, new = self._tokens(self._old[i:old_end]), self._tokens(self._new[j:new_end])
        if old != new and self._extension in _COMMAS_COUNT:
            return False
        if not (
            old == new
            or (old == [*new, b","] and _ends_a_list(self._new, new_end))
            or (new == [*old, b","] and _ends_a_list(self._old, old_end))
        ):
            return False
        if self._extension in _TABBED:
            return self._old[i].startswith(b"\t") == self._new[j].startswith(b"\t")
        if self._extension not in _INDENTED or indent_of(self._old[i]) == indent_of(self._new[j]):
            return True
        return _continues(self._old, i) or self._depths[0][i] == self._depths[1][j]

    @cached_property
    def _depths(self) -> tuple[list[int], list[int]]:
        return _depths(self._old), _depths(self._new)

    def _tokens(self, lines: Lines) -> list[bytes]:
        text = b"".join(lines)
        if spaces := _SPACES_THAT_COUNT.get(self._extension):
            text = spaces.sub(b"\0\\g<0>", text)
        raw: list[bytes] = _TOKEN.findall(text)
        tokens: list[bytes] = []
        only_wraps: list[bool] = []
        for before, token, after in zip([b"", *raw], raw, [*raw[1:], b"\n"], strict=False):
            if token == b"(":
                only_wraps.append(after == b"\n" and before in _OPENS_NO_CALL)
                if only_wraps[-1]:
                    continue
            elif token in b")]}":
                may_be_tuple = before != b"\n" and tokens[-3:-2] in ([b"("], [b"["])
                if tokens[-1:] == [b","] and not may_be_tuple:
                    tokens.pop()
                if token == b")" and only_wraps and only_wraps.pop():
                    continue
            elif token.endswith(b"\n") or self._is_optional(token, after):
                continue
            tokens.append(self._unquoted(token) if token[:1] in b"'\"" else token)
        return tokens

    def _is_optional(self, token: bytes, after: bytes) -> bool:
        return (token, after) == (b";", b"\n") and self._extension in _SEMICOLONS_OPTIONAL

    def _unquoted(self, string: bytes) -> bytes:
        expands = self._extension in _QUOTES_EXPAND and re.search(rb"[$\\]|#\{", string)
        if expands or self._extension in _QUOTES_DIFFER:
            return string
        return b'"' + string[1:-1].replace(b"\\'", b"'").replace(b'\\"', b'"')


def _heads(lines: Lines) -> list[bytes]:
    """What a line begins with, however the rest of it is wrapped."""
    return [bare(_OPENING.split(line, maxsplit=1)[0]) for line in lines]


def _continues(lines: Lines, at: int) -> bool:
    """Inside brackets, indentation means nothing."""
    above = lines[at - 1].rstrip() if at else b""
    return above.endswith((b"(", b"[", b"{", b",", b"\\")) or lines[at].lstrip()[:1] in b")]}#"


def _ends_a_list(lines: Lines, at: int) -> bool:
    """Only before a closing bracket is a comma optional. Elsewhere a missing one is a fault."""
    following = map(bytes.lstrip, lines[at : at + _MAX_WRAPPED_LINES])
    code = (line for line in following if line and not line.startswith((b"#", b"//")))
    return next(code, b"").startswith((b")", b"]", b"}", b">"))


def _depths(lines: Lines) -> list[int]:
    depths, levels = [], [0]
    for line in lines:
        if not line.isspace():
            indent = indent_of(line)
            while levels[-1] > indent:
                levels.pop()
            if levels[-1] < indent:
                levels.append(indent)
        depths.append(len(levels))
    return depths
