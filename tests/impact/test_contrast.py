"""How a changed signature is put into words."""

import msgspec
import pytest

from lain_server.impact.edit_diff import Change, callers_of_change, edit_impact
from lain_server.languages.facts import Parameter
from lain_server.notices.wording import what_changed
from tests.support.graph import graph_of

LONG = ", ".join(f"option_{n}: dict[str, int] | None = None" for n in range(14))
RECORD = "from dataclasses import dataclass\n@dataclass\nclass Row:\n    id: int\n"
ABSTRACT = "class Job:\n    def run(self): ...\n"


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (f"def f({LONG}): ...", f"def f({LONG}, last=0): ...", "of f: added `last=0`"),
        ("def f(a, b, c): ...", "def f(a, c): ...", "of f: removed `b`"),
        ("def f(a: int, b): ...", "def f(a: str, b): ...", "of f: `a: int` is now `a: str`"),
        ("def f(a, b): ...", "def f(b, a): ...", "of f: its parameters are in another order"),
        ("def f() -> int: ...", "def f() -> str: ...", "of f: `-> int` is now `-> str`"),
        ("def f(a): ...", "async def f(a): ...", "of f: `def f` is now `async def f`"),
        ("def f(): return 1, 2", "def f(): return 1", "of f: it now returns one value"),
        (RECORD, RECORD + "    age: int\n", "of Row: added `age: int`"),
        (ABSTRACT, ABSTRACT.replace("def", "@property\n    def"), "it is now a property"),
        (
            ABSTRACT,
            ABSTRACT + "    @abstractmethod\n    def stop(self): ...\n",
            "added Job.stop, which is required",
        ),
    ],
)
def test_only_the_part_that_changed_is_shown(repo, before, after, words):
    graph = graph_of(repo, {"a.py": after})
    change = edit_impact(graph, "a.py", before.encode(), after.encode()).changes[0]
    assert what_changed(change).endswith(words)


def test_a_type_checker_is_asked_for_only_where_a_type_may_upset_a_use(repo):
    graph, before = graph_of(repo, {"a.py": ""}), b"def f(a: int): ..."

    def needs(header):
        (change,) = edit_impact(graph, "a.py", before, b"def f(%b): ..." % header).changes
        return change.needs_type_checker

    assert [needs(each) for each in (b"a: str", b"a: int | None", b"a: int, b")] == [
        True,
        False,
        False,
    ]


def test_a_change_that_the_last_release_stored_is_still_judged(repo):
    graph = graph_of(repo, {"a.py": "def f(a): ...\nf(1)\nf(1, 2)\n"})
    stored = {"symbol": "f", "kind": "signature", "old_parameters": [[Parameter("a")]]}
    stored["new_parameters"] = [[Parameter("a"), Parameter("b")]]
    change = msgspec.json.decode(msgspec.json.encode(stored), type=Change)
    callers = callers_of_change(graph, "a.py", change)
    assert [(each.line, each.fits) for each in callers] == [(2, False), (3, True)]
