"""`lain commit`: scenarios 50 to 54, and what may go wrong on the way."""

import ast
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.machine import LAIN
from tests.support.patches import bytes_in, changed_lines

ALICES = ["+- Round totals", "-    return sum(items)", "+    return round(sum(items), 2)"]
BOBS = ["+- Shout labels", "-    return name.title()", "+    return name.upper()"]
PRE_COMMIT_CONFIG = """
repos:
  - repo: local
    hooks:
      - {id: no-todo, name: no todo, language: pygrep, entry: TODO, types: [python]}
"""


def committed(repo, revision="HEAD"):
    return changed_lines(repo.git("show", "--format=", revision))


def state(repo):
    return repo.git("rev-parse", "HEAD"), repo.git("ls-files", "-s"), bytes_in(repo.root)


@pytest.mark.parametrize("order", [1, -1])
def test_each_commits_its_own_lines_in_either_order(both, alice, bob, repo, order):
    files = bytes_in(repo.root)
    (first, lines), (second, rest) = [(alice, ALICES), (bob, BOBS)][::order]
    first.bash("lain commit -m One -m Why")
    assert "Left uncommitted" in first.output
    assert (committed(repo), changed_lines(repo.git("diff"))) == (lines, rest)
    assert repo.git("log", "-1", "--format=%an %B").strip() == "test One\n\nWhy"
    assert repo.git("diff", "--cached") == ""
    second.bash("echo Two | lain commit -F -")
    assert committed(repo) == rest
    assert (repo.git("status", "--porcelain"), bytes_in(repo.root)) == ("", files)


def test_the_denial_of_a_plain_commit_gives_the_command(both, alice, repo):
    denial = alice.bash("git add -A && git commit -m 'Round totals'").denial
    alice.bash(re.search(r"`(lain commit .*?)`", denial)[1])
    assert (committed(repo), repo.git("log", "-1", "--format=%s")) == (ALICES, "Round totals\n")


def test_an_agent_hears_of_the_commands_when_it_first_shares_a_file(alice, bob):
    assert "lain commit" not in alice.edit("pricing.py", "sum(items)", "sum(items, 0)").text
    assert "lain commit" in bob.edit("pricing.py", "title", "upper").text
    assert "lain commit" in alice.end_batch().text
    assert "lain commit" not in bob.edit("pricing.py", "upper", "lower").text


@pytest.mark.parametrize(
    ("alices", "bobs", "site"),
    [
        (("total(items)", "total(items, tax=0)"), ("(cart)\n", "(cart, tax=1)\n"), "checkout.py:5"),
        (
            ("def label", "def free():\n    return 0\n\n\ndef label"),
            ("import total", "import free, total"),
            "checkout.py:1",
        ),
        (("sum(items)", "sum(items) + 1"), ("+ 1", "+ 2"), "pricing.py:2"),
    ],
)
def test_a_change_that_needs_a_peers_waits_for_it(alice, bob, repo, alices, bobs, site):
    alice.edit("pricing.py", *alices)
    bob.edit(site.partition(":")[0], *bobs)
    before = state(repo)
    bob.bash("lain commit -m Use")
    assert re.search(f"{site} .*alice", bob.output) and "--with alice" in bob.output
    assert state(repo) == before
    alice.bash("lain commit -m Offer")
    assert "alice has committed" in bob.end_batch().text
    bob.bash("lain commit -m Use")
    assert repo.git("status", "--porcelain") == ""


def test_it_takes_what_a_script_wrote_earlier_in_the_same_command(both, alice, repo):
    script = "open('checkout.py', 'a').write('A = 1'); open('new.py', 'w').write('B = 2')"
    alice.bash(f'{sys.executable} -c "{script}" && lain commit -m Round')
    assert {"+A = 1", "+B = 2"} < set(committed(repo))
    assert changed_lines(repo.git("diff")) == BOBS


def test_it_takes_what_a_redirection_wrote_earlier_in_the_same_command(both, alice, repo):
    alice.bash("echo 'A = 1' >> checkout.py; echo 'B = 2' > new.py; lain commit -m Round")
    assert {"+A = 1", "+B = 2"} < set(committed(repo))
    assert changed_lines(repo.git("diff")) == BOBS


def test_an_entry_under_a_peers_new_heading_is_pointed_out(alice, bob):
    alice.edit("CHANGES.md", "- First", "## Next\n- Rounding\n\n## 1.0\n- First")
    bob.edit("CHANGES.md", "- Rounding\n", "- Rounding\n- Labels\n")
    bob.bash("lain commit --dry-run")
    assert "CHANGES.md:5 is under a heading that alice" in bob.output


def test_blank_lines_that_a_peer_closed_up_are_still_committed(alice, bob, repo):
    alice.edit("CHANGES.md", "- First", "## Next\n- Rounding\n\n\n## 1.0\n- First")
    bob.edit("CHANGES.md", "## 1.0", "## Soon\n- Labels\n\n## 1.0")
    bob.edit("CHANGES.md", "- Rounding\n\n\n## Soon\n", "- Rounding\n")
    alice.bash("lain commit -m rounding")
    assert "- Rounding\n\n\n## 1.0\n" in repo.git("show", "HEAD:CHANGES.md")
    bob.bash("lain commit -m labels")
    assert not repo.git("status", "--porcelain")


def test_with_takes_the_peers_change_too(alice, bob, repo):
    alice.edit("pricing.py", "total(items)", "total(items, tax=0)")
    bob.edit("checkout.py", "total(cart)", "total(cart, tax=1)")
    bob.bash("lain commit -m Both --with alice")
    assert len(committed(repo)) == 4 and repo.git("status", "--porcelain") == ""


def test_a_break_is_refused_with_whoever_has_mended_it(alice, bob, repo):
    alice.edit("pricing.py", "total(items)", "total(items, tax)")
    alice.bash("lain commit -m Tax")
    assert "checkout.py:5" in alice.output and "--force" in alice.output
    bob.edit("checkout.py", "total(cart)", "total(cart, 1)")
    alice.bash("lain commit -m Tax")
    assert "--with bob" in alice.output
    alice.bash("lain commit -m Tax --force")
    assert committed(repo) == ["-def total(items):", "+def total(items, tax):"]


def test_a_persons_lines_go_in_only_when_named(alice, repo):
    repo.write({"rates.py": "VAT = 20\n"})
    alice.edit("checkout.py", "from pricing", "from rates import VAT\nfrom pricing")
    alice.edit("rates.py", "20", "21")
    alice.bash("lain commit -m VAT")
    assert "a person" in alice.output
    alice.bash("lain commit -m VAT --with person")
    assert repo.git("status", "--porcelain") == ""


def test_a_formatter_owns_only_the_layout_of_lines_that_were_nobodys(alice, bob, repo):
    repo.commit({"names.py": "A = 'a'\nB = 'b'\n"})
    bob.edit("names.py", "B = 'b'\n", "B = 'b'\nC = 'c'\n")
    bob.stop()
    alice.bash(f"{sys.executable} -m ruff format --no-cache .")
    assert (repo / "names.py").read_text() == 'A = "a"\nB = "b"\nC = "c"\n'
    bob.bash("lain commit -m C")
    assert committed(repo) == ['+C = "c"']
    alice.bash("lain commit -m Format")
    assert "by inference" in alice.output and repo.git("status", "--porcelain") == ""


def test_the_pre_commit_tool_runs_and_never_touches_the_checkout(
    both, alice, repo, shell, tmp_path, monkeypatch
):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    repo.write({".pre-commit-config.yaml": PRE_COMMIT_CONFIG})
    repo.git("add", ".pre-commit-config.yaml")
    repo.git("commit", "-m", "Check")
    assert shell.run(sys.executable, "-m", "pre_commit", "install").returncode == 0
    alice.edit("pricing.py", ", 2)", ", 2)  # TODO")
    head, stamp = repo.git("rev-parse", "HEAD"), (repo / "pricing.py").stat().st_ctime_ns
    alice.bash("lain commit -m Round")
    assert "no todo" in alice.output and repo.git("rev-parse", "HEAD") == head
    assert (repo / "pricing.py").stat().st_ctime_ns == stamp
    alice.edit("pricing.py", "  # TODO", "")
    stamp = (repo / "pricing.py").stat().st_ctime_ns
    alice.bash("lain commit -m Round")
    assert "Passed" in alice.output and committed(repo) == ALICES
    assert (repo / "pricing.py").stat().st_ctime_ns == stamp


def test_hooks_see_the_branch_and_keep_their_stash_to_themselves(both, alice, repo, git_hook):
    git_hook("pre-commit", "git stash -q && git stash apply -q --index && ! grep -q upper *.py")
    git_hook("commit-msg", 'printf "\\nOn: %s\\n" "$(git branch --show-current)" >> "$1"')
    git_hook("post-commit", 'echo "made $(git rev-parse HEAD)"')
    alice.bash("lain commit -m Round")
    assert repo.git("log", "-1", "--format=%B").strip() == "Round\n\nOn: main"
    assert f"made {repo.git('rev-parse', 'HEAD')}" in alice.output
    assert repo.git("stash", "list") == ""


def test_a_post_commit_hook_in_the_settings_is_run(both, shell, repo, tmp_path):
    """Few releases of git run such hooks, so this looks at what git is asked."""
    spy, log = tmp_path / "spy/git", tmp_path / "asked"
    spy.parent.mkdir()
    spy.write_text(f'#!/bin/sh\necho "$*" >> {log}\nexec {shutil.which("git")} "$@"\n')
    spy.chmod(0o755)
    repo.git("config", "hook.tell.event", "post-commit")
    repo.git("config", "hook.tell.command", "true")
    shell.run("sh", "-c", f"PATH={spy.parent}:$PATH '{LAIN}' commit -m Round --agent alice")
    asked = log.read_text()
    assert "hook run --ignore-missing post-commit" in asked
    assert asked.count("--get-regexp ^hook") == 2  # in the checkout, and in the copy


def test_what_could_not_be_checked_of_the_others_changes_is_said(alice, bob, repo):
    repo.commit({"tax.py": "def tax(:\n    pass\n"})
    bob.write("tax.py", "def tax(n):\n    return n\n")
    alice.edit("pricing.py", "sum(items)", "round(sum(items), 2)")
    alice.bash("lain commit -m Round")
    assert "tax.py has a syntax error" in alice.output


@pytest.mark.parametrize("ending", ["git add pricing.py", "exit 1"])
def test_a_hooks_fixes_come_back(both, alice, bob, repo, git_hook, ending):
    fix = "sed 's/, 2)/, ndigits=2)/' pricing.py > fixed && mv fixed pricing.py"
    git_hook("pre-commit", f"grep -q ndigits pricing.py || {{ {fix}; {ending}; }}")
    alice.bash("lain commit -m Round")
    if ending == "exit 1":
        assert "try again" in alice.output
        alice.bash("lain commit -m Round")
    assert "+    return round(sum(items), ndigits=2)" in committed(repo)
    assert changed_lines(repo.git("diff", "HEAD")) == BOBS
    bob.bash("lain commit -m Shout")
    assert committed(repo) == BOBS


def test_a_hooks_layout_of_a_line_that_a_peer_rewrote(alice, bob, repo, git_hook):
    repo.commit({"names.py": "A = 'a'\nB = 'b'\n"})
    alice.edit("names.py", "A = 'a'", "A = 'alice'")
    bob.edit("names.py", "B = 'b'", "B = 'bob'")
    git_hook("pre-commit", """tr "'" '"' < names.py > fixed; mv fixed names.py; git add names.py""")
    alice.bash("lain commit -m A")
    bob.bash("lain commit -m B")
    assert repo.git("show", "HEAD:names.py") == 'A = "alice"\nB = "bob"\n'
    assert repo.git("status", "--porcelain") == ""


def test_two_commit_at_once_and_what_a_person_staged_stays_staged(both, shell, repo):
    staged = repo.git("show", "HEAD:pricing.py") + "# By hand\n"
    blob = repo.git("hash-object", "-w", "--stdin", stdin=staged).strip()
    repo.git("update-index", "--cacheinfo", f"100644,{blob},pricing.py")
    repo.write({"todo.txt": "Later\n"})
    repo.git("add", "todo.txt")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda it: shell.lain("commit", "-m", it, "--agent", it), ["alice", "bob"]))
    assert sorted([committed(repo), committed(repo, "HEAD~")]) == [ALICES, BOBS]
    assert changed_lines(repo.git("diff", "--cached")) == ["+# By hand", "+Later"]


def test_what_the_agent_staged_earlier_is_brought_up_to_date(alice, repo):
    alice.edit("pricing.py", "sum(items)", "sum(items, 0)")
    alice.bash("git add pricing.py && git mv CHANGES.md NEWS.md")
    alice.edit("pricing.py", "items, 0", "items, 0.0")
    alice.bash("lain commit -m Float")
    assert repo.git("status", "--porcelain") == ""


def test_head_may_move_while_the_hooks_run(both, alice, repo, git_hook):
    there = f"git -C '{repo.root}'"
    move = f"echo 1 > '{repo.root}/late'; {there} add late; {there} commit -qnm Late"
    git_hook("pre-commit", f"[ -e late ] || {{ {move}; }}")
    alice.bash("lain commit -m Round")
    assert repo.git("log", "-2", "--format=%s").split() == ["Round", "Late"]
    assert committed(repo) == ALICES and changed_lines(repo.git("diff", "HEAD")) == BOBS


@pytest.mark.parametrize(
    ("obstacle", "words"),
    [
        ("git rev-parse HEAD > .git/MERGE_HEAD", "merge is under way"),
        ("mkdir .git/rebase-merge", "rebase is under way"),
        ("git bisect start", "bisection is under way"),
        ("git config commit.gpgSign true; git config gpg.program false", "sign"),
        ("printf '#!/bin/sh\\nexit 1' > .git/hooks/commit-msg", "commit-msg hook refused"),
        ("printf '#!/bin/sh\\nexit 1' > .git/hooks/reference-transaction", "update-ref failed"),
    ],
)
def test_a_commit_that_cannot_be_made_changes_nothing(both, shell, repo, obstacle, words):
    repo.git("add", "CHANGES.md")
    shell.run("sh", "-c", f"{obstacle}; chmod +x .git/hooks/*")
    before = state(repo)
    assert words in shell.lain("commit", "-m", "Round", "--agent", "alice", exits=1).stderr
    assert state(repo) == before


def test_a_full_disk_changes_nothing(both, alice, shell, repo):
    alice.write("large.txt", random.Random(1).randbytes(20_000).hex())
    before = state(repo)
    done = shell.run("sh", "-c", f"ulimit -f 8; exec '{LAIN}' commit -m Round --agent alice")
    assert (done.returncode, state(repo)) == (1, before)
    assert "size limit" in done.stderr and "Traceback" not in done.stderr


def test_nothing_to_commit_and_a_dry_run(both, window, alice, repo):
    before, carol = state(repo), window("carol")
    carol.bash("lain commit -m Nothing")
    assert "nothing to commit" in carol.output
    alice.bash("lain commit --dry-run CHANGES.md")
    assert "CHANGES.md  +1 -0" in alice.output and state(repo) == before


@pytest.mark.parametrize("during", ["pre-commit", "post-index-change"])
def test_a_killed_commit_loses_nothing_and_the_next_clears_up(
    both, shell, repo, git_hook, tmp_path, during
):
    files, fifo = bytes_in(repo.root), tmp_path / "fifo"
    os.mkfifo(fifo)
    git_hook(during, f"[ ! -p {fifo} ] || {{ echo > {fifo}; cat {fifo}; }}")
    words = "commit", "-m", "Round", "--agent", "alice"
    killed = subprocess.Popen([LAIN, *words], cwd=repo.root, env=shell.env, start_new_session=True)
    fifo.read_text()
    with fifo.open("w"):
        os.killpg(killed.pid, signal.SIGKILL)
        killed.wait()
        fifo.unlink()
    assert bytes_in(repo.root) == files
    shell.lain(*words)
    assert committed(repo) == ALICES and repo.git("diff", "--cached") == ""
    assert not list(Path(shell.env["LAIN_HOME"]).glob("copies/*/busy-*"))


def test_a_first_commit_and_files_that_git_converts(alice, bob, repo):
    repo.git("checkout", "-q", "--orphan", "fresh")
    repo.git("rm", "-rfq", ".")
    repo.git("config", "core.autocrlf", "true")
    repo.git("config", "filter.loud.clean", "tr a-z A-Z")
    repo.git("config", "filter.loud.smudge", "tr A-Z a-z")
    alice.write(".gitattributes", "*.loud filter=loud\n")
    alice.write("a.loud", "quiet\n")
    alice.write("dos.txt", "one\r\ntwo\r\n")
    alice.bash("lain commit -m First")
    assert repo.git("cat-file", "-s", "HEAD:dos.txt") == "8\n"
    assert repo.git("show", "HEAD:a.loud") == "QUIET\n"
    alice.bash("printf 'three\\r\\n' >> dos.txt")
    bob.bash("printf 'four\\r\\n' >> dos.txt")
    bob.bash("lain commit -m Four")
    assert committed(repo) == ["+four"]


def test_the_pre_commit_guard_judges_lines(both, alice, repo, git_hook):
    git_hook("pre-commit", "exec lain hooks pre-commit")
    alice.bash("sh -c 'eval \"git com\"mit -am All'")
    alice.bash("sh -c 'eval \"git com\"mit -am All'")
    assert "work by bob" in alice.output
    assert not alice.bash("lain diff CHANGES.md | git apply --cached").denial
    assert not alice.bash("git commit -m Notes").denial
    assert committed(repo) == ALICES[:1]
    alice.bash("lain commit -m Round")
    assert committed(repo) == ALICES[1:]


@pytest.mark.parametrize(
    ("path", "text", "binding", "use"),
    [
        ("a.py", "import re\n\n\ndef f():\n    return 1\n", ("re\n", "re, os\n"), "os.sep"),
        (
            "a.ts",
            "import { a } from 'x';\n\nfunction f() {\n  return 1;\n}\n",
            ("a }", "a, b }"),
            "b(2)",
        ),
        (
            "a.go",
            "package m\n\nfunc F() int {\n\treturn 1\n}\n",
            ("m\n", 'm\n\nimport "os"\n'),
            "os.Getpid()",
        ),
        ("a.py", "def f():\n    return 1\n", ("f()", "f(n=0)"), "2 * n"),
        ("a.js", "function f() {\n  return 1;\n}\n", ("{\n", "{\n  const n = 0;\n"), "2 * n"),
    ],
    ids=["python", "typescript", "go", "parameter", "variable"],
)
def test_a_line_needs_the_name_that_a_peer_bound(alice, bob, repo, path, text, binding, use):
    repo.commit({path: text})
    alice.edit(path, *binding)
    bob.edit(path, "return 1", f"return {use}")
    bob.bash("lain commit -m Use")
    assert re.search(f"{path}:. .*alice: \\w+ is not there", bob.output)
    alice.bash("lain undo")
    assert "bob has built on it" in alice.output


def test_an_import_cannot_go_before_its_last_use(alice, bob, repo):
    repo.commit({"a.py": "import os\n\n\ndef f():\n    return os.sep\n"})
    bob.edit("a.py", "os.sep", "print()")
    alice.edit("a.py", "import os", "from rich import print")
    alice.bash("lain commit -m Tidy")
    assert "--with bob" in alice.output
    bob.bash("lain commit -am Print")
    assert committed(repo) == ["-    return os.sep", "+    return print()"]


@pytest.mark.parametrize("path", ["names.json", "names.py"])
def test_items_added_to_a_list_without_a_trailing_comma(alice, bob, repo, path):
    repo.commit({path: '[\n  "a"\n]\n'})
    alice.edit(path, '"a"', '"a",\n  "b"')
    bob.edit(path, '"b"', '"b",\n  "c"')
    bob.bash("lain commit -m C")
    assert "--with alice" in bob.output
    read = json.loads if path.endswith(".json") else ast.literal_eval
    for agent, names in (alice, "ab"), (bob, "abc"):
        agent.bash("lain commit -m Add")
        assert read(repo.git("show", f"HEAD:{path}")) == list(names)


def test_settings_that_parse_only_with_a_peers_lines(alice, bob, repo):
    repo.commit({"a.toml": "[a]\nx = 1\ny = 2\n"})
    alice.edit("a.toml", "x = 1\n", "")
    bob.edit("a.toml", "y = 2\n", "y = 2\nx = 3\n")
    bob.bash("lain commit -m X")
    assert "alice: the file does not parse" in bob.output


def test_paths_may_be_patterns_and_a_mistyped_one_is_refused(both, alice, repo):
    alice.bash("lain commit -m Some CHANGES.md pricng.py")
    assert "matches pricng.py" in alice.output
    alice.bash("lain commit -m Some '*.md'")
    assert committed(repo) == ALICES[:1]


def test_a_moved_folder_is_committed_whole(alice, bob, repo):
    repo.commit({"old/a.txt": "1\n2\n", "old/deep/b.txt": "b\n"})
    bob.edit("old/a.txt", "2", "two")
    repo.write({"old/by_hand.txt": "mine\n"})
    alice.read("old/a.txt")
    alice.read("old/by_hand.txt")
    time.sleep(0.05)  # Files that were stamped a tick ago would pass as the command's anyway.
    alice.bash("mv old new && echo c > new/c.txt")
    alice.bash("lain commit -m Move")
    assert repo.git("status", "--porcelain") == " M new/a.txt\n?? new/by_hand.txt\n"
    bob.bash("lain commit -m Two")
    assert committed(repo) == ["-2", "+two"]


def test_a_decorator_waits_for_its_new_function_and_no_other(alice, bob, repo):
    alice.edit("pricing.py", "def label", "def free():\n    return 0\n\n\ndef label")
    alice.edit("pricing.py", "total(items)", "total(items, tax=0)")
    bob.edit("pricing.py", "def total", "@staticmethod\ndef total")
    bob.bash("lain commit -m Old")
    assert committed(repo) == ["+@staticmethod"]
    bob.edit("pricing.py", "def free", "@staticmethod\ndef free")
    bob.bash("lain commit -m New")
    assert "--with alice" in bob.output
