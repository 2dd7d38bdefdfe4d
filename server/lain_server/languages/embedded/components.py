"""What Vue, Svelte, Astro and MDX files say, as JavaScript or TypeScript."""

import re

from lain_server.languages.embedded.code import Code
from lain_server.languages.embedded.markup import Attribute, Markup, Unclosed

_LOOP = re.compile(r"\s*\(?(.*?)\)?\s+(?:in|of)\s(.*)", re.DOTALL)
_BLOCK = re.compile(r"\s*([#:@]|/(?![/*]))(else if|\w+)")
_EACH = re.compile(r"(.*)\sas\s([^(]*)(.*)", re.DOTALL)
_AWAIT = re.compile(r"(.*?)(?:\s(?:then|catch)\b(?!\s*\()(.*))?", re.DOTALL)
_DIRECTIVE = re.compile(r"(?:use|transition|in|out|animate):([\w.]+).*|(?:bind|class):(\w+)")
_FRONT_MATTER = re.compile(r"\s*(?:<!--.*?-->\s*)?---(.*?)^---", re.DOTALL | re.MULTILINE)
_FENCED = re.compile(r"^ *(`{3,}|~{3,})[\s\S]*?(?:^ *\1|\Z)|`[^`\n]+`", re.MULTILINE)
_IMPORT = re.compile(r"""^import\s([\w\s{},*$]*)["'][^"'\n]+["']""", re.MULTILINE)


class Vue(Markup):
    opening = "{{"

    def expression(self) -> None:
        self.use(self.at, self.take_until("}}"))

    def is_raw(self, name: str, attributes: dict[str, str]) -> bool:
        if not self.open:
            return name != "template" or attributes.get("lang", "html") != "html"
        return "v-pre" in attributes or super().is_raw(name, attributes)

    def element(self, name: str, attributes: list[Attribute]) -> str:
        if re.fullmatch(r"[a-z]\w*(-\w+)+", name):
            self.use(attributes[0].offset if attributes else self.at, _camel(f"-{name}"))
        return "".join(self._directive(*each) for each in attributes)

    def _directive(self, name: str, value: str, offset: int) -> str:
        if name == "v-for" and (loop := _LOOP.fullmatch(value)):
            self.write(offset, f";({loop[2]}).forEach(({loop[1]}) => {{")
            return "});"
        if name.startswith(("#", "v-slot")) or name == "slot-scope":
            self.write(offset, f";(({value}) => {{")
            return "});"
        if name.startswith(("@", "v-on:")) and not value.lstrip().startswith("function"):
            self.write(offset, f";{value};")
        elif name.startswith(("@", ":", "v-")):
            same_name = re.fullmatch(r":([a-z][\w-]*)", name)
            self.use(offset, value or (_camel(same_name[1]) if same_name else ""))
        return ""


class _Braced(Markup):
    def attribute_value(self, name: str) -> Attribute:
        if not self.text.startswith("{", self.at):
            return super().attribute_value(name)
        self.at += 1
        self.expression()
        return Attribute(name, "{}", self.at)


class Svelte(_Braced):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._blocks: list[str] = []
        """The code that ends each open block."""

    def expression(self) -> None:
        block = _BLOCK.match(self.text, self.at)
        start = self.at = block.end() if block else self.at
        code = self.take_braced()
        mark, word = block.groups() if block else ("", "")
        if mark in ("/", ":") and self._blocks:
            self.write(start, self._blocks.pop())
        if mark in ("#", ":"):
            opening, closing = _scope(word, code)
            self.write(start, opening)
            self._blocks.append(closing)
        elif word == "const":
            self.write(start, f";const {code};")
        else:
            self.use(start, code)

    def attribute_value(self, name: str) -> Attribute:
        """Quoted text may hold expressions, and those may hold the same quote."""
        start, quote = self.at + 1, self.text[self.at : self.at + 1]
        if quote not in ('"', "'") or name == "generics":
            return super().attribute_value(name)
        self.at, stop = start, re.compile(f"[{{{quote}]")
        while found := stop.search(self.text, self.at):
            self.at = found.end()
            if found[0] == quote:
                return Attribute(name, self.text[start : found.start()], start)
            self.expression()
        raise Unclosed

    def element(self, name: str, attributes: list[Attribute]) -> str:
        for each in attributes:
            if named := _DIRECTIVE.fullmatch(each.name):
                self.use(each.offset, named[1] or ("" if each.value else named[2]))
        return ""


class Astro(_Braced):
    extension = "mts"

    def __init__(self, text: str) -> None:
        super().__init__(text)
        if found := _FRONT_MATTER.match(text):
            self.write(found.start(1), found[1])
            self.at = found.end()
        elif text.lstrip().startswith("---"):
            self.leave_unread(0, len(text))

    def expression(self) -> None:
        """Markup inside an expression becomes a function that holds its code."""
        start = self.at
        self.write(start, ";[")
        for tag in self.operands_to_brace():
            self.write(start, self.text[start:tag] + "(() => {")
            self.at = tag
            self.content(one_element=True)
            self.write(start := self.at, "})")
        self.write(start, self.text[start : self.at - 1] + "];")

    def is_raw(self, name: str, attributes: dict[str, str]) -> bool:
        return "is:raw" in attributes or super().is_raw(name, attributes)


def mdx_code(text: str) -> Code:
    """The imports, and each imported name wherever a tag or an expression has it."""
    text = _FENCED.sub(lambda found: "\n" * found[0].count("\n"), text)
    names = set(re.findall(r"[\w$]+", " ".join(_IMPORT.findall(text)))) - {"as", "from", "type"}
    written = Markup(text)
    for found in re.finditer(rf"{_IMPORT.pattern}|(?<=[<{{(])[\w$]+", text, re.MULTILINE):
        if found[1] is not None or found[0] in names:
            written.write(found.start(), f";{found[0]};")
    written.at = len(text)
    return written.code()


def _scope(word: str, code: str) -> tuple[str, str]:
    """The code that opens and that ends a Svelte block."""
    if word == "each" and (each := _EACH.fullmatch(code)):
        return f";({each[1]}).forEach(({each[2]}) => {{[{each[3]}];", "});"
    if word == "await" and (awaited := _AWAIT.fullmatch(code)):
        return f";({awaited[1]}).then(({awaited[2] or ''}) => {{", "});"
    if word in ("then", "catch"):
        return f";(({code}) => {{", "});"
    return (f";function {code} {{", "};") if word == "snippet" else (f";[{code}];{{", "};")


def _camel(name: str) -> str:
    return re.sub(r"-(\w)", lambda found: found[1].upper(), name)
