"""Two real clients, each in a worktree of its own."""

from tests.claude.steps import bash, edit, read, write

TILL = "from pricing import total\n\n\ndef ring(cart):\n    return total(cart)\n"
COMMIT = "git add till.py && git -c user.name=b -c user.email=b@example.com commit -qm till"


def test_scenario_63_both_models_hear_of_a_call_that_a_clean_merge_breaks(machine, claude, repo):
    a, b, runs = repo.worktree("a"), repo.worktree("b"), []
    for side in (a, b):
        machine.lain("setup", cwd=side.root)
    machine.lain("start")

    def rename():
        steps = [
            *(read(a / "pricing.py"), edit(a / "pricing.py", "def total", "def due")),
            *(read(a / "checkout.py"), edit(a / "checkout.py", "import total", "import due")),
            edit(a / "checkout.py", "total(cart)", "due(cart)"),
        ]
        runs.append(claude(*steps, root=a.root, prompt="Rename total", LAIN_AGENT_NAME="alice"))

    steps = write(b / "till.py", TILL), bash(COMMIT), rename, read(b / "lonely.py")
    bob = claude(*steps, root=b.root, prompt="Add a till", LAIN_AGENT_NAME="bob")
    assert runs[0].saw("Still used at till.py:5, in the work of bob (branch b, task")
    assert bob.saw("renamed total to due in pricing.py. Still used at till.py:5")
    assert bob.saw("alice (branch a, task") and not bob.saw("checkout.py:5")
    (finding,) = machine.json("forecast")["conflicts"]
    assert [finding[key] for key in ("kind", "path", "line")] == ["break", "till.py", 5]
