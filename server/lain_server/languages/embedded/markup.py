"""Walks the markup of a component, and writes its code as a module with every line in place."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lain_server.languages.embedded.code import Code

_VOID = re.compile("area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr")
_TAG = r"<!--[\s\S]*?(?:-->|\Z)|</(?P<closed>[\w.:-]*)\s*>|<(?P<opened>[A-Za-z][\w.:-]*|(?=>))"
_ATTRIBUTE = re.compile(
    r"\s*(?:(?P<end>/?>)|(?P<brace>\{)|(?P<name>[^\s=/>]+|[=/])(?P<is>\s*=\s*)?)"
)
_VALUE = re.compile(r""""([^"]*)"|'([^']*)'|`([^`]*)`|([^\s>]*)""")
_SCRIPT_TYPE = re.compile(r"|module|.*(?:java|type)script")
_TOKEN = re.compile(
    r""""(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?|//.*|/\*[\s\S]*?(?:\*/|\Z)|\w+|\S"""
)
_REGEX = re.compile(r"/(?:\\.|\[(?:\\.|[^\]\\\n])*+\]|[^/\\\n\[])++/")
_IN_BACKTICKS = re.compile(r"(?:\\[\s\S]|\$(?!\{)|[^`\\$])*+")
_BEFORE_OPERAND = frozenset([*"(,=:[!&|?{;>", "return", ""])


class Attribute(NamedTuple):
    name: str
    value: str
    offset: int
    """Of the value."""


class Unclosed(Exception):
    """The text ends inside a tag or an expression."""


class Markup:
    """Each format says how it writes an expression, and what its attributes mean."""

    opening = "{"
    extension = "mjs"

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.open: list[tuple[str, str]] = []
        """The elements around `at`, each with the code that ends its scope."""
        self.unread: list[tuple[int, str]] = []
        self._next = re.compile(f"{_TAG}|(?P<code>{re.escape(self.opening)})")
        self._written: list[str] = []
        self._counted = self._start = self._lines_behind = 0

    def code(self) -> Code:
        try:
            self.content()
        except Unclosed:
            self.leave_unread(self._start, len(self.text))
        self._close(0)
        text = "".join(self._written) + "\n;export {}"
        return Code(text.encode(errors="replace"), self.extension, unread=self.unread)

    def expression(self) -> None:
        """Read from just after `opening` to just after its end."""
        raise NotImplementedError

    def element(self, name: str, attributes: list[Attribute]) -> str:
        """Write what a start tag says. Returns the code that ends any scope that it opens."""
        return ""

    def is_raw(self, name: str, attributes: dict[str, str]) -> bool:
        return name in ("script", "style")

    def attribute_value(self, name: str) -> Attribute:
        found = _VALUE.match(self.text, self.at)
        assert found and found.lastindex
        self.at = found.end()
        return Attribute(name, found[found.lastindex], found.start(found.lastindex))

    def content(self, *, one_element: bool = False) -> None:
        depth = len(self.open)
        while found := self._next.search(self.text, self.at):
            self._start, self.at = found.span()
            if found["code"]:
                self.expression()
            elif found["opened"] is not None:
                self._start_tag(found["opened"])
            elif found["closed"] in (names := [name for name, _ in self.open[depth:]]):
                self._close(len(self.open) - 1 - names[::-1].index(found["closed"]))
            is_last = not self.text[self.at : self.at + 200].lstrip().startswith("<")
            if one_element and len(self.open) == depth and is_last:
                return
        if one_element:
            raise Unclosed

    def write(self, offset: int, code: str) -> None:
        """Put `code` on the line that `offset` is on."""
        self._lines_behind += self.text.count("\n", self._counted, offset)
        self._counted = max(self._counted, offset)
        self._written += ["\n" * self._lines_behind, code]
        self._lines_behind = min(self._lines_behind, 0) - code.count("\n")

    def use(self, offset: int, expression: str) -> None:
        """In a list, an expression may also be a spread, a comment or nothing."""
        self.write(offset, f";[{expression}];")

    def leave_unread(self, start: int, end: int) -> None:
        self.unread.append((self.text.count("\n", 0, start) + 1, self.text[start:end]))

    def take_until(self, end: str) -> str:
        start, stop = self.at, self.text.find(end, self.at)
        if stop < 0:
            raise Unclosed
        self.at = stop + len(end)
        return self.text[start:stop]

    def take_braced(self) -> str:
        start = self.at
        for _ in self.operands_to_brace():
            pass
        return self.text[start : self.at - 1]

    def operands_to_brace(self) -> Iterator[int]:
        """Pass over JavaScript and the brace that closes it. Yields where markup could start."""
        depth, before = 0, ""
        while found := _TOKEN.search(self.text, self.at):
            token, self.at = found[0], found.end()
            if token == "}" and not depth:
                return
            depth += (token == "{") - (token == "}")
            if token == "`":
                self._pass_backticks()
            elif token == "<" and before in _BEFORE_OPERAND:
                yield found.start()
            elif token == "/" and before in _BEFORE_OPERAND:
                self.at = (_REGEX.match(self.text, found.start()) or found).end()
            before = before if token.startswith(("//", "/*")) else token
        raise Unclosed

    def _pass_backticks(self) -> None:
        while found := _IN_BACKTICKS.match(self.text, self.at):
            self.at = found.end() + 1
            if not self.text.startswith("${", found.end()):
                return
            self.at += 1
            self.take_braced()

    def _start_tag(self, name: str) -> None:
        start = self.at
        if re.fullmatch(r"[A-Z]\w*(\.\w+)*|\w+(\.\w+)+", name):
            self.use(start, name)
        attributes: list[Attribute] = []
        while (found := _ATTRIBUTE.match(self.text, self.at)) and not found["end"]:
            self.at = found.end()
            if found["brace"]:
                self.expression()
            elif found["is"]:
                attributes.append(self.attribute_value(found["name"]))
            else:
                attributes.append(Attribute(found["name"], "", self.at))
        if not found:
            raise Unclosed
        self.at, values = found.end(), {each.name: each.value for each in attributes}
        is_raw = self.is_raw(name, values) and found["end"] == ">"
        self.open.append((name, self.element(name, attributes)))
        if is_raw:
            start, body = self.at, self.take_until(f"</{name}")
            self.take_until(">")
            if name == "script":
                self._script(start, body, values)
            elif name == "template" and "lang" in values:
                self.leave_unread(start, self.at)
        if is_raw or found["end"] == "/>" or _VOID.fullmatch(name):
            self._close(len(self.open) - 1)

    def _script(self, offset: int, body: str, attributes: dict[str, str]) -> None:
        language = attributes.get("lang", "js")
        if language not in ("js", "jsx", "ts", "tsx", "typescript"):
            self.leave_unread(offset, offset + len(body))
        elif _SCRIPT_TYPE.fullmatch(attributes.get("type", "")):
            if language.startswith("t") and self.extension != "tsx":
                self.extension = "tsx" if language == "tsx" else "mts"
            if re.fullmatch(r"\.[\w./-]+", source := attributes.get("src", "")):
                self.write(offset, f';import "{source}";')
            self.write(offset, f";{body};")

    def _close(self, depth: int) -> None:
        while len(self.open) > depth:
            self._written.append(self.open.pop()[1])
