"""The evidence tools, through a real coordinator on one repository that no test changes."""

import pytest

from tests.support.coordinator import Coordinator, ToolError
from tests.support.repo import Repo

CROWD = 120
FILES = {
    "shop/__init__.py": "",
    "shop/tax.py": """
        RATE = 0.2

        def tax_due(amount):
            return amount * RATE

        def forgotten(): ...
    """,
    "shop/cart.py": """
        from shop.tax import tax_due

        class Cart:
            def grand_total(self, amount):
                return amount + tax_due(amount)
    """,
    "shop/web.py": """
        from shop.cart import Cart

        def checkout(cart: Cart):
            return cart.grand_total(1)

        def preview(anything):
            return anything.grand_total(2)
    """,
    "tests/test_web.py": "from shop.web import checkout\ndef test_checkout(): checkout(None)\n",
    "lonely.py": "def ping(): pong()\ndef pong(): ping()\ndef checkout(): ...\n",
    "events.py": "def on_paid(order): ...\nbus.subscribe('order.paid', on_paid)\n",
    "till.py": "def pay(): bus.publish('order.paid')\n",
    "hub.py": "def log(): ...\n",
    **{
        f"crowd/user{n}.py": "from hub import log\ndef go():\n    log()\n    log()\n"
        for n in range(CROWD)
    },
}


@pytest.fixture(scope="module")
def lain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tools")
    repo = Repo.create(folder / "repo", FILES)
    for number in range(3):
        repo.commit({"coupled.py": f"N = {number}\n", "schema.sql": f"-- {number}\n"})
    with Coordinator(folder / "home", repo.root) as running:
        running.root = repo.root
        yield running
    assert "Traceback" not in running.log, running.log


def prose(lain, tool, **arguments):
    return lain.raw(tool, arguments)["content"][0]["text"]


def sites(rows):
    return [(row["filepath"], row["symbol"], row["line"], row["confidence"]) for row in rows]


def test_a_blast_radius_has_users_their_users_and_tests(lain):
    radius = lain.call("get_blast_radius", symbol="tax_due")
    assert sites(radius["direct"]) == [("shop/cart.py", "Cart.grand_total", 5, "resolved")]
    assert sites(radius["indirect"]) == [
        ("shop/web.py", "checkout", 4, "resolved"),
        ("shop/web.py", "preview", 7, "inferred"),
        ("tests/test_web.py", "test_checkout", 2, "resolved"),
    ]
    assert (radius["tests"], radius["truncated"]) == (["tests/test_web.py"], False)
    assert "shop/cart.py:5 in Cart.grand_total" in prose(lain, "get_blast_radius", symbol="tax_due")


def test_depth_one_has_no_indirect_users_but_still_has_tests(lain):
    radius = lain.call("get_blast_radius", symbol="tax_due", depth=1)
    assert (radius["indirect"], radius["tests"]) == ([], ["tests/test_web.py"])


def test_a_file_has_a_blast_radius_by_any_spelling(lain):
    for spelling in ("shop\\tax.py", str(lain.root / "shop/tax.py")):
        radius = lain.call("get_blast_radius", symbol=spelling)
        assert [row["filepath"] for row in radius["direct"]] == ["shop/cart.py"]
        assert {row["filepath"] for row in radius["indirect"]} == {"shop/web.py"}


def test_a_cycle_ends_and_does_not_list_the_target_as_its_own_user(lain):
    radius = lain.call("get_blast_radius", symbol="ping", depth=1000)
    assert [row["symbol"] for row in radius["direct"] + radius["indirect"]] == ["pong"]


def test_weak_edges_can_be_added_or_left_out(lain):
    sure = lain.call("get_blast_radius", symbol="grand_total", include_weak_edges=False)
    assert [row["symbol"] for row in sure["direct"]] == ["checkout"]
    assert "1 inferred row" in sure["caveats"][0]
    weak = lain.call("get_blast_radius", symbol="on_paid", include_weak_edges=True)
    assert ("till.py", "pay", 1, "heuristic") in sites(weak["direct"])


def test_a_long_list_is_cut_with_its_full_count_and_keeps_as_many_files_as_it_can(lain):
    radius = lain.call("get_blast_radius", symbol="log")
    assert (radius["truncated"], radius["directCount"]) == (True, 2 * CROWD)
    assert len({row["filepath"] for row in radius["direct"]}) == len(radius["direct"]) == 100
    assert len(prose(lain, "get_blast_radius", symbol="log")) < 1200
    found = lain.call("get_dependents", filepath="hub.py", maxNodes=7)
    assert (len(found["dependents"]), found["dependentCount"], found["truncated"]) == (
        7,
        CROWD,
        True,
    )
    assert found["riskLevel"] == "critical"


def test_dependents_are_files_with_their_lines_and_distance(lain):
    found = lain.call("get_dependents", filepath="shop/tax.py", symbol="tax_due", depth=3)
    assert [(row["filepath"], row["hops"], row["isTestFile"]) for row in found["dependents"]] == [
        ("shop/cart.py", 1, False),
        ("shop/web.py", 2, False),
        ("tests/test_web.py", 3, True),
    ]
    assert found["dependents"][0]["usages"][0] == {
        "callerSymbol": "Cart.grand_total",
        "line": 5,
        "snippet": "return amount + tax_due(amount)",
    }
    assert found["riskLevel"] == "low"


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("get_blast_radius", {"symbol": "forgotten"}, "explain_dispatch"),
        ("get_blast_radius", {"symbol": "schema.sql"}, "not indexed"),
        ("get_dependents", {"filepath": "lonely.py"}, "lain smoke"),
        ("get_dependents", {"filepath": "events.py"}, "dynamically from: till.py:1"),
        ("get_files_context", {"filepaths": "coupled.py"}, "schema.sql (3 commits)"),
        ("get_coupling_radar", {"symbol": "tax_due"}, "get_blast_radius"),
        ("find_anchors", {"path": "lonely.py"}, "get_blast_radius"),
        ("find_similar", {"code": "zebra"}, "goes by words"),
        ("find_symbol", {"name": "tax_dew"}, "shop/tax.py::tax_due"),
        ("explain_symbol", {"symbol": "forgotten"}, "explain_dispatch"),
        ("trace_dependency", {"symbol": "forgotten"}, "Libraries"),
        ("get_call_chain", {"from": "tax_due", "to": "preview"}, "other way round"),
        ("get_call_chain", {"from": "pay", "to": "on_paid"}, "explain_dispatch"),
    ],
)
def test_an_empty_answer_says_why_or_what_to_do(lain, tool, arguments, advice):
    result = lain.raw(tool, arguments)
    assert not result["isError"]
    assert advice in result["content"][0]["text"]


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("get_blast_radius", {"symbol": "checkout"}, "lonely.py::checkout, shop/web.py::checkout"),
        ("get_blast_radius", {"symbol": "log", "depth": 0}, "depth"),
        ("get_dependents", {"filepath": "shop/taxes.py"}, "Near paths: shop/tax.py"),
        ("get_files_context", {"filepaths": []}, "filepaths"),
        ("get_files_context", {"filepaths": [f"{n}.py" for n in range(51)]}, "up to 50"),
        ("get_files_context", {"filepaths": "nowhere.py"}, "no file nowhere.py"),
        ("get_coupling_radar", {}, "`symbol` or `paths`"),
        ("find_anchors", {"path": "../elsewhere"}, "outside the checkout"),
        ("find_similar", {"code": " "}, "`code` is empty"),
        ("find_similar", {"code": "cart", "language": "cobol"}, "language must be one of"),
        ("get_call_chain", {"from": "ping"}, "`to`"),
    ],
)
def test_a_bad_argument_gets_a_sentence_that_names_it(lain, tool, arguments, message):
    with pytest.raises(ToolError, match=message):
        lain.call(tool, **arguments)


def test_a_files_context_has_its_place_in_the_graph_and_its_holders(lain):
    lain.register("holder")("claim_files", files=["shop/cart.py"])
    files = lain.register("reader")("get_files_context", filepaths=["shop/cart.py", "typo.py"])[
        "files"
    ]
    cart = files["shop/cart.py"]
    assert [each["symbol"] for each in cart["symbols"]] == ["Cart", "Cart.grand_total"]
    assert (cart["imports"], cart["dependents"]) == (["shop/tax.py"], ["shop/web.py"])
    assert (cart["testAssociations"], cart["status"]) == (["tests/test_web.py"], "analyzed")
    assert [holder["name"] for holder in cart["holders"]] == ["holder"]
    assert "no file typo.py" in files["typo.py"]["error"]


@pytest.mark.parametrize(
    ("path", "tools", "status"),
    [
        ("shop/tax.py", ["get_blast_radius"], "analyzed"),
        ("lonely.py", ["get_blast_radius"], "insufficient_evidence"),
        ("lonely.py", ["get_blast_radius", "get_coupling_radar"], "insufficient_evidence"),
        ("lonely.py", ["get_blast_radius", "get_coupling_radar", "find_anchors"], "needs_smoke"),
        ("lonely.py", ["get_dependents"], "needs_smoke"),
        ("coupled.py", ["get_files_context"], "needs_broad_smoke"),
        ("events.py", ["get_dependents"], "needs_broad_smoke"),
    ],
)
def test_each_tool_earns_the_evidence_that_it_showed(lain, path, tools, status):
    agent = lain.register("-".join([path, *tools]))
    for tool in tools:
        argument = {
            "get_dependents": "filepath",
            "get_files_context": "filepaths",
            "find_anchors": "path",
        }
        agent(tool, **{argument.get(tool, "symbol"): path})
    assert agent("get_file_status", path=path)["status"] == status


def test_the_coupling_radar_takes_a_symbol_or_paths(lain):
    partner = {"filepath": "schema.sql", "count": 3, "confidence": 1.0}
    assert lain.call("get_coupling_radar", symbol="N")["partners"] == [partner]
    assert lain.call("get_coupling_radar", paths=["coupled.py"])["partners"] == [partner]
    assert lain.call("get_blast_radius", symbol="N", include_coupling=True)["partners"] == [partner]


def test_an_anchor_counts_each_user_once(lain):
    hub = {"filepath": "hub.py", "symbol": "log", "fan_in": CROWD}
    assert lain.call("find_anchors", limit=1)["anchors"] == [hub]
    assert lain.call("find_anchors", path="crowd")["anchors"] == []


def test_similar_code_comes_with_its_text_and_counts_as_evidence(lain):
    agent = lain.register("searcher")
    (best,) = agent("find_similar", code="def taxDue(amount): return amount * rate", limit=1)[
        "results"
    ]
    assert best["content"] == "def tax_due(amount):\n    return amount * RATE"
    assert best["metadata"] == {
        "file": "shop/tax.py",
        "startLine": 3,
        "endLine": 4,
        "symbolName": "tax_due",
    }
    assert agent("get_file_status", path="shop/tax.py")["status"] == "analyzed"
    assert agent("get_file_status", path="new.py")["satisfied"]


def test_find_symbol_lists_every_definition_of_a_name(lain):
    definitions = lain.call("find_symbol", name="checkout")["definitions"]
    assert [(row["filepath"], row["line"]) for row in definitions] == [
        ("lonely.py", 3),
        ("shop/web.py", 3),
    ]


def test_a_symbol_is_explained_with_its_source_users_and_uses(lain):
    explained = lain.call("explain_symbol", symbol="tax_due")
    assert explained["source"].endswith("return amount * RATE")
    assert [row["symbol"] for row in explained["callers"]] == ["Cart.grand_total"]
    assert [row["symbol"] for row in explained["uses"]] == ["RATE"]


def test_dependencies_are_traced_outwards(lain):
    used = lain.call("trace_dependency", symbol="Cart.grand_total")["dependencies"]
    assert [(row["symbol"], row["hops"]) for row in used] == [("tax_due", 1), ("RATE", 2)]


def test_a_call_chain_gives_the_line_of_each_call(lain):
    chain = lain.call("get_call_chain", **{"from": "test_checkout", "to": "tax_due"})["chain"]
    assert [(row["symbol"], row["line"]) for row in chain] == [
        ("test_checkout", 2),
        ("checkout", 4),
        ("Cart.grand_total", 5),
        ("tax_due", 3),
    ]
