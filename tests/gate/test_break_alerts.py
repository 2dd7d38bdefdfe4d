import pytest

PRICE = "def total(items):\n    return sum(items)\n"
CALL = "from price import total\n\n\ndef pay():\n    return total([1])\n"


@pytest.fixture(autouse=True)
def _files(repo):
    repo.commit({"price.py": PRICE})


@pytest.fixture(params=["same checkout", "clone"])
def bob(request, window, repo, _files):
    return window("bob", repo=repo.clone("b") if request.param == "clone" else repo)


def test_a_signature_change_reaches_the_agent_whose_work_calls_it_once(window, bob):
    bob.write("pay.py", CALL)
    report = window("alice").edit("price.py", "(items)", "(items, tax)").context
    assert "bob has uncommitted work that uses total at pay.py:5" in report
    alert = bob.end_batch().context
    assert all(part in alert for part in ("alice", "total: added `tax`", "pay.py:5"))
    assert bob.end_batch().text == bob.edit("pay.py", "[1]", "[2]").text == ""


def test_writing_a_call_to_something_already_removed_is_an_alert(window, bob):
    window("alice").write("price.py", "def other():\n    pass\n")
    assert "alice removed total" in bob.write("pay.py", CALL).context


@pytest.mark.parametrize("undone_by", ["edit", "git"])
def test_an_alert_is_withdrawn_when_the_change_is_undone_first(window, bob, repo, undone_by):
    alice = window("alice")
    bob.write("pay.py", CALL)
    alice.edit("price.py", "(items)", "(items, tax)")
    alice.write("price.py", PRICE) if undone_by == "edit" else repo.git("checkout", "price.py")
    assert bob.end_batch().text == ""


def test_a_call_that_still_fits_is_no_alert(window, bob):
    bob.write("pay.py", CALL)
    window("alice").edit("price.py", "(items)", "(items, tax=0)")
    assert bob.end_batch().text == ""


def test_committed_work_is_no_alert(window, bob):
    bob.write("pay.py", CALL)
    bob.repo.commit()
    window("alice").edit("price.py", "(items)", "(items, tax)")
    assert bob.end_batch().text == ""


def test_alerts_can_be_turned_off(window):
    bob = window("bob", LAIN_BREAK_ALERTS="off")
    bob.write("pay.py", CALL)
    window("alice").edit("price.py", "(items)", "(items, tax)")
    assert bob.end_batch().text == ""


def test_scenario_20_a_worktrees_new_caller_is_only_its_own_dependent(coordinator, window, repo):
    worktree = repo.worktree("b")
    window("bob", repo=worktree).write("pay.py", CALL)
    there = coordinator.call("get_blast_radius", symbol="total", workspace=str(worktree.root))
    here = coordinator.call("get_blast_radius", symbol="total", workspace=str(repo.root))
    assert [row["filepath"] for row in there["direct"]] == ["pay.py"]
    assert here["direct"] == []
    assert [(row["name"], row["filepath"]) for row in here["other_worktrees"]] == [
        ("bob", "pay.py")
    ]


def test_a_finished_subagents_work_is_its_parents_for_alerts_and_commits(window):
    alice, bob = window("alice"), window("bob")
    child = bob.subagent("one")
    child.write("pay.py", CALL)
    child.stop()
    assert "bob has uncommitted work" in alice.edit("price.py", "(items)", "(items, tax)").context
    assert "pay.py:5" in bob.end_batch().context
    assert alice.call("check_commit", paths=["pay.py"])["conflicts"]
    assert not bob.call("check_commit", paths=["pay.py"])["conflicts"]


def test_a_new_use_of_a_break_that_did_not_concern_the_agent_before_is_an_alert(window, bob):
    bob.write("notes.py", "NOTES = []\n")
    window("alice").edit("price.py", "(items)", "(items, tax)")
    assert bob.end_batch().text == bob.edit("notes.py", "[]", "[1]").text == ""
    assert "total: added `tax`" in bob.write("pay.py", CALL).context


def test_alerts_that_do_not_fit_in_one_reply_come_with_the_next(window, repo):
    names = [f"compute_the_monthly_total_of_account_number_{n}" for n in range(12)]
    repo.commit({f"m{n}.py": f"def {name}(a):\n    pass\n" for n, name in enumerate(names)})
    alice, bob = window("alice"), window("bob")
    bob.write("pay.py", "".join(f"import m{n}\nm{n}.{name}(1)\n" for n, name in enumerate(names)))
    for n in range(12):
        alice.edit(f"m{n}.py", "(a)", "(a, b)")
    replies = list(iter(lambda: bob.end_batch().context, ""))
    assert len(replies) > 1
    assert ["".join(replies).count(f"{name}:") for name in names] == [1] * 12


def test_an_edit_inside_a_body_does_not_wait_for_the_index(window, repo, coordinator):
    alice = window("alice")
    alice.edit("price.py", "sum(items)", "sum(items) + 1")
    coordinator.settle()
    with coordinator.busy_index(repo.root):
        coordinator.answer_within(0.2)
        alice.edit("price.py", "+ 1", "+ 2")
        assert not any(it.unassessed for it in coordinator.lain.journal.revisions.table)


def test_a_break_that_misses_a_peers_work_does_not_hold_up_its_hooks(window, repo, coordinator):
    repo.commit({"price.py": f"{PRICE}\n\ndef fee():\n    return 1\n"})
    alice, bob = window("alice"), window("bob")
    alice.edit("price.py", "(items):", "(items, tax):")
    bob.edit("price.py", "return 1", "return 2")
    alice.edit("price.py", "tax):", "tax, more):")
    coordinator.settle()
    with coordinator.busy_index(repo.root):
        coordinator.answer_within(0.2)
        bob.edit("price.py", "return 2", "return 3")
        assert not coordinator.lain.alerts.start_check(coordinator.lain.agents.live()[-1])


@pytest.mark.parametrize(
    ("old", "new"),
    [("pass", "price.total([])"), ("pass", "add_up([])"), ("        2,\n", "")],
    ids=["by name", "by an alias", "an argument below the name"],
)
def test_a_misfit_written_into_a_file_that_named_the_function_is_an_alert(window, old, new):
    alice, bob = window("alice"), window("bob")
    imports = "import price\nfrom price import total as add_up\n\n\n"
    calls = "def pay():\n    price.total(\n        [],\n        2,\n    )\n\n\n"
    bob.write("pay.py", f"{imports}{calls}def later():\n    pass\n")
    alice.edit("price.py", "(items):", "(items, tax):")
    assert bob.end_batch().text == ""
    assert "total: added `tax`" in bob.edit("pay.py", old, new).context
