"""Whether an edit can break anything at all, told without the graph and without a grammar.

It looks at the one function around the changed lines, so the file's size hardly matters.
"""

import ast
import re
import warnings
from collections.abc import Iterator

from lain_server.common.spans import shared_ends
from lain_server.languages.extraction import is_code
from lain_server.languages.registry import extension_of, language_name

_MAX_FUNCTION = 40_000
_FIRST_CODE = re.compile(rb"\S")
_LINE_END = re.compile(rb"\n|\};?\r?$", re.MULTILINE)
_PYTHON_HEADER = re.compile(rb"(?:async\s+)?def\s")
_REST_OF_LINE = rb"""[ \t]*+(?:#(?:(?!coding|'{3}|"{3})[^\r\n\\\0])*+)?\r?\n"""
"""With nothing that would matter if the line stood inside a string, or first in the file."""
_PYTHON_COMMENTS = re.compile(rb"(?:%b)*+" % _REST_OF_LINE)
_PYTHON_CONSTANT = re.compile(
    rb"""([A-Za-z]\w*(?:: (?:int|float|str|bool))?) = """
    rb"""(?:-?\d+(?:\.\d+)?|True|False|(["'])[^"'\\\r\n\0]+\2)%b""" % _REST_OF_LINE
)
_BRACED_HEADER = re.compile(
    rb"(?![^(]*\b(?:class|struct|enum|interface|trait|impl|record|namespace|object|if|for|while"
    rb"|(?<!fn )new|switch|match|catch|using|lock|synchronized|with|constructor)\b)"
    rb"(?:[^(){}=;]*\b(?:function|func|fn|fun)\b[^(){};]*\("  # function f(
    rb"|[^(){};]*\b(?:const|let|var)\s+[\w$]+\s*=\s*(?:async\s*)?\("  # const f = (
    rb"|[\w<@#~][^(){}=;]*\()"  # int f(, and a method
)
_RUBY_STRUCTURE = (
    rb"(?m)\b(?:def|class|module|define_method|attr_\w+)\b.*|\b(?:end|do)\b|@\w+\s*="
    rb"|^\s*(?:if|unless|while|until|case|begin)\b"
)
_TOKENS = re.compile(
    rb"""//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.[^'\n]*|[^'\\\n])'|`[^`]*`|[(){}\[\]]"""
)
_SCRIPT_TOKENS = re.compile(rb"'(?:\\.|[^'\\\n])*'|" + _TOKENS.pattern)
_CLOSERS = {b")": b"(", b"]": b"[", b"}": b"{"}
_DECLARES = re.compile(
    rb"\b(?:function|func|fn|fun|class|struct|enum|interface|trait|impl|type|arguments|exports"
    rb"|define|require|import|use|static|const\s+[A-Z])\b|\bthis\.[#\w$]+\s*=[^=]|^\s*#|/\*|\*/|`",
    re.MULTILINE,
)
"""What makes a definition, an import or a field from inside a body, or can hide code after it."""
_INNER_DEFINITION = re.compile(rb"\b(?:function|fn|fun|class|struct|impl|new)\b[^;\n]*\{")


def may_change_contract(path: str, before: bytes | None, after: bytes | None) -> bool:
    """False only if `edit_impact` would surely find no change that may break a use.

    That is so for an edit inside one function's body that leaves it whole, and in Python for
    one to comments or to a constant's literal.
    """
    if before == after or not is_code(path, before, after):
        return False
    if before is None or after is None:
        return True
    start, tail = shared_ends(before, after)
    language = language_name(path)
    if language == "python" and extension_of(path) != "ipynb":
        edit = before, after, start, tail
        return not (_is_python_comment_or_constant(*edit) or _is_in_python_body(*edit))
    if language == "ruby":
        return not _is_in_ruby_body(before, after, start, tail)
    is_braced = language not in (None, "python", "templates")
    return not (is_braced and _is_in_braces(before, after, start, tail, language))


def _enclosing(source: bytes, start: int) -> Iterator[tuple[int, int]]:
    """The offset and indentation of the line at `start`, and of each that it is indented under."""
    first = _FIRST_CODE.search(source, source.rfind(b"\n", 0, start) + 1)
    end = source.find(b"\n", first.end()) + 1 if first else 0
    depth, lowest = _MAX_FUNCTION, max(start - _MAX_FUNCTION, 0)
    while depth and end > lowest:
        line = source.rfind(b"\n", 0, end - 1) + 1
        code = source[line:end].lstrip()
        indent, end = end - line - len(code), line
        if code and indent < depth and code[:1] not in b"#/*":
            # What closes a bracket belongs to a line further up, as indented as itself.
            depth = indent + (code[:1] in b")]}{")
            if line <= start and depth == indent:
                yield line, indent


def _block(source: bytes, header: int, indent: int) -> int:
    """Where the lines that are indented under a header end."""
    outdented = re.compile(rb"\n[ \t]{0,%d}[^\s#)\]]" % indent)
    found = outdented.search(source, header, header + _MAX_FUNCTION)
    return found.start() + 1 if found else min(len(source), header + _MAX_FUNCTION)


def _outermost(source: bytes, start: int, header: re.Pattern[bytes]) -> tuple[int, int] | None:
    found = [(at, n) for at, n in _enclosing(source, start) if header.match(source, at + n)]
    return found[-1] if found else None


def _blocks(
    before: bytes, after: bytes, start: int, tail: int, header: re.Pattern[bytes]
) -> tuple[bytes, bytes] | None:
    """Both versions of the function that holds all of the edit."""
    if not (found := _outermost(before, start, header) or _outermost(after, start, header)):
        return None
    ends = [_block(each, *found) for each in (before, after)]
    rest = {len(each) - end for each, end in zip((before, after), ends, strict=True)}
    if len(rest) > 1 or rest.pop() > tail:
        return None
    return before[found[0] : ends[0]], after[found[0] : ends[1]]


def _is_python_comment_or_constant(before: bytes, after: bytes, start: int, tail: int) -> bool:
    line = before.rfind(b"\n", 0, start) + 1
    if before.endswith((b"\\\n", b"\\\r\n"), 0, line):
        return False
    ends = [len(each) - tail for each in (before, after)]
    if not all(
        each[end - 1 : end] == b"\n" for each, end in zip((before, after), ends, strict=True)
    ):
        rest = before.find(b"\n", ends[0]) + 1 or len(before)
        ends = [end + rest - ends[0] for end in ends]
    old, new = before[line : ends[0]], after[line : ends[1]]
    if _PYTHON_COMMENTS.fullmatch(old) and _PYTHON_COMMENTS.fullmatch(new):
        return True
    was, now = _PYTHON_CONSTANT.fullmatch(old), _PYTHON_CONSTANT.fullmatch(new)
    return bool(was and now and was[1] == now[1])


def _is_in_python_body(before: bytes, after: bytes, start: int, tail: int) -> bool:
    line = before.rfind(b"\n", 0, start) + 1
    if _PYTHON_HEADER.match(opening := before[line:start].lstrip()) and b")" not in opening:
        return False  # It is in the header, and nothing need be parsed to see that.
    blocks = _blocks(before, after, start, tail, _PYTHON_HEADER)
    try:
        return blocks is not None and _python_outline(blocks[0]) == _python_outline(blocks[1])
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False


def _python_outline(function: bytes) -> list[object]:
    """All that other code can depend on: headers, fields, globals, and how many results."""
    with warnings.catch_warnings(action="ignore"):
        pending: list[ast.AST] = [*ast.parse(b"if 1:\n" * function[:1].isspace() + function).body]
    found: list[object] = [b"yield" in function]
    lengths = set()
    while pending:
        node = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            header = (node.args, node.returns, *node.decorator_list)
            found.append((type(node), node.name, [each and ast.dump(each) for each in header]))
        elif isinstance(node, ast.ClassDef | ast.Global):
            found.append(function)
        elif isinstance(node, ast.Return) and node.value:
            lengths.add(len(node.value.elts) if isinstance(node.value, ast.Tuple) else 0)
        for field in ("body", "orelse", "finalbody", "handlers", "cases"):
            pending += getattr(node, field, ())
        targets = [*getattr(node, "targets", ()), getattr(node, "target", None)]
        targets += [each.optional_vars for each in getattr(node, "items", ())]
        fields = {e.attr for t in targets if t for e in ast.walk(t) if isinstance(e, ast.Attribute)}
        if fields:
            found.append((fields, isinstance(node, ast.AnnAssign) and ast.dump(node.annotation)))
    return [*found, lengths]


def _is_in_ruby_body(before: bytes, after: bytes, start: int, tail: int) -> bool:
    def outline(method: bytes) -> list[bytes]:
        header = re.match(rb".*?(?:\([^)]*\).*)?\n", method)
        return [header[0] if header else method, *re.findall(_RUBY_STRUCTURE, method)]

    blocks = _blocks(before, after, start, tail, re.compile(rb"def\s"))
    return blocks is not None and outline(blocks[0]) == outline(blocks[1])


def _is_in_braces(before: bytes, after: bytes, start: int, tail: int, language: str | None) -> bool:
    found = _outermost(before, start, _BRACED_HEADER) or _outermost(after, start, _BRACED_HEADER)
    if not found:
        return False
    tokens = _SCRIPT_TOKENS if language in ("typescript", "php") else _TOKENS
    stacks = []
    line = before.rfind(b"\n", 0, start) + 1
    first = max(line, before.find(b"{", found[0]))
    for source in (before, after):
        # To the end of the line, or of a body that ends on it.
        ending = _LINE_END.search(source, len(source) - tail)
        end = ending.start() if ending else len(source)
        if end - found[0] > _MAX_FUNCTION or _DECLARES.search(source, first, end):
            return False
        stacks.append(_open_brackets(source, tokens, found[0], start, end))
    return stacks[0] is not None and stacks[0] == stacks[1]


def _open_brackets(
    source: bytes, tokens: re.Pattern[bytes], header: int, start: int, end: int
) -> list[bytes] | None:
    """Those still open at `end`. None unless a body is open all the way from `start`."""
    opened: list[bytes] = []
    body, last_closed = -1, -1
    for token in tokens.finditer(source, header, end):
        mark, at = token[0], token.start()
        if mark in _CLOSERS:
            if not opened or opened.pop() != _CLOSERS[mark] or (body >= 0 and not opened):
                return None
            last_closed = last_closed if opened else at
        elif mark in b"([{":
            # In `f(): {` the brace starts a type, and in `= (…) => ({` an object.
            is_body = mark == b"{" and not opened and last_closed >= 0
            if is_body and not source[last_closed:at].rstrip().endswith(
                (b":", b"<", b"|", b"&", b",", b"struct", b"interface")
            ):
                body = at
            opened.append(mark)
    is_plain = 0 <= body < start and not _INNER_DEFINITION.search(source, body, start)
    return opened if is_plain else None
