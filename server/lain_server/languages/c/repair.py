"""Blanks out the preprocessor's work where it keeps a file from parsing. Offsets are kept."""

import re
from dataclasses import dataclass, field

_MACRO = rb"(?:_*[A-Z][A-Z0-9_]{2,}|__[a-z_]+)\b"
_BRACKETS = rb"\((?:[^(){};]|\((?:[^(){};]|\([^(){};]*\))*\))*\)"
_USE = _MACRO + rb"(?:[ ]?" + _BRACKETS + rb")?"
_STORAGE = rb"(?:(?:extern|static|inline|virtual|explicit|constexpr|friend|typedef)\s+)*"
_STATEMENT = rb"(?:if|for|while|else|return|case|switch|do|throw|class|struct|enum|union|using)\b"

_NOT_CODE = re.compile(
    rb"""(?m)//.*|/\*(?s:.*?)(?:\*/|\Z)|"(?:\\[\s\S]|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])*'"""
    rb"|^[ \t]*#[ \t]*(?P<directive>\w*)(?P<rest>(?:\\\n|/\*(?s:.*?)\*/|.)*)"
)
# In each, group 1 is what goes.
_DECORATIONS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        # class EXPORT Name {
        rb"\b(?:class|struct|union|enum)\s+((?:%s\s+){1,3})(?!final\b)\w[\w:]*(?:\s+final)?\s*[{:]"
        % _USE,
        # BEGIN_NAMESPACE, alone on its line, but not a lone enumerator or a return type
        rb"(?:[;}:][ \t]*\n|\{[ \t]*\n(?!\s*\w+\s*\})|\A)\s*((?:%s[ \t]*\n\s*){1,6})"
        rb"(?=[\w}~]|\Z)(?![A-Z_]*[a-z]\w*\s*\()" % _USE,
        # EXPORT int name(
        rb"^[ \t]*%s((?:%s\s+){1,3})"
        rb"(?=(?:const\s+)?(?!const\b)[A-Za-z_][\w:]*(?:<|[\s*&]+[\w(]*\w))" % (_STORAGE, _USE),
        # int CALLING_CONVENTION name(
        rb"^[ \t]*(?!%s)%s(?:(?:const|unsigned)\s+)*(?!(?:const|unsigned|extern|static|inline"
        rb"|virtual|constexpr)\b)\w+[ *]+(%s)\s+\w+\s*\(" % (_STATEMENT, _STORAGE, _MACRO),
        # void name() ATTRIBUTE;
        rb"^[ \t]*(?!%s)[\w~][^;(){}=\n]*%s"
        rb"(?:\s*(?:const|override|noexcept))*((?:\s+%s){1,4})\s*[;{=]"
        % (_STATEMENT, _BRACKETS, _USE),
        # char *RESTRICT name
        rb"\*[ ]?(%s)[ ]+(?=[a-z_]\w*[\s,;=)(\[])" % _MACRO,
        # int name GUARDED_BY(lock);
        rb"^[ \t]*(?!%s)\w[^;(){}=\n]*[ *&>]\w+_\s+(%s%s)\s*[;=]" % (_STATEMENT, _MACRO, _BRACKETS),
        # Qt's `public slots:` and `emit changed()`
        rb"\b(?:public|protected|private)[ ]+(slots|Q_SLOTS)\s*:",
        rb"^[ \t]*(signals:|Q_SIGNALS:|emit(?= \w)|Q_EMIT)",
    )
]
_BLOCK_COMMENT = re.compile(rb"/\*.*?\*/", re.DOTALL)
_NOT_LINE_BREAK = bytes(each if each == ord("\n") else ord(" ") for each in range(256))
_MAX_LINE = 400
"""Longer lines are left alone, which bounds the patterns' backtracking."""
_LONG_RUN = re.compile(rb"(?m)^.{%d,}$|\s{%d,}" % (_MAX_LINE, 10 * _MAX_LINE))


@dataclass
class _Conditional:
    branch_start: int
    is_dead: bool
    has_open_branch: bool = False


@dataclass
class Repair:
    source: bytearray
    removed: list[tuple[int, bytes]] = field(default_factory=list)
    """The code that was blanked, with its offset: the names in it are still in use."""

    def remove(self, code: bytearray, start: int, end: int) -> None:
        self.removed.append((start, bytes(code[start:end])))
        for text in (code, self.source):
            text[start:end] = text[start:end].translate(_NOT_LINE_BREAK)


def repaired(source: bytes) -> Repair:
    repair = Repair(bytearray(source))
    code = bytearray(_NOT_CODE.sub(_masked, source))
    _flatten_conditionals(repair, code, source)
    code = bytearray(_LONG_RUN.sub(lambda run: re.sub(rb".", b";", run[0]), code))
    for pattern in _DECORATIONS:
        for found in list(pattern.finditer(bytes(code))):
            repair.remove(code, *found.span(1))
    return repair


def _masked(found: re.Match[bytes]) -> bytes:
    blank = found[0].translate(_NOT_LINE_BREAK)
    return b"0" + blank[1:] if found[0][:1] in b"\"'" else blank


def _continued_blank(comment: re.Match[bytes]) -> bytes:
    return comment[0].translate(_NOT_LINE_BREAK).replace(b" \n", b"\\\n")


def _flatten_conditionals(repair: Repair, code: bytearray, source: bytes) -> None:
    """Keeps all branches, except that only the first may leave a bracket open or closed."""
    stack: list[_Conditional] = []
    for found in _NOT_CODE.finditer(source):
        directive, (start, end) = found["directive"] or b"", found.span()
        if directive == b"define":  # the grammar would end it at a comment
            repair.source[start:end] = _BLOCK_COMMENT.sub(_continued_blank, found[0])
        if not directive.startswith((b"if", b"el", b"endif")):
            continue
        repair.removed.append((found.start("rest"), found["rest"].partition(b"/")[0]))
        repair.source[start:end] = found[0].translate(_NOT_LINE_BREAK)
        if directive.startswith(b"if"):
            stack.append(_Conditional(end, found["rest"].split()[:1] == [b"0"]))
        elif stack:
            current = stack[-1]
            branch = code[current.branch_start : start]
            is_open = any(branch.count(pair[0]) != branch.count(pair[1]) for pair in (b"{}", b"()"))
            if current.is_dead or (is_open and current.has_open_branch):
                repair.remove(code, current.branch_start, start)
            else:
                current.has_open_branch |= is_open
            current.branch_start, current.is_dead = end, False
            if directive == b"endif":
                stack.pop()
