"""`text` findings agree with a real `git merge` of the same work."""

import os
import random
import re
import shutil
import subprocess

from tests.support.repo import GIT_ENV

SEEDS = int(os.environ.get("LAIN_TEST_MERGES", "40"))
PATHS = ["a.txt", "b.txt", "d/c.txt", "d/e.txt"]
NEW_PATHS = ["n.txt", "d/n.txt", "m/c.txt", "n.txt/inside.txt"]
KINDS = ["edit"] * 14 + ["add", "add", "move", "move", "remove", "folder", "mode"]


def change(side, name, chance):
    files = sorted(it for it in side.root.rglob("*.txt") if it.is_file())
    file, target = chance.choice(files), side / chance.choice(NEW_PATHS)
    kind = chance.choice(KINDS)
    is_free = not target.exists() and not target.parent.is_file()
    if kind == "edit":
        lines = file.read_text().splitlines()
        at, unique = chance.randrange(len(lines) + 1), f"{name} {chance.random()}"
        new = chance.choices([unique, unique, "same", ""], k=chance.randrange(3))
        lines[at : at + chance.randrange(3)] = new
        file.write_text("\n".join(lines) + chance.choices(["\n", ""], [9, 1])[0])
    elif kind in ("add", "move") and is_free:
        target.parent.mkdir(exist_ok=True)
        file.rename(target) if kind == "move" else target.write_text(chance.choice([name, "x"]))
    elif kind == "remove" and files[1:]:
        file.unlink()
    elif kind == "folder" and (side / "d").is_dir() and not (side / "m").exists():
        shutil.move(side / "d", side / "m")
    elif kind == "mode":
        file.chmod(0o755)


def real_merge(side, other):
    """Whether it conflicts, and the unmerged paths."""
    command = ["git", "merge", "--no-edit", other]
    done = subprocess.run(command, cwd=side.root, env=os.environ | GIT_ENV, capture_output=True)
    unmerged = side.git("diff", "--name-only", "--diff-filter=U").split()
    side.git("reset", "-q", "--hard")
    return bool(done.returncode), {re.sub("~.*", "", path) for path in unmerged}


def test_random_work_conflicts_in_the_files_that_git_says(forecast, repo):
    repo.commit({path: "".join(f"{path} {n}\n" for n in range(12)) for path in PATHS})
    sides, outcomes = {name: repo.worktree(name) for name in "ab"}, []
    for seed in range(SEEDS):
        chance = random.Random(seed)
        for name, side in sides.items():
            side.git("reset", "-q", "--hard", "main")
            for _ in range(chance.randint(1, 5)):
                change(side, name, chance)
                if step := chance.choice(["", "", "commit", "add"]):
                    side.commit() if step == "commit" else side.git("add", "-A")
        rows = [row for row in forecast()["conflicts"] if row["kind"] == "text"]
        own = [
            (sides[site["branch"]] / site["path"], site["line"], row)
            for row in rows
            if row["detail"].startswith(("both change these", "both add lines"))
            for site in row["sites"]
        ]
        lengths = [len(file.read_text().splitlines()) for file, _, _ in own]
        assert all(1 <= it[1] <= max(n, 1) for it, n in zip(own, lengths, strict=True)), seed
        for side in sides.values():
            side.commit()
        conflicts, unmerged = real_merge(sides["a"], "b")
        assert bool(rows) == conflicts, seed
        named = [{site["path"] for site in row["sites"]} for row in rows]
        if all(paths <= set(PATHS) for paths in named) and unmerged <= set(PATHS):
            assert sorted(map(min, named)) == sorted(unmerged), seed
        assert len(rows) >= len(unmerged), seed
        outcomes.append(conflicts)
    assert SEEDS / 5 < sum(outcomes) < SEEDS * 4 / 5
