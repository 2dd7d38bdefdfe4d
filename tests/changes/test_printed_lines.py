"""Which file's lines a command's output shows, when several files have the same line."""

import pytest

UTILS = "import os\n\n\ndef home():\n    return os.getenv('HOME')\n"
BOBS = "import secrets\n" + UTILS


@pytest.fixture(autouse=True)
def _gate_off(monkeypatch):
    monkeypatch.setenv("LAIN_GATE", "off")


def has_seen_bobs_line(window, path, command):
    window("bob").write(path, BOBS)
    (alice := window("alice")).bash(command)
    return not alice.write(path, UTILS).denial


@pytest.mark.parametrize(
    ("command", "is_seen"),
    [
        ("grep secrets other.py; git status --short", False),
        ("grep -rn secrets api", False),
        ("grep -r secrets api", False),
        ("git diff other.py; git status --short", False),
        ("grep -rn secrets web", True),
        ("cd web && grep -r secrets .", True),
        ('grep -rn --color=always secrets "$PWD/web"', True),
        ("git diff --color", True),
        ("git diff --no-prefix -U0", True),
        ("ls web/*.py | sort | xargs tail -v", True),
    ],
)
def test_a_line_of_one_file_is_not_that_of_another(window, repo, command, is_seen):
    repo.commit({"web/utils.py": UTILS, "api/utils.py": "import secrets\n", "other.py": "X = 1\n"})
    repo.write({"other.py": "import secrets\nX = 1\n"})
    assert has_seen_bobs_line(window, "web/utils.py", command) == is_seen


@pytest.mark.parametrize("name", ["café.py", "my utils.py", 'say "hi".py'])
def test_a_diff_shows_a_file_whatever_its_name(window, repo, name):
    repo.commit({name: UTILS})
    assert has_seen_bobs_line(window, name, "git diff")
