"""What an edit changed, whoever uses it."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lain_server.impact.edit_diff import edit_impact, touched_symbols
from tests.support.graph import graph_of
from tests.support.repo import Repo

CART = """\
import os

LIMIT = 10


class Base:
    def describe(self):
        return "base"


class Cart(Base):
    def __init__(self, owner):
        self.owner = owner

    def total(self, tax):
        if tax:
            tax = round(tax, 2)
        return sum([1, 2]) * tax

    def describe(self):
        return "cart"


def ship(order, express=False):
    label = make_label(order, 'a # b')
    return os.path.join(label, str(express))


def make_label(order, note):
    return (order,)
"""


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return graph_of(Repo.create(tmp_path_factory.mktemp("cart"), {"cart.py": CART}))


def edited(*replacements):
    text = CART
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    return text


def changes(graph, after, before=CART):
    impact = edit_impact(graph, "cart.py", before.encode(), after.encode())
    return {change.symbol: change.kind for change in impact.changes}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("* tax", "+ tax", {"Cart.total": "body"}),
        ("LIMIT = 10", "LIMIT = 11", {"LIMIT": "body"}),
        ("'a # b'", "'a # c'", {"ship": "body"}),
        ("'a # b'", "'a  # b'", {"ship": "body"}),
        ("return (order,)", "return (order)", {"make_label": "signature"}),
        ("        return sum", "            return sum", {"Cart.total": "body"}),
        ("express=False", "express=True", {"ship": "signature"}),
        ("def total(self, tax)", "def total(self, tax, rate)", {"Cart.total": "signature"}),
        ("def ship", "async def ship", {"ship": "signature"}),
        ("def ship", "@cache\ndef ship", {"ship": "body"}),
        ("LIMIT = 10\n", "", {"LIMIT": "removed"}),
        ("def ship", "def send", {"ship": "renamed"}),
        ("class Cart", "class Basket", {"Cart": "renamed"}),
        ("LIMIT = 10", "LIMIT = 10\nclass New:\n    def go(self): ...", {"New": "added"}),
        (
            "    def total",
            "    @property\n    def size(self): ...\n    def total",
            {"Cart.size": "added"},
        ),
        ('    def describe(self):\n        return "cart"\n', "", {"Cart.describe": "body"}),
    ],
)
def test_an_edit_is_put_down_to_the_innermost_definition(graph, old, new, expected):
    assert changes(graph, edited((old, new))) == expected


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "def ship(order, express=False):",
            "def ship(\n    order,  # it's paid\n    express = False,\n):",
        ),
        (
            "def ship(order, express=False):",
            'def ship(order, express=False):\n    """Ship.\n\n    Now."""',
        ),
        ("def total(self, tax):", "def total(self, tax):  # why\n        # because"),
        ("class Cart(Base):", "class Cart(Base):\n    'A cart.'\n"),
        ("'a # b'", '"a # b"'),
        ("sum([1, 2])", "sum(\n            [1,2,],\n        )"),
        ("    ", "\t"),
        ("if tax:", "if (\n            tax\n        ):"),
        ("= round(tax, 2)", "= (\n                round(tax, 2)\n            )"),
        ("\n", "\r\n"),
        ("import os", "\ufeffimport os"),
        ("import os", "import os\nimport sys"),
    ],
)
def test_comments_and_layout_change_nothing(graph, old, new):
    assert changes(graph, edited((old, new))) == {}


@given(st.lists(st.tuples(st.integers(0, 29), st.sampled_from(["", "  # x(", "\n", "\n# 'y"]))))
def test_no_sprinkling_of_comments_and_blank_lines_is_a_change(graph, additions):
    lines = CART.split("\n")
    for number, addition in additions:
        lines[number] += addition
    assert changes(graph, "\n".join(lines)) == {}


@pytest.mark.parametrize(
    "statement", ["return a == {}", "return not {}", "x = a * {}", "if a in {}: pass"]
)
def test_parentheses_that_group_are_a_change(graph, statement):
    before, after = (f"def f():\n    {statement.format(each)}\n" for each in ("(b or c)", "b or c"))
    assert changes(graph, after, before) == {"f": "body"}


def test_a_rename_names_the_new_name(graph):
    after = edited(("def total", "def amount"))
    (change,) = edit_impact(graph, "cart.py", CART.encode(), after.encode()).changes
    assert (change.symbol, change.new_name) == ("Cart.total", "Cart.amount")


def test_an_unrelated_replacement_is_not_a_rename(graph):
    after = CART[: CART.index("def make_label")] + "def audit():\n    print(os.name)\n"
    assert changes(graph, after) == {"make_label": "removed", "audit": "added"}


@pytest.mark.parametrize(
    "after",
    [
        edited(("LIMIT = 10", 'LIMIT = """')),
        edited(("class Base:", "class Base(:")),
        edited(("round(tax, 2)", "round(tax, [2")),
        edited(("def total(self, tax):", "def total(self, tax")),
        CART[: CART.index("tax, 2")],
    ],
)
def test_a_syntax_error_breaks_no_name_and_is_named(graph, after):
    impact = edit_impact(graph, "cart.py", CART.encode(), after.encode())
    assert [change for change in impact.changes if change.may_break] == []
    assert "syntax error" in impact.caveats[0]
    assert "removed" not in changes(graph, CART, before=after).values()


def test_a_signature_change_is_still_seen_beside_a_syntax_error(graph):
    after = edited(("total(self, tax)", "total(self, tax, rate)"), ("(order,)", "(order,"))
    assert changes(graph, after)["Cart.total"] == "signature"


def test_a_file_that_is_not_source_has_no_changes(graph):
    assert edit_impact(graph, "notes.txt", b"a", b"b").changes == []


def test_an_unreadable_version_is_a_caveat_and_not_a_removal(graph):
    impact = edit_impact(graph, "cart.py", CART.encode(), b"\0\1\2" * 100)
    assert impact.changes == []
    assert "not analysed" in impact.caveats[0]


def test_a_field_added_to_a_dataclass_changes_its_signature(graph):
    before = textwrap.dedent("""
        from dataclasses import dataclass
        @dataclass
        class Point:
            x: int
    """)
    assert changes(graph, before + "    y: int\n", before)["Point"] == "signature"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("* tax", "+ tax", ["Cart.total"]),
        ("if tax:", "if tax:  # why", ["Cart.total"]),
        ("    def total", "    def size(self): ...\n\n    def total", ["Cart.size"]),
        ("Cart(Base)", "Cart", ["Cart"]),
        ("def ship", "def send", ["ship", "send"]),
        ("import os", "import os, sys", []),
        ("def ship(", "def ship((", None),
    ],
)
def test_touched_symbols_are_the_innermost_ones(graph, old, new, expected):
    assert touched_symbols(graph, "cart.py", CART.encode(), edited((old, new)).encode()) == expected
