"""Who an edit breaks."""

import textwrap

import msgspec
import pytest
from msgspec.structs import replace

from lain_server.impact.edit_diff import Change, callers_of_change, edit_impact
from tests.support.graph import graph_of

SHIP = "def ship(order, express=False):\n    return [order, express]\n"
CALLS = """
    from ship import ship
    def one(): ship(1)
    def two(): ship(1, True)
    def named(): ship(1, express=True)
    def spread(rest): ship(*rest)
    def passed(): return map(ship, [])
"""


def impact_of(repo, path, after, *, applied=True):
    before = (repo / path).read_bytes()
    after = None if after is None else textwrap.dedent(after).removeprefix("\n").encode()
    if applied:
        repo.write({path: after})
    return edit_impact(graph_of(repo), path, before, after)


def verdicts(change):
    return {caller.symbol: caller.fits for caller in change.callers}


def broken(impact):
    return {(c.filepath, c.line) for change in impact.changes for c in change.broken_callers}


@pytest.mark.parametrize("applied", [True, False])
@pytest.mark.parametrize(
    ("header", "one", "two", "named", "unseen"),
    [
        ("def ship(order, express=False, note='')", True, True, True, True),
        ("def ship(order, express)", False, True, True, None),
        ("def ship(order, *, express=False)", True, False, True, None),
        ("def ship(order, fast=False)", True, True, False, None),
        ("def ship(express=False, order=0)", None, None, False, None),
    ],
)
def test_each_call_is_judged_by_the_new_signature(repo, applied, header, one, two, named, unseen):
    repo.write({"ship.py": SHIP, "calls.py": CALLS})
    (change,) = impact_of(repo, "ship.py", f"{header}:\n    pass\n", applied=applied).changes
    assert (change.old_signature, change.new_signature) == (
        "def ship(order, express=False)",
        header,
    )
    assert verdicts(change) == {
        "one": one,
        "two": two,
        "named": named,
        "spread": unseen,
        "passed": unseen,
    }


def test_a_caller_that_was_mended_since_is_no_longer_broken(repo):
    after = "def ship(order, carrier): ...\n"
    repo.write({"ship.py": after, "a.py": "from ship import ship\nship(1)\nship(1, carrier=2)\n"})
    assert broken(edit_impact(graph_of(repo), "ship.py", SHIP.encode(), after.encode())) == {
        ("a.py", 2)
    }


@pytest.mark.parametrize("applied", [True, False])
@pytest.mark.parametrize("after", ["", SHIP.replace("def ship", "def send"), None])
def test_users_of_a_lost_name_are_broken(repo, after, applied):
    repo.write(
        {
            "ship.py": SHIP,
            "call.py": "import ship as s\n\ns.ship(1)\n",
            "unused.py": "from ship import ship\n",
            "other.py": "def ship(): ...\nship()\n",
        }
    )
    impact = impact_of(repo, "ship.py", after, applied=applied)
    assert broken(impact) == {("call.py", 3), ("unused.py", 1)}


def test_callers_in_the_same_file_are_found_at_their_new_lines(repo):
    rest = "class Till:\n    def pay(self):\n        return ship(1), self.open()\n"
    repo.write({"ship.py": SHIP + rest + "    def open(self): ...\n"})
    impact = impact_of(repo, "ship.py", rest)
    assert {c.symbol: [(r.symbol, r.line) for r in c.broken_callers] for c in impact.changes} == {
        "ship": [("Till.pay", 3)],
        "Till.open": [("Till.pay", 3)],
    }


@pytest.mark.parametrize(
    "after",
    [
        "from core import ship\n",
        "from core import *\n",
        "from core import ship as send\nship = send\n",
        "from not_written_yet import ship\n",
    ],
)
def test_a_name_that_moved_but_can_still_be_imported_is_not_removed(repo, after):
    repo.write({"ship.py": SHIP, "core.py": SHIP, "calls.py": CALLS})
    impact = impact_of(repo, "ship.py", after)
    assert [change for change in impact.changes if change.may_break] == []


def test_a_name_that_moved_is_judged_by_its_new_home(repo):
    repo.write({"ship.py": SHIP, "core.py": "def ship(order): ...\n", "calls.py": CALLS})
    (change,) = impact_of(repo, "ship.py", "from core import ship\n").changes
    assert [caller.symbol for caller in change.broken_callers] == ["two", "named"]


@pytest.mark.parametrize("before", ["from .core import ship\n", "from .core import *\n"])
def test_a_dropped_re_export_breaks_only_those_who_came_through_it(repo, before):
    repo.write(
        {
            "shop/__init__.py": "import os\n" + before,
            "shop/core.py": SHIP,
            "through.py": "from shop import ship\n",
            "straight.py": "from shop.core import ship\n",
        }
    )
    impact = impact_of(repo, "shop/__init__.py", "")
    assert [(change.symbol, change.kind) for change in impact.changes] == [("ship", "removed")]
    assert broken(impact) == {("through.py", 1)}


@pytest.mark.parametrize("applied", [True, False])
@pytest.mark.parametrize(
    ("before", "after", "line"),
    [
        ("def __init__(self): ...", "def __init__(self, owner): ...", 2),
        ("pass", "def __init__(self, owner): ...", 2),
        ("def __init__(self, owner): ...", "pass", 3),
    ],
)
def test_a_constructor_counts_for_calls_of_its_class(repo, applied, before, after, line):
    calls = "from cart import Cart\nCart()\nCart(1)\nmine: Cart\n"
    repo.write({"cart.py": f"class Cart:\n    {before}\n", "a.py": calls})
    impact = impact_of(repo, "cart.py", f"class Cart:\n    {after}\n", applied=applied)
    assert broken(impact) == {("a.py", line)}


def test_a_guess_that_may_mean_another_method_is_not_called_broken(repo):
    repo.write(
        {
            "cart.py": "class Cart:\n    def reprice(self): ...\n",
            "quote.py": "class Quote:\n    def reprice(self): ...\n",
            "a.py": "import cart\ndef guess(x): x.reprice()\ndef sure(x: cart.Cart): x.reprice()\n",
        }
    )
    impact = impact_of(repo, "cart.py", "class Cart:\n    def reprice(self, rate): ...\n")
    assert verdicts(impact.changes[0]) == {"sure": False, "guess": None}


@pytest.mark.parametrize("own_copy", [SHIP, ""])
def test_a_change_sent_as_json_finds_callers_without_any_file_contents(repo, own_copy):
    repo.write({"ship.py": own_copy, "calls.py": CALLS})
    graph = graph_of(repo)
    after = b"def ship(order: int, express): ...\n" if own_copy else b""
    (change,) = edit_impact(graph, "ship.py", SHIP.encode(), after).changes
    received = msgspec.json.decode(msgspec.json.encode(replace(change, callers=[])), type=Change)
    assert callers_of_change(graph, "ship.py", received) == change.callers
    assert change.callers[0].fits is False


def test_only_tests_that_reach_the_change_are_named_nearest_first(repo):
    repo.write(
        {
            "ship.py": SHIP + "def other(): ...\n",
            "api.py": "from ship import ship\ndef checkout(): ship(1)\n",
            "tests/helpers.py": "from api import checkout\ndef buy(): checkout()\n",
            "tests/test_buy.py": "from tests.helpers import buy\ndef test_buy(): buy()\n",
            "tests/test_ship.py": "from ship import ship\ndef test_ship(): ship(1)\n",
            "tests/test_other.py": "from ship import other\ndef test_other(): other()\n",
        }
    )
    impact = impact_of(repo, "ship.py", SHIP.replace("[order", "[0") + "def other(): ...\n")
    assert impact.tests == ["tests/test_ship.py", "tests/test_buy.py"]


def test_the_graph_is_the_same_after_a_report(repo):
    repo.write({"ship.py": "", "calls.py": CALLS})
    graph = graph_of(repo)
    assert broken(edit_impact(graph, "ship.py", SHIP.encode(), b""))
    assert graph.definitions("ship") == []


def test_dropping_an_override_of_a_library_method_breaks_nobody(repo):
    head = "from orm import Model\nclass Cart(Model):\n    def total(self): ...\n"
    calls = "from cart import Cart\nCart().persist()\nCart().total()\n"
    repo.write({"cart.py": head + "    def persist(self): super().persist()\n", "a.py": calls})
    assert broken(impact_of(repo, "cart.py", head.replace("def total(self): ...", "pass"))) == {
        ("a.py", 3)
    }


def test_a_module_that_became_a_package_breaks_nobody(repo):
    repo.write({"ship.py": SHIP, "ship/__init__.py": SHIP, "calls.py": CALLS})
    assert broken(impact_of(repo, "ship.py", None)) == set()


def test_a_call_whose_arguments_a_decorator_completes_is_not_called_broken(repo):
    source = "from wiring import inject\n@inject\ndef ship(order, database): ...\n"
    repo.write({"ship.py": source, "a.py": "from ship import ship\ndef run(): ship(1)\n"})
    (change,) = impact_of(repo, "ship.py", source.replace("database", "database, log=None")).changes
    assert verdicts(change) == {"run": None}


@pytest.mark.parametrize(
    ("method", "expected"), [("area(self): 2", {}), ("area(self, unit): 1", {"Square.area": False})]
)
def test_an_override_is_affected_by_a_new_signature_but_not_by_a_new_body(repo, method, expected):
    square = "from shape import Shape\nclass Square(Shape):\n    def area(self): 4\n"
    repo.write({"shape.py": "class Shape:\n    def area(self): 1\n", "square.py": square})
    (change,) = impact_of(repo, "shape.py", f"class Shape:\n    def {method}\n").changes
    assert verdicts(change) == expected
