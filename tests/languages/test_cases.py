"""Language tests as data: each case in cases/<language>/*.txt is a few files and their edges.

    === a sentence that names the case
    --- clock.py
    def tick(): ...
    --- app.py
    from clock import tick
    tick()
    ??? clock.py::tick <- app.py

After `<-` stand all the other files that use the definition, or the whole file when there is no
`::`. Each is `path`, `path:line` or `path(inferred)`; the strongest confidence must be the one
given, `resolved` by default. Other checks:

    ??? clock.py defines tick, Clock, Clock.stop     all of its definitions
    ??? clock.py::tick caveat syntax error           a caveat has these words
    ??? tests/test_clock.py is a test                or: is not a test
"""

import re

import pytest

from lain_server.index.edges import STRENGTH
from lain_server.languages.registry import is_test_file
from tests.support.cases import read_cases
from tests.support.graph import graph_of
from tests.support.repo import Repo

EXPECTED_USER = re.compile(r"(?P<path>.+?)(?::(?P<line>\d+))?(?: ?\((?P<confidence>\w+)\))?")


def listed(text):
    return [each.strip() for each in text.split(",") if each.strip()]


def check_users(graph, path, symbols, expected):
    uses = [use for each in symbols for use in graph.users(each)]
    uses = [use for use in (uses if symbols else graph.file_users(path)) if use.path != path]
    found = {use.path: use.confidence for use in sorted(uses, key=lambda u: STRENGTH[u.confidence])}
    wanted = [EXPECTED_USER.fullmatch(each) for each in listed(expected)]
    assert found == {each["path"]: each["confidence"] or "resolved" for each in wanted}
    for each in wanted:
        if each["line"]:
            assert int(each["line"]) in [use.line for use in uses if use.path == each["path"]]


def check(graph, line):
    target, verb, rest = re.fullmatch(r"(\S+) (<-|defines|caveat|is) ?(.*)", line).groups()
    path, _, name = target.partition("::")
    if verb == "is":
        assert is_test_file(path) == {"a test": True, "not a test": False}[rest]
        return
    file = graph.file(path)
    assert file, f"{path} is not indexed"
    assert verb == "caveat" or not file.packed.skipped, file.packed.skipped
    symbols = [each for each in file.symbols if each.qualified == name]
    assert symbols or not name, f"{path} defines only {file.symbols}"
    if verb == "<-":
        check_users(graph, path, symbols, rest)
    elif verb == "defines":
        assert {each.qualified for each in file.symbols} == set(listed(rest))
    else:
        assert rest in " ".join(graph.caveats(path, *symbols[:1]))


@pytest.mark.parametrize(("files", "checks"), list(read_cases()))
def test_case(tmp_path, files, checks):
    assert checks, "a case must check something"
    repo = Repo(tmp_path)
    repo.git("init", "-q")
    graph = graph_of(repo, files)
    for line in checks:
        try:
            check(graph, line)
        except AssertionError as error:
            error.add_note(f"??? {line}")
            raise
