"""What `lain restore --lost` brings back, and what it leaves."""

import codecs
import re

import pytest

from lain_server.changes.contents import SavedContents, digest_of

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


def test_a_byte_order_mark_stays_at_the_start(window, repo):
    repo.commit({"prices.py": codecs.BOM_UTF8 + PRICES.encode()})
    bob = window("bob")
    bob.edit("prices.py", "TAX", "# Prices\nTAX")
    repo.write({"prices.py": codecs.BOM_UTF8 + PRICES.replace("sum", "max").encode()})
    bob.end_batch()
    bring_back(bob, "bob")
    assert text(repo) == "\N{BOM}# Prices\n" + PRICES.replace("sum", "max")


def test_a_stale_buffer_that_undoes_a_swap_of_lines_is_a_loss(window, repo):
    steps = "def run():\n    lock()\n    write()\n\n\nLIMIT = 1\n"
    swapped = steps.replace("lock()\n    write()", "write()\n    lock()")
    repo.commit({"prices.py": steps})
    (bob := window("bob")).write("prices.py", swapped)
    repo.write({"prices.py": steps.replace("1", "2")})
    assert "overwrote your change" in bob.end_batch().context
    bring_back(bob, "bob")
    assert text(repo) == swapped.replace("1", "2")


def test_a_file_that_was_replaced_by_a_link_comes_back_whole(window, repo):
    repo.commit({"old.py": PRICES})
    bob = window("bob")
    bob.edit("prices.py", "20", "21")
    window("alice", LAIN_CONFLICTS="advise").bash("ln -sf old.py prices.py")
    bob.call("restore_lost", path=str(repo.root))
    assert text(repo) == PRICES.replace("20", "21") and (repo / "old.py").read_text() == PRICES


@pytest.mark.parametrize("name", ["it's a [file].py", "-café.py", "tab\there.py"])
def test_the_command_that_is_offered_works_for_any_name(window, repo, name):
    repo.commit({name: PRICES})
    bob = window("bob")
    bob.edit(name, "20", "21")
    repo.write({name: PRICES})
    bob.bash(re.search(r"`(.*)`", bob.end_batch().context)[1])
    assert "21" in (repo / name).read_text()


def test_a_deleted_line_that_comes_back_stays_a_loss_in_another_layout(window, repo):
    repo.commit({"names.py": "A = 'a'\nB = 'b'\nC = 'c'\n"})
    bob = window("bob")
    bob.edit("names.py", "B = 'b'\n", "")
    (repo / "names.py").write_text('A = "a"\nB = "b"\nC = "c"\n')
    window("carol").end_batch()
    (repo / "names.py").write_text("A = 'a'\nB = 'b'\nC = 'c'\n")
    assert "overwrote" in bob.end_batch().text
    bob.bash("lain restore names.py --lost")
    assert (repo / "names.py").read_text() == "A = 'a'\nC = 'c'\n"


@pytest.mark.parametrize("written", ["announced", "other"])
def test_a_long_files_version_is_saved_as_it_was_written(coordinator, window, repo, written):
    text = "".join(f"This is line {number} of a long file.\n" for number in range(2000))
    repo.commit({"long.txt": text})
    alice = window("alice")
    alice.begin_edit("long.txt", "line 7 ", "announced ")
    coordinator.settle()
    repo.write({"long.txt": (result := text.replace("line 7 ", f"{written} "))})
    alice.after()
    saved = SavedContents(coordinator.lain.home)
    assert saved.load(digest_of(result.encode())) == result.encode()
