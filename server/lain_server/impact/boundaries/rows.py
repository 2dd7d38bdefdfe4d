"""Split hand-typed Markdown into table rows and list items.

A conforming Markdown parser would lose entries: it drops cells beyond the header's count, and
takes a table with no rule, or an indented list, for something else.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_COMMENT_EDGE = re.compile(r"`[^`\n]*`|<!--")
_FENCE = re.compile(r"(`{3,}|~{3,})[^`]*$")
_HEADING = re.compile(r"#{1,6}\s*(.*)")
_RULE = re.compile(r"[-\u2013\u2014=:|+*_\s]+")
_BULLET = re.compile(
    r"(?:[-*+\u2013\u2014]\s+|[-\u2022](?=[\w`])|\u2022\s+|\d{1,4}[.)]\s+)(?:\[[ xX]\]\s+)?"
)
_CELL_EDGE = re.compile(r"(?<!\\)\||\t+|</t[dh]>", re.IGNORECASE)
_CELL_TAG = re.compile(r"</?(?:tr|td|th|li)\b[^<>]*>", re.IGNORECASE)
_EXAMPLE = re.compile(r"[\s`*\\(\"']*[_*]example\\?[_*]", re.IGNORECASE)
_LEADING_PATH = re.compile(r"`?[\w.*-]+(?:/[\w.*/-]*|\.\w+)(?:::[\w.]+)?`?(?:$|:|\s+[^\w\s])")


@dataclass(slots=True)
class Row:
    section: str
    line: int
    cells: list[str]
    columns: list[str] = field(default_factory=list)
    """The table's headings, if it has any."""


def read_rows(text: str) -> list[Row]:
    """Every row and item that counts: not prose, examples, comments or fenced code."""
    rows: list[Row] = []
    section, columns = "", list[str]()
    item: Row | None = None
    example_indent: int | None = None
    in_prose = False
    lines = list(_outside_fences(re.split(r"\r\n?|\n", _without_comments(text))))
    for number, (raw, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        line = raw.strip().lstrip("> \t")
        indent = len(raw.expandtabs()) - len(raw.expandtabs().lstrip())
        if not line or _RULE.fullmatch(line):
            item, in_prose = None, False
            continue
        if example_indent is not None and indent > example_indent:
            continue
        example_indent = None
        ruled = bool(_RULE.fullmatch(following.lstrip("> ")) and following.strip())
        bullet = _BULLET.match(line)
        if heading := _HEADING.match(line):
            section, columns, item, in_prose = heading[1].strip("# "), [], None, False
        elif bullet:
            item = Row(section, number, [line[bullet.end() :]])
            rows.append(item)
            example_indent = indent if _EXAMPLE.match(item.cells[0]) else None
        elif _CELL_EDGE.search(line):
            cells, item = _cells(line), None
            is_header = ruled and not any(re.search(r"\w\.\w|/[\s`]*$", cell) for cell in cells)
            if is_header:
                columns = cells
            else:
                rows.append(Row(section, number, cells, columns))
        elif item:
            item.cells[0] += " " + line
        elif line.lower().startswith("<li") or (not in_prose and _LEADING_PATH.match(line)):
            rows.append(Row(section, number, _cells(line)))
        elif ruled:
            section, columns = line, []
        else:
            in_prose = True
    return [row for row in rows if any(row.cells) and not _EXAMPLE.match(" ".join(row.cells))]


def _cells(line: str) -> list[str]:
    cells = _CELL_EDGE.split(line.removeprefix("|").removesuffix("|"))
    return [_CELL_TAG.sub("", cell).strip() for cell in cells]


def _without_comments(text: str) -> str:
    """Keeps the line numbers. A comment that is never closed hides nothing."""
    kept, start, position = [], 0, 0
    while edge := _COMMENT_EDGE.search(text, position):
        position = edge.end()
        if edge[0] == "<!--":
            if (end := text.find("-->", position)) < 0:
                break
            kept += [text[start : edge.start()], re.sub(r"[^\r\n]", "", text[position:end])]
            start = position = end + 3
    return "".join([*kept, text[start:]])


def _outside_fences(lines: list[str]) -> Iterator[str]:
    """Fenced lines come out blank. A fence that is never closed hides nothing."""
    fence, held = "", list[str]()
    for line in lines:
        marker = _FENCE.match(line.strip())
        if not fence and not marker:
            yield line
        elif not fence and marker:
            fence, held = marker[1], [""]
        elif line.strip().startswith(fence):
            yield from [""] * (len(held) + 1)
            fence, held = "", []
        else:
            held.append(line)
    yield from held
