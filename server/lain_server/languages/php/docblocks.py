"""Reads the types that docblocks declare."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from lain_server.languages.doctypes import read_type
from lain_server.languages.expressions import Expr
from lain_server.languages.php.reader import Reader
from lain_server.languages.syntax import text

_TAG = re.compile(r"@(?:phpstan-|psalm-)?(?:template-(?=[ei]))?([a-z]+)[-a-z]*[ \t]+(.*)")
_VARIABLE = re.compile(r"\$(?!this\b)\w+")


class Tag(NamedTuple):
    name: str
    text: str
    comment: Node

    @property
    def variable(self) -> str:
        return next(iter(_VARIABLE.findall(self.text)), "")


def tags_in(comment: Node | None) -> list[Tag]:
    if comment is None or comment.type != "comment":
        return []
    return [Tag(name, rest, comment) for name, rest in _TAG.findall(text(comment))]


def tags_above(node: Node) -> list[Tag]:
    return tags_in(node.prev_named_sibling)


def type_in(reader: Reader, tag: Tag, written: str = "") -> Expr:
    written = written or tag.text
    if _VARIABLE.match(written):  # `@var $cart Cart`
        written = written.partition(" ")[2] if tag.name == "var" else ""
    return read_type(written, lambda name, arguments: reader.typed(name, arguments, tag.comment))


def declared(reader: Reader, tags: list[Tag], name: str, variable: str = "") -> Expr:
    """The type in the last tag of this name, which is the most precise if there are several."""
    matching = [tag for tag in tags if tag.name == name and variable in ("", tag.variable)]
    return type_in(reader, matching[-1]) if matching else None


def templates(reader: Reader, tags: list[Tag]) -> Iterator[tuple[str, Expr]]:
    for tag in tags:
        if tag.name == "template" and (words := tag.text.split()):
            reader.templates.add(words[0])
            has_bound = len(words) > 2 and words[1] in ("of", "as")
            yield words[0], type_in(reader, tag, words[2]) if has_bound else None
