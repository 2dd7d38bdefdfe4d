"""What agents hear. Alice and bob have a worktree each, on the branches a and b."""

import pytest

PRICES = "def quote(item):\n    return item * 2\n\n\nRATE = 1\n"
CART = "from prices import quote\n\n\ndef total(item):\n    return quote(item)\n\n\n\nLIMIT = 5\n"
TILL = "from prices import quote\n\n\ndef ring(item):\n    return quote(item)\n"
MIGRATION = "class Migration:\n    dependencies = [('shop', '0001_initial')]\n"
COMMIT = "git add -A && git commit -qm work"


@pytest.fixture(autouse=True)
def _files(repo):
    repo.commit({"prices.py": PRICES, "cart.py": CART, "CHANGES.md": "# Changes\n\n- old\n"})


@pytest.fixture
def alice(window, repo):
    return window("alice", repo=repo.worktree("a"))


@pytest.fixture
def bob(window, repo):
    return window("bob", repo=repo.worktree("b"))


def rename(alice):
    said = alice.edit("prices.py", "def quote", "def price")
    return said + alice.write("cart.py", CART.replace("quote", "price"))


def found(agent, **arguments):
    rows = agent.call("get_forecast", **arguments)["conflicts"]
    return [(row["kind"], *row["branches"], row["path"], row["line"]) for row in rows]


def test_scenario_63_a_rename_meets_a_committed_call(alice, bob):
    alice.hook("UserPromptSubmit", prompt="Rename quote to price")
    bob.write("till.py", TILL)
    bob.bash(COMMIT)
    to_alice, to_bob = rename(alice).context, bob.end_batch().context
    assert "Still used at till.py:5, in the work of bob (branch b)" in to_alice
    assert to_bob.startswith('lain: break alert. alice (branch a, task "Rename quote to price")')
    assert "renamed quote to price in prices.py. Still used at till.py:5," in to_bob
    assert "cart.py" not in to_bob
    assert alice.end_batch().text == bob.edit("till.py", "(item):", "(item, n):").text == ""
    assert found(bob) == [("break", "a", "b", "till.py", 5)]
    assert bob.call("get_forecast")["order"] == ["a", "b"]


def test_scenario_63_with_the_new_call_in_a_file_whose_import_was_renamed(alice, bob):
    bob.edit("cart.py", "LIMIT = 5", "LIMIT = quote(5)")
    rename(alice)
    assert "cart.py:9" in bob.end_batch().context
    assert found(bob) == [("break", "a", "b", "cart.py", 9)]


def test_scenario_64_a_rename_and_an_unrelated_line_of_a_caller(alice, bob):
    said = bob.edit("cart.py", "LIMIT = 5", "LIMIT = 6")
    alice.edit("prices.py", "def quote", "def price")
    said += bob.end_batch()  # For now her own branch is broken, which is not his concern.
    assert found(bob) == []
    said += alice.write("cart.py", CART.replace("quote", "price"))
    assert (said + bob.end_batch() + bob.stop() + alice.stop()).text == ""
    assert found(bob) == []


def test_scenario_65_the_same_line_as_a_finished_turns_commit(alice, bob):
    alice.edit("prices.py", "* 2", "* 3")
    alice.bash(COMMIT)
    alice.stop()
    told = bob.edit("prices.py", "* 2", "* 4").context
    assert "conflict with alice (branch a) at prices.py:2" in told
    assert f"{alice.repo / 'prices.py'}:2" in told
    assert found(bob) == [("text", "a", "b", "prices.py", 2)]
    assert bob.edit("prices.py", "* 4", "* 2").text == ""
    assert alice.end_batch().text == bob.stop().text == ""
    assert found(bob) == []
    assert "prices.py:2" in bob.edit("prices.py", "* 2", "* 5").context


def test_scenario_66_a_read_tells_of_a_changed_signature(alice, bob):
    bob.read("cart.py")
    alice.edit("prices.py", "(item)", "(item, tax)")
    told = bob.read("prices.py").context
    assert "in prices.py, alice (branch a) changed the signature of quote: added `tax`" in told
    assert bob.read("prices.py").text == bob.read("cart.py").text == ""
    alice.edit("prices.py", "RATE = 1\n", "")
    told = bob.bash("cat prices.py").context
    assert "removed RATE" in told and "tax" not in told


def test_a_changed_body_is_no_news_on_a_read(alice, bob):
    alice.edit("prices.py", "* 2", "* 3")
    assert bob.read("prices.py").text == ""


def test_scenario_67_two_migrations_with_one_number(alice, bob):
    alice.write("shop/migrations/0002_price.py", MIGRATION)
    told = bob.write("shop/migrations/0002_tax.py", MIGRATION).context
    assert "0002_price.py and 0002_tax.py both take the number 0002" in told
    assert "alice" in told and "bob" in alice.end_batch().context
    assert [row[0] for row in found(bob)] == ["sequence"]


@pytest.mark.parametrize("how", ["--ff-only", "--squash"])
def test_scenario_68_the_change_has_landed_and_its_author_gone(alice, bob, repo, how):
    bob.repo.commit({"till.py": TILL})
    rename(alice)
    alice.bash(COMMIT)
    alice.hook("SessionEnd", reason="other")
    repo.git("merge", how, "a")
    repo.commit(message="landed")
    repo.commit({"cart.py": CART.replace("quote", "price").replace("price(item)", "price(2)")})
    told = bob.end_batch().context
    assert "branch main renamed quote to price" in told and "till.py:5" in told
    assert "rebase onto main" in told and "alice" not in told
    assert found(bob) == [("break", "b", "main", "till.py", 5)]


def test_a_finding_that_is_undone_behind_the_hooks_is_never_told(alice, bob):
    bob.write("till.py", TILL)
    rename(alice)
    alice.repo.git("checkout", ".")
    assert bob.end_batch().text == ""


def test_the_finish_check_lists_what_stands_once(alice, bob):
    bob.write("till.py", TILL)
    bob.edit("prices.py", "RATE = 1", "RATE = 2")
    rename(alice)
    alice.edit("prices.py", "RATE = 1", "RATE = 3")
    bob.end_batch()
    bob.edit("prices.py", "RATE = 2", "RATE = 1")
    told = bob.stop().text
    assert "before you finish" in told and "till.py:5" in told and "prices.py:5" not in told
    assert bob.stop(again=True).text == bob.stop().text == ""


def test_keeping_both_sides_is_one_short_line_and_holds_nobody_up(alice, bob):
    alice.edit("CHANGES.md", "- old", "- prices\n- old")
    told = bob.edit("CHANGES.md", "- old", "- till\n- old").context
    assert told == "lain: alice (branch a) also adds to CHANGES.md: on merging, keep both sides."
    assert alice.stop().text == bob.stop().text == ""


def test_only_the_author_among_a_checkouts_agents_is_told(window, bob):
    carol, dave = window("carol"), window("dave")
    dave.edit("cart.py", "LIMIT = 5", "LIMIT = 6")
    carol.edit("prices.py", "* 2", "* 3")
    assert "carol (branch main)" in bob.edit("prices.py", "* 2", "* 4").context
    assert "bob" in carol.end_batch().context
    assert dave.end_batch().text == ""


def test_a_branch_that_an_agent_has_left_still_counts(window, repo, bob):
    carol = window("carol")
    carol.bash("git checkout -qb parked")
    carol.edit("prices.py", "* 2", "* 3")
    carol.bash(f"{COMMIT} && git checkout -q main")
    repo.git("branch", "never-used", "parked")
    told = bob.edit("prices.py", "* 2", "* 4").context
    assert "carol (branch parked)" in told and "`git show parked:prices.py`" in told
    assert found(bob) == [("text", "b", "parked", "prices.py", 2)]


def test_a_restart_repeats_nothing(coordinator, alice, bob):
    alice.edit("prices.py", "* 2", "* 3")
    assert bob.edit("prices.py", "* 2", "* 4").context
    coordinator.settle()
    coordinator.stop()
    coordinator.start()
    assert bob.end_batch().text == ""
    assert "prices.py:2" in alice.end_batch().context


def test_with_the_forecast_off_nothing_is_merged_until_someone_asks(coordinator, window, repo):
    alice, bob = (window(it, repo=repo.worktree(it), LAIN_FORECAST="off") for it in "ab")
    alice.edit("prices.py", "* 2", "* 3")
    assert (bob.edit("prices.py", "* 2", "* 4") + bob.read("prices.py") + bob.stop()).text == ""
    assert not (coordinator.home / "trials").exists()
    assert found(bob) == [("text", "a", "b", "prices.py", 2)]


def test_a_lone_branch_costs_no_trial_merge(coordinator, window):
    alice = window("alice")
    alice.bash("git checkout -qb work")
    alice.edit("prices.py", "* 2", "* 3")
    alice.stop()
    coordinator.settle()
    assert not (coordinator.home / "trials").exists()
