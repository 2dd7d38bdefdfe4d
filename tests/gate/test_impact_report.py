import pytest

from lain_server.impact import reaching_tests
from lain_server.impact.suite.reachability import Reached

PRICE = """
def total(items):
    return sum(items)


def _rounded(amount):
    return round(amount, 2)
"""
CART = """
from price import total


def checkout(items):
    return total(items)
"""
TEST = """
from cart import checkout


def test_checkout():
    assert checkout([1]) == 1
"""


@pytest.fixture(autouse=True)
def _shop(repo, monkeypatch):
    monkeypatch.setenv("LAIN_REPORT", "full")
    repo.commit({"price.py": PRICE, "cart.py": CART, "tests/test_cart.py": TEST, "notes.md": "a\n"})


def test_advise_names_the_call_to_the_user_and_gives_the_model_the_analysis_once(window):
    alice = window()
    first = alice.begin_edit("price.py")
    assert not first.denial
    assert "get_blast_radius" in first.notice
    assert "cart.py:5" in first.context
    alice.after()
    again = alice.begin_edit("price.py")
    assert (again.text, again.notice) == ("", "")


def test_a_signature_change_names_the_call_that_no_longer_fits_and_its_tests(window):
    alice = window()
    alice.edit("price.py", "round(amount, 2)", "round(amount, 3)")
    report = alice.edit("price.py", "total(items)", "total(items, tax)").context
    assert "total: added `tax`" in report
    assert "No longer fits: cart.py:5" in report
    assert "tests/test_cart.py" in report


@pytest.mark.parametrize("found", [[], ["tests/test_cart.py"]])
@pytest.mark.parametrize("complete", [True, False])
def test_a_list_of_tests_that_was_cut_says_so(window, monkeypatch, found, complete):
    reached = Reached(found, complete, set())
    monkeypatch.setattr(reaching_tests, "reaching_tests", lambda *_, **__: reached)
    said = window().edit("price.py", "total(items)", "total(items, tax)").context
    for what in ("reach it", "reach this"):
        assert any(what in it and "cut short" in it for it in said.split("\n")) != complete


def test_a_compatible_signature_change_says_that_the_call_still_fits(window):
    report = window().edit("price.py", "total(items)", "total(items, tax=0)").context
    assert "Still fits: cart.py:5" in report
    assert "No longer" not in report


def test_a_rename_lists_who_still_uses_the_old_name(window):
    report = window().edit("price.py", "def total(", "def grand_total(").context
    assert "renamed total to grand_total" in report
    assert "Still used at cart.py" in report


def test_the_callers_of_a_changed_body_are_told_once(window):
    alice = window()
    assert "changed total, used at cart.py:5" in alice.edit("price.py", "sum(", "0 + sum(").context
    assert alice.edit("price.py", "0 + ", "1 + ").text == ""


def test_an_edit_that_reaches_nobody_gets_no_report(window):
    alice = window()
    alice.begin_edit("price.py")
    assert alice.edit("price.py", "round(amount, 2)", "round(amount, 3)").text == ""
    assert alice.edit("price.py", "def total", "# Sums.\ndef total").text == ""
    said = alice.edit("notes.md", "a", "b")
    assert (said.text, said.notice) == ("", "")


def test_with_the_gate_off_nothing_is_said(window):
    said = window(LIEN_GATE="off").edit("price.py", "total(items)", "total(items, tax)")
    assert (said.text, said.notice) == ("", "")


def test_a_report_on_many_changes_stays_short(window, repo):
    names = [f"function_number_{number}" for number in range(80)]
    calls = "".join(f"wide.{name}()\n" for name in names)
    repo.commit(
        {"wide.py": "".join(f"def {n}(): ...\n" for n in names), "use.py": f"import wide\n{calls}"}
    )
    alice = window()
    alice.begin_edit("wide.py")
    report = alice.write("wide.py", "".join(f"def {name}(x): ...\n" for name in names)).context
    assert "use.py:2" in report
    assert len(report) <= 1200


@pytest.mark.parametrize("given", [{"old_string": "(items)", "new_string": "(items, tax)"}, {}])
def test_an_edit_that_no_hook_saw_coming_is_still_reported(window, repo, given):
    repo.write({"price.py": PRICE.replace("(items)", "(items, tax)", 1)})
    given = {"file_path": str(repo / "price.py"), **given}
    assert "cart.py:5" in window().hook("PostToolUse", tool_name="Edit", tool_input=given).context


def test_long_paths_shorten_the_list_of_callers_and_never_empty_the_report(window, repo):
    folder = "services/billing/src/main/python/com/example/platform/billing/invoices/rendering"
    call = "from price import total\n\n\ndef test_it(given):\n    total([1])\n    total(*given)\n"
    repo.commit({f"{folder}/test_renderer_for_customer_{n}.py": call for n in range(9)})
    for name in ("bob", "carol", "dave"):
        window(name).write(f"{folder}/{name}_renderer_for_customers.py", call)
    alice = window(LAIN_GATE="block")
    alice.call("get_blast_radius", symbol="total")
    report = alice.edit("price.py", "total(items)", "total(items, tax)").context
    assert len(report) <= 1200
    assert all(part in report for part in ("added `tax`", ".py:5", "bob has uncommitted"))


def test_a_caller_written_while_the_edit_is_under_way_is_in_its_report(coordinator, window, repo):
    alice = window()
    alice.begin_edit("price.py", "total(items)", "total(items, tax)")
    coordinator.call("get_blast_radius", symbol="total")  # It queues behind the forecast.
    repo.write({"late.py": "from price import total\n\ntotal([])\n"})
    repo.write({"price.py": PRICE.replace("total(items)", "total(items, tax)")})
    assert "late.py:3" in alice.after().context


def test_the_report_is_of_what_was_written_and_not_of_what_was_announced(window, repo):
    alice = window()
    alice.begin_edit("price.py", "total(items)", "total(items, tax)")
    repo.write({"price.py": PRICE.replace("total(items)", "total(items, fee)")})
    report = alice.after().context
    assert "fee" in report and "tax" not in report


def test_the_analysis_has_a_caller_that_was_written_after_the_file_was_read(window, repo):
    alice = window()
    alice.call("get_blast_radius", symbol="cart.py")
    alice.read("price.py")
    alice.end_batch()
    repo.write({"late.py": "from price import total\n\ntotal([])\n"})
    assert "late.py:3" in alice.begin_edit("price.py").context


def test_a_caller_added_to_a_known_file_during_the_edit_is_in_its_report(coordinator, window, repo):
    alice = window()
    alice.begin_edit("price.py", "total(items)", "total(items, tax)")
    coordinator.settle()
    repo.write({"cart.py": CART + "\n\ntotal([])\n"})
    repo.write({"price.py": PRICE.replace("total(items)", "total(items, tax)")})
    assert "cart.py:5, cart.py:8" in alice.after().context
