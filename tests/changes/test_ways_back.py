"""What `lain restore --lost` brings back, and what it leaves."""

import pytest

PRICES = "TAX = 20\n\n\ndef total(items):\n    return sum(items)\n"


@pytest.fixture(autouse=True)
def _files(repo, monkeypatch):
    monkeypatch.setenv("LAIN_GATE", "off")
    repo.commit({"prices.py": PRICES})


def text(repo):
    return (repo / "prices.py").read_text()


def bring_back(agent, name):
    agent.bash(f"lain restore prices.py --agent {name} --lost")


def test_one_victims_way_back_leaves_anothers_rewound_lines_out(window, repo):
    alice, bob = window("alice"), window("bob")
    alice.edit("prices.py", "20", "21")
    bob.edit("prices.py", "sum(items)", "round(sum(items))")
    both = text(repo)
    repo.write({"prices.py": PRICES})
    assert "--agent bob --lost" in bob.end_batch().context
    bring_back(bob, "bob")
    assert text(repo) == both.replace("21", "20")
    assert "overwrote your change" in alice.end_batch().context
    bring_back(alice, "alice")
    assert text(repo) == both


@pytest.mark.parametrize(
    ("alices", "bobs"),
    [
        (("TAX = 20", "TAX = 21"), ("TAX = 21", "TAX = 21.5")),
        (("def total", "def net(x):\n    return x\n\n\ndef total"), ("x):\n", "x):\n    log(x)\n")),
    ],
)
def test_a_way_back_brings_the_lines_that_the_lost_ones_stand_on(window, repo, alices, bobs):
    alice, bob = window("alice"), window("bob")
    alice.edit("prices.py", *alices)
    bob.edit("prices.py", *bobs)
    both = text(repo)
    repo.write({"prices.py": PRICES})
    bob.end_batch()
    bring_back(bob, "bob")
    assert text(repo) == both
