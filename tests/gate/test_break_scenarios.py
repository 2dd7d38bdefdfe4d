"""Breaks as an agent meets them, through the hooks and with the default settings."""

import re
from pathlib import Path

import pytest

from tests.support.break_cases import cases_in, marked, trees
from tests.support.coordinator import ToolError

CASES = cases_in([Path(__file__).with_name("break_scenarios.txt")])
QUOTE = "def quote(item):\n    return item\n"
CALL = "import prices\nprices.quote(1)\n"


def sites_in(text):
    lists = re.findall(r"(No longer fits:|Still used at|Check) ((?:(?!\. |Check ).)*)", text)
    return {
        (path, int(line)): "check" if label == "Check" else "broken"
        for label, sites in lists
        for path, line in re.findall(r"([^\s,]+):(\d+)", sites)
    }


def standing(asker, **arguments):
    rows = asker.call("get_breaks", **arguments)["breaks"]
    return {(row["filepath"], row["line"]): row["certainty"] for row in reversed(rows)}


@pytest.mark.parametrize("body", CASES.values(), ids=CASES)
def test_scenario(repo, window, body):
    before, after = trees(body)
    repo.commit(before)
    alice = window()
    (path,) = (each for each in before if before[each] != after[each])
    said = alice.read(path)
    if after[path] is None:
        said += alice.bash(f"git mv {path} {(after.keys() - before.keys()).pop()}")
    else:
        said += alice.write(path, after[path].decode())
    said += alice.end_batch()
    expected = marked(after)
    assert sites_in(said.text) == expected, said.text
    assert bool(said.text) == bool(expected), said.text
    assert standing(alice) == expected
    assert ("Still broken:" in alice.stop().text) == ("broken" in expected.values())


def test_scenario_70_nine_callers_are_listed_and_then_the_three_that_are_left(repo, window):
    users = [f"use{n}.py" for n in range(9)]
    repo.commit({"prices.py": QUOTE, **dict.fromkeys(users, CALL)})
    alice = window()
    said = alice.edit("prices.py", "quote", "price")
    assert sites_in(said.text) == standing(alice) == {(path, 2): "broken" for path in users}
    for path in users[:6]:
        assert alice.edit(path, "quote", "price").text == ""
    assert "Still broken: use6.py:2, use7.py:2, use8.py:2." in alice.stop().context


def test_a_list_too_long_for_a_message_comes_in_pages(repo, window):
    repo.commit({"prices.py": QUOTE, **{f"use{n}.py": CALL for n in range(45)}})
    alice = window("alice")
    assert "get_breaks lists them all" in alice.edit("prices.py", "(item)", "(item, tax)").text
    pages = [alice.call("get_breaks", limit=20)]
    while cursor := pages[-1]["cursor"]:
        assert pages[-1]["caveats"]
        pages.append(alice.call("get_breaks", limit=20, cursor=cursor))
    assert [len(page["breaks"]) for page in pages] == [20, 20, 5]
    rows = [row for page in pages for row in page["breaks"]]
    assert len({row["filepath"] for row in rows}) == 45
    assert {(it["target"], it["reason"], it["author"]) for it in rows} == {
        ("quote", "tax is missing", "alice")
    }


@pytest.mark.parametrize("wrong", [{"cursor": "x"}, {"cursor": -1}, {"limit": 0}, {"agent": "zed"}])
def test_get_breaks_names_a_wrong_argument(window, wrong):
    with pytest.raises(ToolError, match=r"cursor|limit|zed"):
        window().call("get_breaks", **wrong)


def test_get_breaks_tells_authors_apart_and_outlasts_a_commit(repo, window):
    repo.commit({"prices.py": QUOTE, "use.py": CALL, "vat.py": "RATE = 1\n"})
    repo.commit({"bill.py": "from vat import RATE\n"})
    alice, bob = window("alice"), window("bob")
    bob.hook("SessionStart", source="startup")
    alice.edit("prices.py", "(item)", "(item, tax)")
    repo.commit()
    repo.write({"vat.py": ""})
    assert standing(bob).keys() == {("use.py", 2), ("bill.py", 1)}
    assert standing(bob, agent="alice").keys() == {("use.py", 2)}
    assert standing(bob, agent="bob") == {}


def test_scenario_76_a_notebook_is_a_user(repo, window):
    cell = '{"cell_type": "code", "source": [\n"import prices\\n",\n"prices.quote(1)"\n]}'
    repo.commit({"prices.py": QUOTE, "study.ipynb": f'{{"cells": [\n{cell}\n]}}\n'})
    assert sites_in(window().write("prices.py", "").text) == {("study.ipynb", 4): "broken"}


def test_scenario_77_a_superproject_is_told_of_as_a_doubt(repo, window, tmp_path):
    library = repo.create(tmp_path / "library", {"prices.py": QUOTE})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "lib")
    repo.commit({"app.py": "from lib import prices\nprices.quote(1)\n"})
    said = window().edit("lib/prices.py", "quote", "price")
    assert sites_in(said.text) == {("../app.py", 2): "check"}


def test_scenario_80_a_long_signature_shows_only_what_changed(repo, window):
    given = ", ".join(f"option_number_{n}: int = {n}" for n in range(9))
    base = f"class Field:\n    def __init__(self, name, {given}):\n        pass\n"
    repo.commit({"field.py": base})
    alice, bob = window("alice"), window("bob")
    bob.write(
        "text.py",
        "from field import Field\nclass Text(Field):\n"
        "    def __init__(self, name, **attrs):\n        super().__init__(name, **attrs)\n",
    )
    assert alice.edit("field.py", "= 8)", "= 8, hint: str = '')").text == ""
    assert bob.end_batch().text == ""
    said = alice.edit("field.py", "self, name,", "self, name, form,").text
    assert "form" in said and "option_number_5" not in said


@pytest.mark.parametrize("added", ["LIMIT = 1\n", "prices.quote(2)\n"])
def test_scenario_81_a_committed_line_is_for_whoever_broke_it(repo, window, added):
    repo.commit({"prices.py": QUOTE, "use.py": CALL})
    alice, bob = window("alice"), window("bob")
    bob.edit("use.py", "import prices\n", f"import prices\n{added}")
    bob.stop()
    said = alice.edit("prices.py", "(item)", "(item, tax)").text
    own = ["use.py:2"] if "quote" in added else []
    assert {f"{path}:{line}" for path, line in sites_in(said)} == {"use.py:3", *own}
    assert re.findall(r"use\.py:\d", bob.end_batch().text) == own
    assert "use.py:3" in alice.stop().text
    assert "use.py:3" not in bob.end_batch().text + bob.stop().text


def test_scenario_81_holds_while_the_peer_is_still_in_its_turn(repo, window):
    repo.commit({"prices.py": QUOTE, "use.py": CALL})
    alice, bob = window("alice"), window("bob")
    bob.edit("use.py", "import prices\n", "import prices\nLIMIT = 1\n")
    assert sites_in(alice.edit("prices.py", "(item)", "(item, tax)").text)
    assert bob.end_batch().text == ""
    assert "use.py:3" in alice.stop().text
    assert "use.py:3" not in bob.end_batch().text


def test_scenario_82_the_finish_check_runs_distant_tests_too(repo, window):
    chain = {f"s{n}.py": f"import s{n - 1}\ndef f():\n    s{n - 1}.f()\n" for n in range(1, 8)}
    fixture = "import pytest, s0\n@pytest.fixture\ndef ready():\n    s0.f()\n"
    repo.commit(
        {
            **chain,
            "s0.py": "def f():\n    return 1\n",
            "pyproject.toml": '[project]\nname = "shop"\n[project.scripts]\nshop-cli = "s1:f"\n',
            "tests/conftest.py": fixture,
            "tests/test_far.py": "import s7\ndef test_far():\n    s7.f()\n",
            "tests/test_marked.py": "import pytest\n"
            "@pytest.mark.usefixtures('ready')\ndef test_marked(): ...\n",
            "tests/test_cli.py": "import subprocess\n"
            "def test_cli():\n    subprocess.run(['shop-cli'])\n",
            "tests/test_other.py": "def test_other(): ...\n",
        }
    )
    alice = window()
    assert alice.edit("s0.py", "1", "2").text == ""
    (command,) = re.findall(r"Run `(.*)`", alice.stop().context)
    assert "pytest" in command
    assert set(re.findall(r"test_(\w+)\.py", command)) == {"far", "marked", "cli"}


def test_a_tools_caveat_reaches_the_report_once(repo, window):
    repo.commit({"prices.py": QUOTE, "half.py": "import prices\nx = = prices.quote(1 ]\n"})
    alice = window()
    answer = alice.call("get_dependents", filepath="prices.py", symbol="quote", full=True)
    caveat = answer["caveats"][0]
    assert "half.py" in caveat
    assert caveat in alice.edit("prices.py", "(item)", "(item, tax)").text
    assert caveat not in alice.edit("prices.py", "tax)", "tax, zone)").text


@pytest.mark.parametrize("report", ["breaks", "full"])
def test_only_a_full_report_speaks_of_what_still_works(repo, window, report):
    repo.commit({"prices.py": QUOTE, "use.py": CALL})
    alice = window(LAIN_REPORT=report)
    body = alice.edit("prices.py", "return item", "return item + 1").text
    wider = alice.edit("prices.py", "(item)", "(item, tax=0)").text
    told = ["is used by 1 file" in body, "used at use.py:2" in body, "Still fits" in wider]
    assert all(told) if report == "full" else body + wider == ""


def test_a_model_gets_the_summary_and_a_program_every_field(repo, window, coordinator):
    repo.commit({"prices.py": QUOTE, "use.py": CALL})
    alice, fields = window(), coordinator.call("get_blast_radius", symbol="quote")
    short = alice.call("get_blast_radius", symbol="quote")
    assert list(short) == ["summary"] and "use.py:2" in short["summary"]
    assert fields["direct"] == alice.call("get_blast_radius", symbol="quote", full=True)["direct"]
    assert alice.call("explain_dispatch", symbol="quote").keys() == {
        "summary",
        "verdict",
        "next_step",
    }
