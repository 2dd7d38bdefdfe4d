"""Branches that are stacked, rebased, squashed or behind, and repositories in a bad way."""

import hashlib
import os
import shutil
import subprocess

import pytest

from lain_server.forecast import lines
from tests.support.coordinator import ToolError
from tests.support.repo import GIT_ENV, Repo


def rows(**changed):
    return "".join(f"{changed.get(f'r{number}', f'row {number}')}\n" for number in range(1, 21))


def states(report):
    return {row["name"]: row["state"] for row in report["branches"]}


def branch_from(side, name):
    side.git("worktree", "add", "-q", "-b", name, side.root.with_name(name))
    return Repo(side.root.with_name(name))


@pytest.fixture(autouse=True)
def _files(repo):
    repo.commit({"rows.txt": rows()})


@pytest.fixture
def a(repo, _files):
    side = repo.worktree("a")
    side.commit({"rows.txt": rows(r3="a")})
    return side


@pytest.fixture
def b(repo, _files):
    side = repo.worktree("b")
    side.commit({"rows.txt": rows(r3="b")})
    return side


def test_lines_are_given_as_each_branch_has_them(forecast, repo, a, b):
    b.write({"rows.txt": "new\nnew\n" + rows(r3="b")})
    repo.commit({"rows.txt": rows(r9="x\ny")})
    (finding,) = forecast()["conflicts"]
    assert [(it["branch"], it["line"]) for it in finding["sites"]] == [("a", 3), ("b", 5)]


def test_a_conflict_with_the_trunk_is_not_repeated_for_each_peer(forecast, repo, a):
    repo.commit({"rows.txt": rows(r3="main")})
    repo.worktree("c").commit({"rows.txt": rows(r3="main", r9="c")})
    report = forecast()
    assert (report["found"], report["order"]) == (["text a main rows.txt:3"], ["c", "a"])
    assert report["reasons"]["a"] == "must settle 1 conflict after main"


def test_a_stacked_branch_follows_its_base_and_inherits_no_findings(forecast, a, b):
    branch_from(b, "above").commit({"rows.txt": rows(r3="b2", r9="above")})
    report = forecast()
    assert report["found"] == ["text a b rows.txt:3"]
    assert report["order"].index("b") < report["order"].index("above")
    assert report["reasons"]["above"].startswith("is stacked on b")
    assert forecast("a", "above")["found"] == ["text a above rows.txt:3"]


def test_a_branch_stacked_on_commits_that_were_since_rebased(forecast, repo, a):
    branch_from(a, "above").commit({"rows.txt": rows(r3="a2")})
    repo.commit({"other.txt": "x\n"})
    a.git("rebase", "main")
    report = forecast()
    assert report["found"] == []
    assert "same work in different commits" in report["said"]
    assert report["order"] == ["a", "above"]


@pytest.mark.parametrize("how", ["merge --squash a", "cherry-pick main..a", "merge --no-ff a"])
@pytest.mark.parametrize("later", [rows(r3="later", r9="a"), None])
def test_a_landed_branch_gives_no_findings_whatever_came_later(forecast, repo, a, how, later):
    a.commit({"rows.txt": rows(r3="a", r9="a"), "new.txt": "a\n"})
    repo.commit({"other.txt": "x\n"})
    repo.git(*how.split())
    repo.commit()
    repo.commit({"rows.txt": later, "new.txt": None})
    repo.worktree("c").write({"new.txt": "c\n"})
    report = forecast()
    assert (report["found"], report["order"], report["caveats"]) == ([], ["c"], [])
    assert states(report)["a"] in ("landed", "empty")


def test_work_that_goes_on_after_a_squash_is_judged_by_itself(forecast, repo, a):
    repo.git("merge", "--squash", "a")
    repo.commit(message="squashed")
    a.commit({"rows.txt": rows(r3="a2")})
    report = forecast()
    assert report["found"] == [] and "git rebase --onto main" in report["said"]
    repo.commit({"rows.txt": rows(r3="main")})
    assert forecast()["found"] == ["text a main rows.txt:3"]


def test_moves_and_removals(forecast, repo, a, b):
    b.git("mv", "rows.txt", "moved.txt")
    (finding,) = forecast()["conflicts"]
    assert [it["path"] for it in finding["sites"]] == ["rows.txt", "moved.txt"]
    b.write({"moved.txt": None})
    assert forecast()["conflicts"][0]["detail"] == "b deletes this file, and a changes it"
    b.write({"rows.txt/inside": "x\n"})
    assert {row["path"] for row in forecast()["conflicts"]} == {"rows.txt"}


def test_the_trunk_is_the_remotes_head_at_its_newest(forecast, repo):
    repo.git("branch", "-m", "release")
    clone = repo.clone("clone")
    clone.git("branch", "main")
    clone.worktree("side").commit({"rows.txt": rows(r3="side")})
    assert forecast(repo=clone)["base"] == "release"
    repo.commit({"rows.txt": rows(r3="upstream")})
    clone.git("fetch", "-q")
    assert forecast(repo=clone)["found"] == ["text origin/release side rows.txt:3"]
    assert forecast(repo=clone, base="main")["found"] == []
    assert "--base" in forecast()["said"]


def test_plain_refs_and_a_detached_head_as_in_ci(forecast, repo, a, b):
    clone = repo.clone("ci")
    clone.git("checkout", "-q", "--detach", "origin/a")
    clone.git("tag", "v1", "origin/b")
    assert forecast("origin/a", "v1", repo=clone)["found"] == ["text origin/a v1 rows.txt:3"]
    assert forecast("HEAD", "origin/b", repo=clone)["found"] == [
        "text origin/b repo-ci (detached) rows.txt:3"
    ]


@pytest.mark.parametrize("path", ["sp ace/é ü.txt", "-dash", 'q"uo\\te', "new\nline", ":(top)*"])
def test_odd_names(forecast, repo, path):
    repo.commit({path: rows()})
    for name in ("fix/ünï-#1", "$(id);x"):
        repo.git("worktree", "add", "-q", "-b", name, root := repo.root.with_name(f"a b:{name[1]}"))
        Repo(root).write({path: rows(r3=name)})
    assert forecast()["found"] == [f"text $(id);x fix/ünï-#1 {path}:3"]


def test_line_ends_and_built_in_drivers_count_as_they_do_for_git(forecast, repo):
    repo.commit({".gitattributes": "*.txt text eol=crlf\nlog merge=union\n", "log": "old\n"})
    for name, row in (("a", {"r3": "a"}), ("b", {"r9": "b"})):
        text = rows(**row).replace("\n", "\r\n").encode()
        repo.worktree(name).write({"rows.txt": text, "log": f"{name}\nold\n"})
    report = forecast()
    assert (report["found"], report["caveats"]) == ([], [])


def test_nothing_is_written_in_the_repository_and_none_of_its_programs_run(
    forecast, repo, a, b, tmp_path
):
    def contents():
        files = (it for root in (repo, a, b) for it in root.root.rglob("*") if it.is_file())
        return {file: hashlib.sha1(file.read_bytes()).digest() for file in files}

    repo.commit({".gitattributes": "*.txt merge=mine filter=mine diff=mine\n"})
    a.git("merge", "-q", "main")
    a.write({"rows.txt": rows(r3="a2"), "new.txt": "x\n"})
    program = tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    program.chmod(0o755)
    repo.git("config", "core.splitIndex", "true")
    a.git("update-index", "--split-index")
    for hook in ("post-index-change", "reference-transaction", "pre-merge-commit", "post-merge"):
        shutil.copy(program, repo / f".git/hooks/{hook}")
    for key in ("merge.mine.driver", "filter.mine.clean", "diff.mine.textconv", "core.fsmonitor"):
        repo.git("config", key, program)
    before, report = contents(), forecast()
    assert report["found"] == ["text a b rows.txt:3"]
    assert "merge driver `mine` was not run" in report["said"]
    assert contents() == before and not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["nowhere", "--all", "main..a", "a:rows.txt", "", "x\ny"])
def test_an_unknown_ref_is_an_error(forecast, a, name):
    with pytest.raises(ToolError, match="Unknown ref"):
        forecast("a", name)
    with pytest.raises(ToolError, match="named 'nowhere'"):
        forecast(base="nowhere")


def test_unrelated_histories_are_named_and_the_rest_is_still_forecast(forecast, repo, a, b):
    root = repo.git("commit-tree", "-m", "other", "HEAD^{tree}").strip()
    report = forecast("a", "b", root)
    assert "unrelated histories" in report["said"] and not report["complete"]
    assert report["found"] == ["text a b rows.txt:3"] and states(report)[root] == "unknown"


def test_a_shallow_clone_is_named_until_it_is_deepened(forecast, repo, a, b):
    clone = repo.clone("shallow", "--depth=1", "--no-single-branch")
    report = forecast("origin/a", "origin/b", repo=clone)
    assert "shallow clone" in report["said"] and not report["complete"]
    clone.git("fetch", "-q", "--unshallow")
    report = forecast("origin/a", "origin/b", repo=clone)
    assert (report["found"], report["caveats"]) == (["text origin/a origin/b rows.txt:3"], [])


@pytest.mark.parametrize("command", ["rebase", "merge"])
def test_a_worktree_in_the_middle_of_something_counts_by_its_commits(forecast, a, b, command):
    subprocess.run(["git", command, "a"], cwd=b.root, env=os.environ | GIT_ENV, capture_output=True)
    report = forecast(repo=b)
    assert f"in the middle of a {command}" in report["said"]
    assert report["found"] == ["text a b rows.txt:3"]


def test_a_worktree_that_is_gone_counts_by_its_commits(forecast, a, b):
    forecast(repo=b)
    shutil.rmtree(b.root)
    report = forecast()
    assert f"{b.root} is gone" in report["said"] and report["found"] == ["text a b rows.txt:3"]


def test_an_old_git_is_named_to_the_asker_and_once_to_the_person(
    forecast, window, a, b, tmp_path, monkeypatch
):
    old, real = tmp_path / "bin/git", shutil.which("git")
    old.parent.mkdir()
    old.write_text(f"""#!/bin/sh
        case " $* " in *" version "*) echo git version 2.34.1 ;; *) exec {real} "$@" ;; esac""")
    old.chmod(0o755)
    monkeypatch.setenv("PATH", f"{old.parent}{os.pathsep}{os.environ['PATH']}")
    with pytest.raises(ToolError, match=r"need git 2\.38.*2\.34\.1"):
        forecast()
    bob = window("bob", repo=b)
    assert "need git 2.38" in bob.end_batch().notice
    assert bob.end_batch().notice == ""


def test_the_limit_on_branches_is_stated_when_it_is_reached(forecast, repo, a, b, monkeypatch):
    monkeypatch.setattr(lines, "MAX_BRANCHES", 1)
    report = forecast()
    assert "limit of 1 branches is reached" in report["said"] and not report["complete"]
    with pytest.raises(ToolError, match="at most 1 branches"):
        forecast("a", "b")


def test_a_repository_with_no_commit(forecast, tmp_path):
    (tmp_path / "new").mkdir()
    Repo(tmp_path / "new").git("init", "-q")
    with pytest.raises(ToolError, match="no commit yet"):
        forecast(repo=Repo(tmp_path / "new"))
