"""No edit is lost unseen. In most tests, alice read the file before bob changed it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from lain_server.operations import upkeep
from tests.support.repo import Repo

RULES = (
    "def can_read(user):\n    return True\n\n\n"
    "def can_delete(user):\n    return True\n\n\n"
    "NAME = 'rules'\n"
)
BOBS_LINE = "OWNER = 'bob'\n"
ALICES = RULES.replace("'rules'", "'access'")


@pytest.fixture(autouse=True)
def _files(repo, monkeypatch):
    monkeypatch.setenv("LAIN_GATE", "off")
    repo.commit({"rules.py": RULES, "other.py": "OTHER = 1\n"})


@pytest.fixture
def alice(window):
    agent = window("alice")
    agent.read("rules.py")
    return agent


@pytest.fixture
def bob(window, alice):
    return window("bob")


def add_line(bob, line=BOBS_LINE):
    assert not bob.edit("rules.py", "def can_delete", line + "def can_delete").denial


def text(repo, path="rules.py"):
    return (repo / path).read_text()


def take_way_back(agent, told):
    agent.bash(re.search(r"`(lain restore .*?)`", told)[1])


@pytest.fixture
def git_status(tmp_path, monkeypatch):
    """Have `git status` run a shell line first."""

    def precede(line):
        shim = tmp_path / "bin" / "git"
        shim.parent.mkdir()
        real = shutil.which("git")
        shim.write_text(
            f'#!/bin/sh\ncase " $* " in *" status "*) {line};; esac\nexec {real} "$@"\n'
        )
        shim.chmod(0o755)
        monkeypatch.setenv("PATH", f"{shim.parent}{os.pathsep}{os.environ['PATH']}")

    return precede


@pytest.fixture
def stalled_status(git_status, tmp_path, coordinator):
    """Stall `git status` until the function that this gives is called."""
    lock = tmp_path / "stall"

    def stall():
        lock.touch()
        git_status(f"while [ -e {lock} ]; do sleep 0.02; done")
        coordinator.answer_within(0.5)
        return lambda: (lock.unlink(), coordinator.answer_within(30), coordinator.settle())

    yield stall
    lock.unlink(missing_ok=True)


def test_scenario_28_the_same_line_in_another_place_is_not_the_change(alice, bob):
    bob.edit(
        "rules.py", "can_delete(user):\n    return True", "can_delete(user):\n    return False"
    )
    denial = alice.write("rules.py", RULES.replace("True", "False", 1)).denial
    assert "by bob" in denial and "+    return False" in denial


@pytest.mark.parametrize("before_our_hook", [True, False])
def test_scenario_29_a_formatted_line_is_still_its_authors(alice, bob, repo, before_our_hook):
    bob.begin_edit("rules.py", "def can_delete", BOBS_LINE + "def can_delete")
    raw = RULES.replace("def can_delete", BOBS_LINE + "def can_delete")
    repo.write({"rules.py": raw.replace("'", '"') if before_our_hook else raw})
    assert bob.after(originalFile=RULES).text == ""
    repo.write({"rules.py": raw.replace("'", '"')})
    denial = alice.write("rules.py", ALICES).denial
    assert "by bob" in denial and '+OWNER = "bob"' in denial
    assert not alice.write("rules.py", raw.replace("'rules'", "'access'")).denial


@pytest.mark.parametrize("by", ["alice's merge", "a person's merge", "a person's save"])
@pytest.mark.parametrize("has_read", [True, False])
def test_scenario_30_a_change_counts_whoever_brought_it(window, repo, by, has_read):
    changed = {"rules.py": BOBS_LINE + RULES}
    repo.worktree("side").commit(changed)
    alice = window("alice")
    alice.read("rules.py" if has_read else "other.py")
    if by == "alice's merge":
        alice.bash("git merge side")
    else:
        repo.git("merge", "side") if "merge" in by else repo.write(changed)
    is_own_doing = by == "alice's merge" and not has_read
    assert ("+OWNER" in alice.write("rules.py", ALICES).denial) != is_own_doing


@pytest.mark.parametrize("by_person", [True, False])
def test_scenario_31_a_read_during_a_stash_has_not_seen_it(alice, bob, repo, by_person):
    git = (lambda words: repo.git(*words.split()[1:])) if by_person else bob.bash
    add_line(bob)
    alice.read("rules.py")
    git("git stash")
    assert "overwrote" not in alice.read("rules.py").notice + bob.end_batch().text
    git("git stash pop")
    assert "by bob" in alice.write("rules.py", ALICES).denial


@pytest.mark.parametrize(
    ("command", "response", "is_seen"),
    [
        ("sed -n 500,600p rules.py", {}, False),
        ("cat rules.py; exit 1", {}, False),
        ("wc -l rules.py", {}, False),
        ("git show HEAD:rules.py", {}, False),
        ("cat rules.py", {"stdout": "", "backgroundTaskId": "b1"}, False),
        ("cat other.py rules.py", {"persistedOutputPath": "/tmp/out"}, False),
        ("cat other.py rules.py", {}, True),
        ("grep OWNER rules.py", {}, True),
        ("grep -rn OWNER --include '*.py' .", {}, True),
        ("cat -n rules.py | sed -n 4,6p", {}, True),
        ("git diff", {}, True),
    ],
)
def test_scenario_32_a_command_shows_what_it_printed(alice, bob, repo, command, response, is_seen):
    repo.commit({"other.py": "# padding\n" * 4000})
    add_line(bob)
    alice.before("Bash", command=command)
    done = subprocess.run(command, shell=True, cwd=repo.root, capture_output=True, text=True)
    alice.after(
        "PostToolUse" + "Failure" * bool(done.returncode), **{"stdout": done.stdout} | response
    )
    assert bool(alice.write("rules.py", ALICES).denial) != is_seen


@pytest.mark.parametrize(
    "file",
    [
        {"content": RULES[:30], "startLine": 1, "numLines": 10, "totalLines": 10},
        {
            "content": RULES[:36],
            "startLine": 1,
            "numLines": 2,
            "totalLines": 11,
            "truncatedByTokenCap": True,
        },
        {"content": RULES, "startLine": 1, "numLines": 10, "totalLines": 10},
        {"startLine": 1, "numLines": 3, "totalLines": 11},
    ],
)
def test_scenario_32_a_read_shows_what_its_payload_holds(alice, bob, repo, file):
    add_line(bob)
    given = {"file_path": str(repo / "rules.py")}
    alice.hook("PostToolUse", tool_name="Read", tool_input=given, tool_response={"file": file})
    assert "+OWNER" in alice.write("rules.py", ALICES).denial


def test_a_line_that_the_search_tool_printed_is_seen(alice, bob):
    add_line(bob)
    search = {"tool_name": "Grep", "tool_input": {}, "tool_response": "rules.py:5:OWNER = 'bob'"}
    alice.hook("PostToolBatch", tool_calls=[search])
    assert not alice.write("rules.py", ALICES).denial


def test_a_repeated_line_printed_from_elsewhere_is_not_seen(alice, bob):
    bob.edit("rules.py", "NAME", "def can_list(user):\n    return True\n\n\nNAME")
    alice.bash("head -n 2 rules.py; grep can_list rules.py")
    assert "+    return True" in alice.write("rules.py", ALICES).denial


def test_scenario_33_a_read_is_matched_to_where_lines_are_now(alice, bob):
    add_line(bob)
    padding = "".join(f"PAD_{number} = 0\n" for number in range(100))
    alice.edit("rules.py", "def can_read", padding + "def can_read")
    alice.read("rules.py", 1, 10)
    assert "+OWNER" in alice.write("rules.py", padding + ALICES).denial


@pytest.mark.parametrize("source", ["compact", "clear"])
def test_a_lost_context_has_seen_nothing_but_keeps_its_own_work(alice, bob, source):
    alice.edit("other.py", "1", "2")
    add_line(bob)
    alice.read("rules.py")
    alice.hook("SessionStart", source=source)
    assert alice.write("rules.py", ALICES).denial
    assert not alice.write("other.py", "OTHER = 3\n").denial


def test_rewriting_a_line_unseen_is_not_seeing_it(alice, bob):
    add_line(bob)
    alice.bash("sed -i.bak s/OWNER/HOLDER/ rules.py")
    assert "by bob" in alice.write("rules.py", ALICES).denial


@pytest.mark.parametrize("rewritten", [RULES + "X = 1\n", ALICES])
def test_a_deletion_is_a_change_too(alice, bob, rewritten):
    bob.edit("rules.py", "NAME = 'rules'\n", "")
    assert "-NAME = 'rules'" in alice.write("rules.py", rewritten).denial


def test_scenario_34_work_done_during_a_permission_prompt_can_be_brought_back(alice, bob, repo):
    assert not alice.before("Bash", command="git reset --hard").denial
    add_line(bob)
    repo.git("reset", "--hard")
    assert "overwrote bob's change" in alice.after().context
    told = bob.end_batch().context
    assert "alice overwrote your change" in told
    take_way_back(bob, told)
    assert BOBS_LINE in text(repo)


def test_scenario_35_a_failing_git_pauses_a_reset(alice, bob, git_status):
    add_line(bob)
    git_status("echo 'fatal: detected dubious ownership' >&2; exit 128")
    denial = alice.before("Bash", command="git reset --hard").denial
    assert "dubious ownership" in denial and "bob: rules.py" in denial
    assert not alice.before("Bash", command="git reset --hard").denial
    assert "not checked" in alice.before("Bash", command="git commit -am all").context


def test_scenario_35_a_slow_git_pauses_a_reset(alice, bob, stalled_status):
    add_line(bob)
    stalled_status()
    assert "could not check" in alice.before("Bash", command="git reset --hard").denial


@pytest.mark.parametrize("mode", ["pause", "block", "advise"])
def test_scenario_36_a_persons_edits_pause_a_reset_once(window, repo, mode):
    alice = window("alice", LAIN_CONFLICTS=mode)
    repo.write({"rules.py": ALICES})
    assert not alice.before("Bash", command="git commit -am theirs").denial
    first = alice.bash("git reset --hard")
    assert "rules.py" in first.text and bool(first.denial) == (mode != "advise")
    said = alice.bash("git reset --hard") if first.denial else first
    assert not said.denial and text(repo) == RULES
    take_way_back(alice, said.notice)
    assert text(repo) == ALICES


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("noticed_by", ["a hook", "upkeep"])
def test_scenario_37_old_bytes_over_a_change_are_told_once(
    bob, repo, coordinator, committed, noticed_by
):
    add_line(bob)
    repo.commit() if committed else None
    repo.write({"rules.py": RULES})
    if noticed_by == "upkeep":
        coordinator.run(upkeep.sweep)
        repo.write({"rules.py": ALICES})
    said = bob.end_batch()
    assert (
        "overwrote your change to rules.py" in said.context
        and "may have been meant" in said.context
    )
    assert "overwrote bob's change to rules.py" in said.notice
    assert bob.end_batch().text == ""
    take_way_back(bob, said.context)
    assert BOBS_LINE in text(repo) and ("'access'" in text(repo)) == (noticed_by == "upkeep")


@pytest.mark.parametrize(
    "commands",
    ["commit -am work; switch -c old HEAD~1", "commit -am work; revert --no-edit HEAD", "stash"],
)
def test_what_git_keeps_is_not_lost(bob, repo, commands):
    add_line(bob)
    for command in commands.split("; "):
        repo.git(*command.split())
    said = bob.end_batch()
    assert "overwrote" not in said.text + said.notice


@pytest.mark.parametrize("command", ["python gen.py", "sed -i -f add.sed rules.py"])
@pytest.mark.parametrize("ending", ["background", "monitor", "interrupt"])
def test_scenario_38_a_write_that_outlasts_its_call_is_its_agents(
    alice, bob, repo, command, ending
):
    bob.before("Bash", command=command)
    if ending == "background":
        bob.after(stdout="", backgroundTaskId="b1")
    else:
        bob.end_batch() if ending == "monitor" else bob.hook("Interrupt")
    repo.write({"rules.py": BOBS_LINE + RULES})
    assert "by bob" in alice.write("rules.py", ALICES).denial
    assert "bob: rules.py" in alice.bash("git reset --hard").denial


def test_a_refused_command_explains_no_later_change(alice, bob, repo):
    bob.before("Bash", command="make")
    bob.hook("PostToolBatch", tool_calls=[bob.last_call | {"tool_response": "The user said no."}])
    repo.write({"rules.py": BOBS_LINE + RULES})
    assert "a person" in bob.write("rules.py", ALICES).denial


@pytest.mark.parametrize(
    ("tool", "given", "is_denied"),
    [
        ("PowerShell", {"command": "git reset --hard"}, True),
        ("PowerShell", {"command": "Set-Content -Path .\\rules.py -Value 'x = 1'"}, True),
        ("PowerShell", {"command": "'x' | Out-File rules.py -Encoding utf8"}, True),
        ("PowerShell", {"command": "Remove-Item -Force other.py,rules.py"}, True),
        ("PowerShell", {"command": "Copy-Item -Destination rules.py other.py"}, True),
        ("PowerShell", {"command": "Remove-Item rules.py -WhatIf; Get-Content rules.py"}, False),
        ("PowerShell", {"command": "Add-Content rules.py 'x = 1'"}, False),
        ("ExitWorktree", {"action": "remove", "discard_changes": True}, True),
        ("ExitWorktree", {"action": "keep"}, False),
    ],
)
def test_scenario_38_other_tools_are_guarded(alice, bob, tool, given, is_denied):
    add_line(bob)
    assert ("bob" in alice.before(tool, **given).denial) == is_denied


def test_scenario_39_a_restore_tells_whose_lines_it_drops(alice, bob, window, repo):
    alice.edit("rules.py", "'rules'", "'access'")
    add_line(bob)
    (person := window("person")).bash("lain restore rules.py --agent alice")
    assert text(repo) == ALICES and "overwrote work by bob" in person.output
    alice.edit("rules.py", "def can_read", "LATER = 1\ndef can_read")
    take_way_back(bob, bob.end_batch().context)
    assert all(part in text(repo) for part in (BOBS_LINE, "'access'", "LATER"))
    assert "by bob" in alice.write("rules.py", ALICES).denial


def test_scenario_40_a_script_that_builds_on_a_line_is_silent(alice, bob, repo):
    def install(agent, *names):
        entries = ",\n".join(f'    "{name}": "^1.0.0"' for name in names)
        agent.before("Bash", command="npm install")
        manifest = f'{{\n  "dependencies": {{\n{entries}\n  }}\n}}\n'
        repo.write({"package.json": manifest, "lock": f'content-hash = "{hash(names):x}"\n'})
        return agent.after()

    install(alice, "a")
    repo.commit()
    said = install(bob, "a", "b") + install(alice, "a", "b", "c")
    add_line(bob, "OWNERS = listed('bob', 'carol')\n")
    repo.write(
        {"rules.py": text(repo).replace("('bob', 'carol')", '(\n    "bob",\n    "carol",\n)')}
    )
    said += bob.end_batch() + alice.end_batch()
    assert (said.text, said.notice) == ("", "")
    assert "by bob" in alice.write("rules.py", ALICES).denial


@pytest.mark.parametrize("new", ["'access'", "'policy'"])
def test_scenario_41_work_that_was_thrown_away_is_nobodys(alice, bob, window, repo, new):
    window("carol").read("other.py")
    alice.edit("rules.py", "'rules'", "'access'")
    repo.git("checkout", "rules.py")
    alice.hook("SessionEnd")
    bob.edit("rules.py", "'rules'", new)
    assert bob.bash("git commit -am rename").text == ""


@pytest.mark.parametrize(
    ("command", "is_denied"),
    [
        ("git reset --hard --recurse-submodules", True),
        ("git submodule update --force", True),
        ("git submodule update --init --recursive -f lib", True),
        ("git submodule foreach git reset --hard", True),
        ("git submodule deinit -f --all", True),
        ("git checkout -f --recurse-submodules main", True),
        ("git -C lib checkout-index -a -f", True),
        ("cd lib && git read-tree --reset -u HEAD", True),
        ("git reset --hard", False),
        ("git submodule update", False),
    ],
)
def test_scenario_42_a_submodules_work_is_guarded(alice, bob, repo, tmp_path, command, is_denied):
    library = Repo.create(tmp_path / "library", {"lib.py": "LIB = 1\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "lib")
    repo.commit()
    bob.edit("lib/lib.py", "1", "2")
    assert ("bob: lib.py" in alice.before("Bash", command=command).denial) == is_denied
    if command == "git reset --hard":
        repo.git("config", "submodule.recurse", "true")
        assert "bob: lib.py" in alice.before("Bash", command=command).denial


@pytest.mark.parametrize("committed", [False, True])
def test_scenario_43_a_removed_worktrees_files_can_be_restored_elsewhere(
    alice, window, repo, committed
):
    side = repo.worktree("side")
    bob = window("bob", repo=side)
    add_line(bob)
    bob.write("new/notes.md", "notes\n")
    side.commit() if committed else None
    said = alice.bash("for each in $(ls -d ../repo-*); do git worktree remove --force $each; done")
    told = bob.hook("UserPromptSubmit").context
    assert ("overwrote" in said.context, "overwrote" in told) == (not committed, not committed)
    if not committed:
        take_way_back(alice, told)
        recovered = Path(f"{side.root}-recovered")
        assert (recovered / "rules.py").read_text() == RULES.replace(
            "def can_delete", BOBS_LINE + "def can_delete"
        )
        assert (recovered / "new/notes.md").read_text() == "notes\n"


@pytest.mark.parametrize("is_slow", [False, True])
def test_scenario_44_every_file_of_a_command_is_assessed(window, repo, stalled_status, is_slow):
    files = {f"m{n}.py": f"def f{n}(a):\n    return a\n" for n in range(11)}
    repo.commit(files | {f"use{n}.py": f"from m{n} import f{n}\n\nf{n}(1)\n" for n in range(11)})
    alice = window("alice", LAIN_GATE="advise")
    go_on = stalled_status() if is_slow else lambda: None
    said = alice.bash("ls m*.py | sort | xargs sed -i.bak 's/(a)/(a, b)/'")
    go_on()
    said += alice.end_batch()
    assert [n for n in range(11) if f"use{n}.py:3" not in said.context] == []


def test_scenario_45_thirty_files_are_one_message_and_one_command(alice, bob, repo):
    names = [f"part_{number}.txt" for number in range(30)]
    repo.commit(dict.fromkeys(names, "base\n"))
    for name in names:
        bob.edit(name, "base\n", "base\nwritten by bob\n")
    clobber = "[open(f, 'w').write('generated') for f in glob.glob('part_*')]"
    alice.bash(f'python -c "import glob; {clobber}"')
    told = bob.end_batch().context
    assert told.count("lain:") == 1 and "30 files" in told and all(name in told for name in names)
    take_way_back(bob, told)
    assert {text(repo, name) for name in names} == {"base\nwritten by bob\n"}


def test_scenario_46_a_long_file_is_judged_by_line(alice, bob, repo):
    lock = "".join(f'[[package]]\nname = "p{n}"\nversion = "1.0"\n\n' for n in range(12_000))
    repo.commit({"uv.lock": lock})
    alice.read("uv.lock")
    for n in range(0, 12_000, 200):
        bob.edit("uv.lock", f'"p{n}"\nversion = "1.0"', f'"p{n}"\nversion = "2.0"')
    assert '+version = "2.0"' in alice.write("uv.lock", lock + "# sorted\n").denial


def test_scenario_46_a_file_over_the_limit_is_named_as_unprotected(bob, repo):
    repo.write({"dump.sql": b"INSERT 1;\n" * 1_700_000})
    said = bob.edit("dump.sql", "INSERT 1", "INSERT 2")
    assert (
        "dump.sql is over 16 MiB, so it is unprotected" in said.context
        and "unprotected" in said.notice
    )


def test_scenario_47_an_unfinished_check_says_so_and_reports_later(window, repo, coordinator):
    repo.commit({"use.py": "from rules import can_read\n\ncan_read(1)\n"})
    alice = window("alice")
    alice.edit("rules.py", "can_read(user)", "can_read(user, item)")
    with coordinator.busy_index(repo.root):
        coordinator.answer_within(0.2)
        assert "unfinished" in alice.stop().context
    coordinator.answer_within(30)
    assert "Still broken: use.py:3" in alice.stop(again=True).context
    assert alice.stop(again=True).text == ""


@pytest.mark.parametrize("by", ["an edit", "a script"])
def test_scenario_48_a_restore_writes_the_working_form(alice, bob, repo, by):
    for side in ("clean", "smudge"):
        repo.git("config", f"filter.rot.{side}", "tr a-z n-za-m")
    repo.commit({".gitattributes": "*.dat filter=rot\n", "model.dat": "weights\n"})
    if by == "an edit":
        assert not bob.write("model.dat", "retrained\n").denial
    else:
        bob.bash("""python -c "open('model.dat', 'w').write('retrained')" """)
    bob.bash("lain restore model.dat")
    assert text(repo, "model.dat") == "weights\n"


def test_scenario_49_an_idle_teammate_keeps_its_deliberate_claims(window, coordinator):
    lead = window("lead")
    teammate = lead.subagent("t1")
    teammate.hook("SubagentStart", agent_type="researcher")
    teammate.call("claim_files", files=["rules.py"])
    for _ in range(2):
        teammate.stop()
        lead.hook("TeammateIdle", teammate_name="researcher")
        assert "held by researcher" in window().begin_edit("rules.py").denial
    lead.hook("SessionEnd")
    assert coordinator.call("list_occupancy") == []


def test_scenario_49_a_turn_that_ends_in_an_error_ends_its_claims(window, coordinator):
    alice = window("alice", LAIN_HOLD="turn")
    alice.edit("rules.py", "'rules'", "'access'")
    alice.hook("StopFailure", error="overloaded")
    assert coordinator.call("list_occupancy") == []
