import itertools

import pytest

from lain_server.impact import history
from lain_server.impact.co_change import Partner, co_change
from lain_server.repo.checkout import find_checkout
from tests.support.repo import Repo

_edits = itertools.count()


def touch(repo, *paths, times=1):
    for _ in range(times):
        filler = {path: "".join(f"{path} {n}\n" for n in range(20)) for path in paths}
        repo.commit({path: f"{filler[path]}{next(_edits)}\n" for path in paths})


def ask(repo, *paths):
    return co_change(find_checkout(repo.root), paths)


def test_a_pair_is_found_from_the_busy_file_and_from_the_quiet_one(repo):
    touch(repo, "busy.py", "quiet.sql", times=2)
    touch(repo, "busy.py", times=18)
    assert ask(repo, "quiet.sql").partners == [Partner("busy.py", 2, 1.0)]
    assert ask(repo, "busy.py").partners == [Partner("quiet.sql", 2, 0.1)]


def test_one_shared_commit_is_not_coupling(repo):
    touch(repo, "a.py", "b.py")
    assert ask(repo, "a.py").partners == []


def test_bulk_commits_are_skipped_but_their_renames_are_followed(repo):
    touch(repo, "a.py", "café b.py", times=2)
    crowd = [f"crowd/{n}.py" for n in range(history.BULK_FILES)]
    touch(repo, "a.py", *crowd, times=2)
    repo.git("mv", "a.py", "moved.py")
    touch(repo, "extra.py", *crowd)
    assert ask(repo, "moved.py").partners == [Partner("café b.py", 2, 1.0)]
    assert ask(repo, "café b.py").partners == [Partner("moved.py", 2, 1.0)]


def test_a_new_file_does_not_inherit_the_history_of_a_name_that_moved_away(repo):
    touch(repo, "a.py", "b.py", times=2)
    repo.git("mv", "a.py", "c.py")
    repo.commit()
    touch(repo, "a.py")
    assert ask(repo, "a.py").partners == []
    assert [partner.filepath for partner in ask(repo, "b.py").partners] == ["c.py"]


def test_deleted_partners_and_the_asked_files_are_left_out(repo):
    touch(repo, "a.py", "b.py", "gone.py", "kept.py", times=2)
    repo.write({"gone.py": None})
    assert [partner.filepath for partner in ask(repo, "a.py", "b.py").partners] == ["kept.py"]


@pytest.mark.parametrize("packed", [False, True])
def test_git_is_asked_again_only_when_head_moves(repo, monkeypatch, packed):
    for count in (2, 3):
        touch(repo, "a.py", "b.py", times=2 if count == 2 else 1)
        if packed:
            repo.git("pack-refs", "--all")
        assert ask(repo, "a.py").partners[0].count == count
    monkeypatch.setenv("PATH", "")
    assert ask(repo, "b.py").partners[0].count == 3


def test_only_recent_commits_are_read(repo, monkeypatch):
    monkeypatch.setattr(history, "MAX_COMMITS", 3)
    touch(repo, "a.py", "b.py", times=5)
    assert ask(repo, "a.py").partners[0].count == 3


def test_a_shallow_clone_says_so_until_it_is_deepened(repo, tmp_path):
    touch(repo, "a.py", "b.py", times=5)
    repo.git("clone", "-q", "--depth=2", repo.root.as_uri(), tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    assert ask(clone, "a.py").partners == []
    assert "shallow" in ask(clone, "a.py").caveats[0]
    clone.git("fetch", "-q", "--unshallow")
    assert ask(clone, "a.py").partners[0].count == 5
    assert ask(clone, "a.py").caveats == []


def test_a_repository_without_commits_says_so(tmp_path):
    repo = Repo(tmp_path)
    repo.git("init", "-q")
    assert "no commits" in ask(repo, "a.py").caveats[0]


def test_missing_git_is_a_caveat_and_not_an_error(repo, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "git is not installed" in ask(repo, "a.py").caveats[0]
