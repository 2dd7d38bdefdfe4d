"""What loads a file. A walk goes through most of a program's files, so it decodes few of them."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from lain_server.impact.suite.files import is_collected, sets_up_tests, tests_under
from lain_server.index.graph import Graph
from lain_server.languages.facts import FILE
from lain_server.languages.symbols import Address

GUESS = 3
"""How many sure steps one guessed step counts for, in the order of tests."""


class Loaders(NamedTuple):
    lengths: dict[Address, int]
    """The code that loads the file, each with the length of that step."""
    may_be_dispatched: bool
    """Nothing imports it, so a search for its name is worth the cost."""


def top_of(path: str) -> Address:
    return path, "", 0


def loaders_of(graph: Graph, path: str) -> Loaders:
    file, importers = graph.file(path), graph.importers(path)
    if file is None:
        return Loaders({}, may_be_dispatched=False)
    name, lengths = posixpath.basename(path), dict[Address, int]()
    if name == "__init__.py":  # it runs before any module of its package
        lengths |= dict.fromkeys(_modules_beside(graph, path), GUESS)
    elif file.language.family not in ("python", "typescript"):  # no import need name it
        lengths |= {each.address: 1 for each in file.symbols if each.owner is file.top}
    for other, carrier, is_inert in importers:
        if not is_inert:
            importer = graph.file(other) if carrier != FILE else None
            lengths[importer.scopes[carrier].address if importer else top_of(other)] = 1
    if (name == "conftest.py" or not importers) and sets_up_tests(path):
        lengths |= {top_of(each.path): 1 for each in tests_under(graph, path)}
    return Loaders(lengths, not (importers or sets_up_tests(path) or is_collected(file)))


def _modules_beside(graph: Graph, path: str) -> Iterator[Address]:
    for other in graph.project.files_under(posixpath.dirname(path)):
        if other != path and (file := graph.file(other)) and file.language.family == "python":
            yield top_of(other)
