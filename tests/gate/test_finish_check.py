import pytest


@pytest.fixture(autouse=True)
def _files(repo):
    repo.commit({"price.py": "def total(items):\n    return sum(items)\n"})
    repo.commit({"cart.py": "from price import total\n\n\ndef pay():\n    return total([1])\n"})
    repo.commit({"vat.py": "def rate():\n    return 20\n"})
    repo.commit({"test_vat.py": "from vat import rate\n\n\ndef test_rate():\n    assert rate()\n"})
    repo.commit({"leaf.py": "def alone():\n    return 1\n"})


@pytest.mark.parametrize("subagent", [False, True])
def test_a_caller_left_broken_is_told_once(window, subagent):
    alice = window().subagent("one") if subagent else window()
    alice.edit("price.py", "(items)", "(items, tax)")
    assert "Still broken: cart.py:5" in alice.stop().context
    assert alice.stop(again=True).text == alice.stop().text == ""


def test_it_is_silent_once_the_caller_is_mended_by_anyone(window, repo):
    alice = window()
    alice.edit("price.py", "(items)", "(items, tax)")
    repo.write({"cart.py": "from price import total\n\ntotal([1], 0)\n"})
    assert alice.stop().text == ""


def test_a_broken_caller_in_a_peers_claimed_file_goes_to_that_peer(window):
    alice, bob = window("alice"), window("bob")
    bob.call("claim_files", files=["cart.py"])
    alice.edit("price.py", "(items)", "(items, tax)")
    assert alice.stop().text == ""
    assert "cart.py:5" in bob.end_batch().context


@pytest.mark.parametrize(
    ("command", "owed"),
    [
        ("pytest -q", False),
        ("python -m pytest test_vat.py", False),
        ("pytest cart.py", True),
        ("ls", True),
    ],
)
def test_tests_that_reach_a_change_are_owed_until_they_run(window, command, owed):
    alice = window()
    alice.before("Bash", command="pytest")
    alice.after()
    alice.edit("vat.py", "20", "21")
    alice.before("Bash", command=command)
    alice.after()
    assert ("test_vat.py" in alice.stop().context) == owed


def test_an_undone_change_owes_nothing(window):
    alice = window()
    alice.edit("vat.py", "rate()", "rate(year)")
    alice.edit("vat.py", "rate(year)", "rate()")
    assert alice.stop().text == ""


@pytest.mark.parametrize("ran", [False, True])
def test_a_smoke_run_is_owed_until_it_passes(window, ran):
    alice = window(LAIN_SMOKE_CMD="true")
    alice.call("explain_dispatch", symbol="leaf.py")
    alice.edit("leaf.py", "1", "2")
    if ran:
        alice.call("end_smoke", **alice.call("begin_smoke"), passed=True)
    assert ("smoke run is still owed for leaf.py" in alice.stop().context) != ran


def test_it_can_be_turned_off(window):
    alice = window(LAIN_FINISH_CHECK="off")
    alice.edit("price.py", "(items)", "(items, tax)")
    assert alice.stop().text == ""


@pytest.fixture
def retyped(window, repo):
    """An agent that changed a type where lain cannot tell whether the caller suits it."""
    repo.commit(
        {
            "mypy.ini": "[mypy]\n",
            "docs/index.md": "",
            "stock.py": "def count(items: list[int]) -> int:\n    return len(items)\n",
            "shelf.py": "from stock import count\n\ndef full(a: list[int]):\n    return count(a)\n",
        }
    )
    alice = window()
    alice.before("Bash", command="mypy .")
    alice.after()
    alice.edit("stock.py", "list[int]", "list[str]")
    return alice


def test_the_type_checker_is_asked_for_once(retyped):
    assert "every use of count. Run `mypy .`." in retyped.stop().context
    assert retyped.stop(again=True).text == retyped.stop().text == ""


@pytest.mark.parametrize(
    ("command", "event", "output", "owed"),
    [
        ("uv run mypy .", "PostToolUse", "Success: no issues found", False),
        ("mypy .", "PostToolUseFailure", "", True),
        ("mypy . | tail -1", "PostToolUse", "Found 1 error in 1 file", True),
        ("npx tsc --noEmit", "PostToolUse", "", True),
        ("cd docs && mypy .", "PostToolUse", "", True),
    ],
)
def test_the_type_checker_is_owed_until_it_passes(retyped, command, event, output, owed):
    retyped.before("Bash", command=command)
    retyped.after(event, stdout=output)
    assert ("mypy" in retyped.stop().context) == owed


def test_no_type_checker_is_owed_for_what_lain_can_judge(window, repo):
    repo.commit({"mypy.ini": "[mypy]\n", "leaf.py": "def alone(a: int): ...\n"})
    alice = window()
    alice.edit("price.py", "(items)", "(items, tax: int = 0)")
    alice.edit("leaf.py", "int", "str")
    assert alice.stop().text == ""
