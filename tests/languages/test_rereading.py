"""A version that is read by what changed has the very facts of a full reading."""

import random
from pathlib import Path

import pytest

import lain_server
from lain_server.languages.extraction import extract
from lain_server.languages.python import statements

SOURCES = sorted(
    file for file in Path(lain_server.__file__).parent.rglob("*.py") if file.stat().st_size > 4000
)
STATEMENTS = [
    "",
    "# a comment",
    "import os.path",
    "from a import b as helper",
    "helper = a.b(c)[0]",
    "self.field = make(helper)",
    "global helper",
    "T = TypeVar('T')",
    "Item = TypeVar('Item')",
    "(helper := load())",
    "helper()",
    "mock.patch('a.b.c')",
    "__all__ = ['helper']",
    "def helper(run, item: 'Box[Item]' = helper):\n    return run(item)",
    "@helper\nclass Box(Base[Item]):\n    size: int\n\n    def grow(self):\n        self.more = 1",
    "try:\n    pass\nexcept Missing as helper:\n    pass",
    "def helper(:",
    '"""',
]


def edited(source, chance):
    lines = source.split("\n")
    at = chance.randrange(len(lines))
    match chance.randrange(6):
        case 0:
            del lines[at : at + chance.choice([1, 1, 30])]
        case 1:
            at = chance.choice([n for n, line in enumerate(lines) if "def " in line] or [at])
            lines[at] = lines[at].replace("(", chance.choice(["(extra, ", "(extra: Box, "]), 1)
        case 2:
            blocks = source.split("\n\n\n")
            blocks.insert(chance.randrange(len(blocks)), chance.choice(blocks))
            return "\n\n\n".join(blocks)
        case 3:
            blocks = source.split("\n\n\n")
            blocks.insert(chance.randrange(len(blocks)), chance.choice(STATEMENTS))
            return "\n\n\n".join(blocks)
        case _:
            indent = lines[at][: len(lines[at]) - len(lines[at].lstrip())]
            lines[at:at] = [indent + line for line in chance.choice(STATEMENTS).split("\n")]
    return "\n".join(lines)


def assert_read_alike(files, chance, edits):
    rereaders, source = {}, "\n\n".join(file.read_text() for file in files)
    for _ in range(edits):
        version = edited(source, chance)
        again, afresh = (extract("a.py", version.encode(), it) for it in (rereaders, None))
        assert again.body == afresh.body
        assert set(again.keys.split()) == set(afresh.keys.split())
        if "\n?" not in afresh.keys:  # Most versions should be whole.
            source = version


@pytest.mark.parametrize("seed", range(12))
def test_any_series_of_edits(seed):
    chance = random.Random(seed)
    assert_read_alike(chance.sample(SOURCES, 1), chance, 25)


def test_only_the_changed_definition_is_walked(monkeypatch):
    source = "".join(f"def f{n}(a):\n    return g(a, {n})\n\n\n" for n in range(100))
    rereaders, walked, read = {}, [], statements.read_function
    extract("a.py", source.encode(), rereaders)
    monkeypatch.setattr(
        statements, "read_function", lambda *it: walked.append(it[2].name) or read(*it)
    )
    extract("a.py", source.replace("f50(a):", "f50(a: A):\n    h(a)").encode(), rereaders)
    assert walked == ["f50"]
