"""Merges that git finds clean, as data: the trunk's files, each side's, and what is found."""

import pytest

QUOTE = "def quote(item):\n    return item\n"
CALL = "from prices import quote\n\nDUE = quote(1)\n"
GAP = "\n\nA = 1\nB = 2\nC = 3\nD = 4\n"
ROW = "export interface Row { id: number }\nexport function save(row: Row) {}\n"
GO = "package shop\n\nfunc Quote(item int) int { return item }\n"
GO_FILE = 'package shop\n\nimport "fmt"\n\nfunc A() { fmt.Println() }\n\n\n\nfunc B() {}\n'
JAVA = "class Prices { static int quote(int item) { return item; } }\n"
BASE = "from abc import ABC, abstractmethod\nclass Store(ABC):\n    pass\n"


def alembic(own, parent, label=None):
    return f"revision: str = {own!r}\ndown_revision = {parent!r}\nbranch_labels = {label!r}\n"


def django(*parents):
    return f"class Migration:\n    dependencies = [\n        {str(list(parents))[1:-1]},\n    ]\n"


BREAKS = {
    "a new parameter": (
        {"prices.py": QUOTE},
        {"prices.py": QUOTE.replace("(item)", "(item, tax)")},
        {"till.py": CALL},
        ["till.py:3"],
    ),
    "an optional parameter": (
        {"prices.py": QUOTE},
        {"prices.py": QUOTE.replace("(item)", "(item, tax=0)")},
        {"till.py": CALL},
        [],
    ),
    "a caller that the changer has mended": (
        {"prices.py": QUOTE, "till.py": CALL + GAP},
        {
            "prices.py": QUOTE.replace("(item)", "(item, tax)"),
            "till.py": CALL.replace("(1)", "(1, 2)") + GAP,
        },
        {"till.py": CALL + GAP + "E = 5\n"},
        [],
    ),
    "a caller that the changer has yet to mend, in a file that the other moves": (
        {"prices.py": QUOTE, "till.py": CALL + GAP},
        {"prices.py": ""},
        {"till.py": None, "desk.py": CALL + GAP},
        [],
    ),
    "an argument on a later line of an old call": (
        {"prices.py": "def quote(a, b=0): ...\n", "till.py": CALL.replace("1)", "\n    1,\n)")},
        {"prices.py": "def quote(a): ...\n"},
        {"till.py": CALL.replace("1)", "\n    1,\n    b=2,\n)")},
        ["till.py:3"],
    ),
    "a call in the changed file": (
        {"prices.py": QUOTE + GAP},
        {"prices.py": QUOTE.replace("quote", "price") + GAP},
        {"prices.py": QUOTE + GAP + "E = quote(5)\n"},
        ["prices.py:9"],
    ),
    "a moved module": (
        {"prices.py": QUOTE},
        {"prices.py": None, "costs.py": QUOTE},
        {"till.py": CALL},
        ["till.py:3"],
    ),
    "a name that a package no longer passes on": (
        {"prices/__init__.py": "from .core import quote\n", "prices/core.py": QUOTE},
        {"prices/__init__.py": ""},
        {"till.py": CALL},
        ["till.py:3"],
    ),
    "a use under another name": (
        {"prices.py": "from core import cost as quote\n", "core.py": "def cost(item): ...\n"},
        {"core.py": "def cost(item, tax): ...\n"},
        {"till.py": CALL},
        ["till.py:3"],
    ),
    "a use under another name, among changes that it cannot meet": (
        {"prices.py": "from core import cost as quote\n", "core.py": "def cost(item): ...\n"}
        | {"other.py": "def far(): ...\n"},
        {"core.py": "", "other.py": ""},
        {"till.py": "import prices\n\nDUE = prices.quote(1)\n"},
        ["till.py:3"],
    ),
    "an import that one drops and the other needs": (
        {"paths.py": "import os\n" + GAP},
        {"paths.py": GAP},
        {"paths.py": "import os\n" + GAP + "HERE = os.path.abspath('.')\n"},
        ["paths.py:8"],
    ),
    "an import that gives way to a definition": (
        {"prices.py": QUOTE, "till.py": "from prices import quote\n" + GAP},
        {"till.py": QUOTE + GAP},
        {"till.py": "from prices import quote\n" + GAP + "E = quote(5)\n"},
        [],
    ),
    "one name defined by both": (
        {"prices.py": GAP},
        {"prices.py": QUOTE + GAP},
        {"prices.py": GAP + QUOTE.replace("item", "thing")},
        ["prices.py:6"],
    ),
    "a new abstract method": (
        {"base.py": BASE},
        {"base.py": BASE.replace("pass", "@abstractmethod\n    def close(self): ...")},
        {"disk.py": "from base import Store\nclass Disk(Store):\n    pass\nDisk()\n"},
        ["disk.py:2", "disk.py:4"],
    ),
    "a required field that the other never names": (
        {"rows.ts": ROW},
        {"rows.ts": ROW.replace("number", "number; age: number")},
        {"app.ts": "import { save } from './rows'\nsave({ id: 1 })\n"},
        ["app.ts:2"],
    ),
    "a relative import in a file that the other moves": (
        {"rows.ts": ROW, "app.ts": "export const a = 1\n" * 9},
        {"app.ts": None, "src/app.ts": "export const a = 1\n" * 9},
        {"app.ts": "import './rows'\n" + "export const a = 1\n" * 9},
        ["app.ts:1"],
    ),
    "Go": (
        {"go.mod": "module shop\n", "prices.go": GO},
        {"prices.go": GO.replace("item int", "item, tax int")},
        {"till.go": "package shop\n\nfunc Ring() int { return Quote(1) }\n"},
        ["till.go:3"],
    ),
    "a Go import": (
        {"go.mod": "module shop\n", "a.go": GO_FILE},
        {"a.go": GO_FILE.replace('import "fmt"\n', "").replace("fmt.Println()", "")},
        {"a.go": GO_FILE.replace("B() {}", "B() { fmt.Print() }")},
        ["a.go:9"],
    ),
    "Java": (
        {"Prices.java": JAVA},
        {"Prices.java": JAVA.replace("quote", "price")},
        {"Till.java": "class Till {\n  int due = Prices.quote(1);\n}\n"},
        ["Till.java:2"],
    ),
    "Rust": (
        {"Cargo.toml": '[package]\nname = "shop"\n', "src/lib.rs": "mod a;\nmod b;\n"}
        | {"src/a.rs": "pub fn quote(item: u8) {}\n", "src/b.rs": "\n"},
        {"src/a.rs": "pub fn quote() {}\n"},
        {"src/b.rs": "fn ring() { crate::a::quote(1) }\n"},
        ["src/b.rs:1"],
    ),
}
FIRST = ("shop", "0001_initial")
SEQUENCES = {
    "numbered files": (["db/002_a.up.sql", "db/002_a.down.sql"], ["db/2_b.up.sql"], 1),
    "later numbers": (["db/002_a.sql"], ["db/003_b.sql"], 0),
    "two series": (["a/migrations/0002_a.py"], ["b/migrations/0002_b.py"], 0),
    "numbered folders": (["migrations/002_a/up.sql"], ["migrations/002_b/up.sql"], 1),
    "Flyway": (["sql/V2_1__a.sql"], ["sql/V2.1__b.sql"], 1),
    "Flyway's minor versions": (["sql/V2_1__a.sql"], ["sql/V2_2__b.sql"], 0),
    "times of one day": (
        ["migrations/2024_01_05_100000_a.php"],
        ["migrations/2024_01_05_110000_b.php"],
        0,
    ),
    "posts of one day": (["posts/2024-01-05-a.md"], ["posts/2024-01-05-b.md"], 0),
    "fixtures": (["cases/404_a.json"], ["cases/404_b.json"], 0),
    "a series known by its numbers": (["steps/02_a.sh"], ["steps/02_b.sh"], 1),
    "Django's parent": (
        {"shop/migrations/0002_a.py": django(("auth", "0012_x"), FIRST)},
        {"shop/migrations/0003_b.py": django(FIRST)},
        1,
    ),
    "a parent in another Django app": (
        {"shop/migrations/0002_a.py": django(("auth", "0012_x"), FIRST)},
        {"shop/migrations/0003_b.py": django(("auth", "0012_x"), ("shop", "0002_a"))},
        0,
    ),
    "Alembic": ({"v/ab_a.py": alembic("ab", "aa")}, {"v/cd_b.py": alembic("cd", "aa")}, 1),
    "Alembic in a row": ({"v/ab_a.py": alembic("ab", "aa")}, {"v/c_b.py": alembic("c", "ab")}, 0),
    "an Alembic branch with a label": (
        {"v/ab_a.py": alembic("ab", "aa")},
        {"v/cd_b.py": alembic("cd", "aa", ("audit",))},
        0,
    ),
}


@pytest.mark.parametrize("case", BREAKS)
def test_breaks(forecast, repo, case):
    start, changed, using, expected = BREAKS[case]
    repo.commit(start)
    repo.worktree("a").write(changed)
    repo.worktree("b").commit(using)
    assert forecast()["found"] == [f"break a b {site}" for site in expected]
    repo.commit(changed)
    assert forecast("b")["found"] == [f"break b main {site}" for site in expected]


def test_a_break_is_found_beside_a_conflict_in_the_same_file(forecast, repo):
    repo.commit({"prices.py": QUOTE})
    repo.worktree("a").write({"prices.py": QUOTE.replace("(item)", "(item, n)") + "\nA = 1\n"})
    repo.worktree("b").write({"prices.py": QUOTE + "\nB = quote(1)\n"})
    assert forecast()["found"] == ["break a b prices.py:4", "text a b prices.py:3"]


def test_a_file_that_does_not_parse_is_a_caveat(forecast, repo):
    repo.commit({"prices.py": QUOTE})
    repo.worktree("a").write({"prices.py": "def quote(item:\n"})
    repo.worktree("b").write({"till.py": CALL})
    assert "prices.py on a was not checked for breaks: it has a syntax error" in forecast()["said"]


def test_sequences(forecast, repo):
    repo.commit({f"n{number}/steps/01_start.sh": "" for number in range(len(SEQUENCES))})
    for at, side in enumerate(map(repo.worktree, "ab")):
        for number, case in enumerate(SEQUENCES.values()):
            files = case[at] if isinstance(case[at], dict) else {it: f"# {it}\n" for it in case[at]}
            side.write({f"n{number}/{path}": text for path, text in files.items()})
    rows = forecast()["conflicts"]
    assert {row["kind"] for row in rows} == {"sequence"}
    folders = [row["path"].partition("/")[0] for row in rows]
    found = {name: folders.count(f"n{number}") for number, name in enumerate(SEQUENCES)}
    assert found == {name: case[2] for name, case in SEQUENCES.items()}
