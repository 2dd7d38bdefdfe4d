"""`LAIN_GATE=strict`, and the gate before a shell command's writes."""

import pytest

PRICE = (
    "def total(items):\n    return sum(items)\n\n\n"
    "def tax(amount):\n    return amount / 5\n\n\n"
    "def unused(amount):\n    return amount\n\n\n"
    "class Cart:\n    def __init__(self, owner):\n        self.owner = owner\n"
)
USES = "from price import Cart, tax, total\n\ntax(total([1]))\nCart('ann')\n"


@pytest.fixture(autouse=True)
def _files(repo):
    repo.commit({"price.py": PRICE, "shop.py": USES, "notes.md": "notes\n"})


@pytest.fixture
def alice(window):
    """She has evidence on price.py, but only about `tax`."""
    agent = window("alice", LAIN_GATE="strict")
    agent.call("get_dependents", filepath="price.py", symbol="tax")
    return agent


def test_strict_denies_all_that_block_does(window):
    assert "get_blast_radius" in window(LAIN_GATE="strict").edit("price.py", "/ 5", "/ 4").denial


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("total(items)", "total(items, currency)"),
        ("def total(", "def grand_total("),
        ("def total(items):\n    return sum(items)\n", ""),
    ],
)
def test_a_used_interface_needs_evidence_on_that_symbol(alice, repo, coordinator, old, new):
    for _ in range(2):
        denial = alice.edit("price.py", old, new).denial
        assert 'Call get_dependents with filepath "price.py" and symbol "total"' in denial
    assert (repo / "price.py").read_text() == PRICE
    assert coordinator.call("list_occupancy") == []
    alice.call("get_dependents", filepath="price.py", symbol="total")
    assert not alice.edit("price.py", old, new).denial


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("sum(items)", "round(sum(items))"),
        ("unused(amount)", "unused(amount, rate)"),
        ("tax(amount)", "tax(amount, rate)"),
        ("def tax", "def net(amount):\n    return amount\n\n\ndef tax"),
    ],
)
def test_bodies_additions_and_unused_or_examined_interfaces_pass(alice, old, new):
    assert not alice.edit("price.py", old, new).denial


def test_block_asks_for_no_evidence_on_the_symbol(window):
    bob = window(LAIN_GATE="block")
    bob.call("get_dependents", filepath="price.py", symbol="tax")
    assert not bob.edit("price.py", "total(items)", "total(items, currency)").denial


def test_evidence_on_a_class_covers_its_constructor(alice):
    change = "price.py", "self, owner", "self, owner, shop"
    assert "get_dependents" in alice.edit(*change).denial
    alice.call("get_dependents", filepath="price.py", symbol="Cart")
    assert not alice.edit(*change).denial


def test_another_agents_evidence_does_not_count(alice, window):
    window("bob").call("get_dependents", filepath="price.py", symbol="total")
    assert alice.edit("price.py", "total(items)", "total(items, currency)").denial


def test_the_denial_names_every_symbol_and_a_command_that_satisfies_it(alice):
    changed = PRICE.replace("(items)", "(items, rate)", 1).replace("class Cart", "class Basket")
    denial = alice.write("price.py", changed).denial
    assert "total" in denial and "Cart" in denial and "lain impact price.py::" in denial
    alice.bash("lain impact price.py::total && lain impact price.py::Cart")
    assert not alice.write("price.py", changed).denial


@pytest.mark.parametrize("command", ["rm price.py", "echo 'X = 1' > price.py"])
def test_a_command_whose_result_is_known_is_held_to_the_same(alice, command):
    denial = alice.bash(command).denial
    assert "this command changes the interface" in denial and "total" in denial


@pytest.mark.parametrize(
    "command",
    [
        "sed -i.bak s/5/4/ price.py",
        "echo 'RATE = 5' >> price.py",
        "cat > price.py <<'END'\nRATE = 5\nEND",
        "echo 'RATE = 5' | tee price.py",
        "cp shop.py price.py",
        "mv price.py notes.txt",
        "rm price.py",
        "echo more >> notes.md && cd . && echo 'RATE = 5' >> ./price.py",
    ],
)
def test_block_gates_a_command_that_names_a_source_file(window, repo, coordinator, command):
    bob = window(LAIN_GATE="block")
    denial = bob.bash(command).denial
    assert "price.py" in denial and "Then repeat this command" in denial
    assert bob.bash(command).denial and repo.git("status", "--porcelain") == ""
    assert coordinator.call("list_occupancy") == []
    bob.call("get_blast_radius", symbol="price.py")
    assert not bob.bash(command).denial and "price.py" in repo.git("status", "--porcelain")


@pytest.mark.parametrize(
    ("mode", "command"),
    [
        ("block", "cat price.py > notes.md"),
        ("block", "grep total price.py"),
        ("block", "cp price.py ../price_backup.py"),
        ("advise", "sed -i.bak s/5/4/ price.py"),
        ("off", "sed -i.bak s/5/4/ price.py"),
    ],
)
def test_other_commands_and_modes_are_not_gated(window, mode, command):
    assert window(LAIN_GATE=mode).bash(command).text == ""
