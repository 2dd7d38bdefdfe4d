"""A second try at valid source that a grammar refuses, with the offending bytes overwritten."""

from itertools import accumulate, pairwise

from tree_sitter import Node, Parser, Range

from lain_server.languages.syntax import errors, grammar


def reparsed(root: Node, source: bytes, mended: bytes, package: str) -> Node:
    """The tree of `mended`, unless it is worse. It is as long as `source`, so no offset moves."""
    if mended == source:
        return root
    parser = Parser(grammar(package))
    if mended.count(b"\n") != source.count(b"\n"):
        parser.included_ranges = _lines(source)
    return min(parser.parse(mended).root_node, root, key=_damage)


def _lines(source: bytes) -> list[Range]:
    """Each range sets its own row, which keeps line numbers where a line break is overwritten."""
    starts = accumulate((len(line) + 1 for line in source.split(b"\n")), initial=0)
    return [
        Range((row, 0), (row + 1, 0), start, min(end, len(source)))
        for row, (start, end) in enumerate(pairwise(starts))
    ]


def _damage(root: Node) -> int:
    return sum(each.end_byte - each.start_byte + 1 for each in errors(root))
