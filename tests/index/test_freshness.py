import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from lain_server.index.service import Indexes
from lain_server.index.watching import CannotWatch, ScanningWatcher
from lain_server.repo.checkout import find_checkout
from tests.index.asking import CLOCK, TICKS, graph, users
from tests.support.repo import Repo


@pytest.fixture
def ask(either_indexes, repo):
    repo.commit(CLOCK | {"app.py": TICKS})
    assert users(either_indexes, repo) == ["app.py"]
    return lambda name="tick": users(either_indexes, repo, name)


def test_an_edit_of_the_same_size_and_time_is_seen(ask, repo):
    before = (repo / "app.py").stat()
    repo.write({"app.py": "from clock import tock\n"})
    os.utime(repo / "app.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (ask("tick"), ask("tock")) == ([], ["app.py"])


def test_a_scan_sees_a_quick_second_edit_where_the_clock_is_coarse(tmp_path, repo):
    def watcher(checkout):
        return ScanningWatcher(checkout.root, stamp=lambda status: (status.st_ino, status.st_size))

    repo.write(CLOCK | {"app.py": TICKS})
    with closing(Indexes(tmp_path / "home", watcher)) as indexes:
        assert users(indexes, repo) == ["app.py"]
        repo.write({"app.py": "from clock import tock\n"})
        assert users(indexes, repo) == []


def test_new_moved_and_removed_folders_are_followed(ask, repo):
    repo.write({"a/b/job.py": TICKS})
    assert ask() == ["a/b/job.py", "app.py"]
    (repo / "a").rename(repo / "c")
    assert ask() == ["app.py", "c/b/job.py"]
    repo.write({"c/b/other.py": TICKS})
    assert ask() == ["app.py", "c/b/job.py", "c/b/other.py"]
    shutil.rmtree(repo / "c")
    assert ask() == ["app.py"]


def test_a_file_in_a_folder_that_was_empty_is_seen(ask, repo):
    (repo / "later/on").mkdir(parents=True)
    ask()
    repo.write({"later/on/job.py": TICKS})
    assert ask() == ["app.py", "later/on/job.py"]


def test_a_branch_switch_and_a_rebase_are_seen(ask, repo):
    repo.git("switch", "-qc", "feature")
    repo.commit({"feature/job.py": TICKS})
    assert ask() == ["app.py", "feature/job.py"]
    repo.git("switch", "-q", "main")
    assert ask() == ["app.py"]
    repo.commit({"app.py": ""})
    repo.git("rebase", "-q", "main", "feature")
    assert ask() == ["feature/job.py"]


def test_a_new_module_takes_over_an_import_that_was_resolved_before(ask, repo):
    repo.write({"jobs/run.py": TICKS})
    assert ask() == ["app.py", "jobs/run.py"]
    repo.write({"jobs/clock.py": "tick = 1\n"})
    assert ask("tock") == []
    repo.write({"jobs/run.py": "from clock import tock\n", "jobs/clock.py": None})
    assert ask("tock") == ["jobs/run.py"]


def test_ignore_rules_count_as_they_change(ask, repo):
    repo.write({".gitignore": "out/\n", "out/made.py": TICKS})
    assert ask() == ["app.py"]
    repo.write({".gitignore": ""})
    assert ask() == ["app.py", "out/made.py"]
    repo.write({".git/info/exclude": "made.py\n"})
    assert ask() == ["app.py"]


def test_an_ignored_file_counts_while_it_is_tracked(ask, repo):
    repo.write({".gitignore": "out/\n", "out/deep/made.py": TICKS})
    assert ask() == ["app.py"]
    repo.git("add", "-f", "out/deep/made.py")
    assert ask() == ["app.py", "out/deep/made.py"]
    repo.write({"out/deep/made.py": "from clock import tock\n"})
    assert ask("tock") == ["out/deep/made.py"]
    repo.git("rm", "-qf", "--cached", "out/deep/made.py")
    assert ask("tock") == []


def test_installed_packages_are_left_out_even_when_not_ignored(ask, repo):
    repo.write({"env/lib/site-packages/x.py": TICKS, "node_modules/y.py": TICKS})
    assert ask() == ["app.py"]


def test_repositories_and_worktrees_inside_the_checkout_are_not_part_of_it(ask, repo):
    repo.git("worktree", "add", "-q", ".claude/worktrees/one")
    inner = Repo.create(repo / "inner", {"job.py": TICKS})
    assert ask() == ["app.py"]
    inner.write({"more.py": TICKS})
    assert ask() == ["app.py"]
    shutil.rmtree(inner / ".git")
    assert ask() == ["app.py", "inner/job.py", "inner/more.py"]


def test_a_link_follows_its_target(ask, repo):
    (repo / "link.py").symlink_to("app.py")
    assert ask() == ["app.py", "link.py"]
    repo.write({"app.py": ""})
    assert ask() == []


def test_a_deleted_checkout_says_so_and_recovers_when_it_is_back(either_indexes, repo):
    repo.write(CLOCK)
    index = either_indexes.attach(find_checkout(repo.root))
    with index.graph(60) as before:
        assert list(before.files()) == ["clock.py"]
    shutil.rmtree(repo.root)
    with index.graph(60) as gone:
        assert not gone.files()
        assert "no longer exists" in gone.caveats()[0]
    Repo.create(repo.root, CLOCK | {"app.py": TICKS})
    assert users(either_indexes, repo) == ["app.py"]
    with index.graph(60) as back:
        assert back.caveats() == []


def test_without_git_files_are_still_indexed_and_the_answer_says_how(indexes, repo, monkeypatch):
    repo.write(CLOCK | {"pkg/app.py": TICKS, ".venv/x.py": TICKS})
    monkeypatch.setenv("PATH", "")
    assert users(indexes, repo) == ["pkg/app.py"]
    repo.write({"new.py": TICKS})
    assert users(indexes, repo) == ["new.py", "pkg/app.py"]
    with graph(indexes, repo) as fresh:
        assert "git is not installed" in fresh.caveats()[0]


def test_when_watches_run_out_answers_stay_fresh(tmp_path, repo):
    class Limited(ScanningWatcher):
        def watch(self, folder):
            if self.watched():
                raise CannotWatch
            super().watch(folder)

    repo.write(CLOCK)
    with closing(Indexes(tmp_path / "home", lambda checkout: Limited(checkout.root))) as indexes:
        assert users(indexes, repo) == []
        repo.write({"a/job.py": TICKS})
        assert users(indexes, repo) == ["a/job.py"]
        repo.write({"a/job.py": ""})
        assert users(indexes, repo) == []


@pytest.mark.skipif(sys.platform != "linux", reason="inotify is Linux's")
def test_a_write_after_the_event_queue_overflowed_is_seen(indexes, repo):
    repo.write(CLOCK | {"app.py": "", "one": "", "two": ""})
    assert users(indexes, repo) == []
    capacity = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    for number in range(capacity + 1):
        os.utime(repo / ("one", "two")[number % 2])
    repo.write({"app.py": TICKS})
    assert users(indexes, repo) == ["app.py"]


def test_the_feed_names_what_was_written_and_nothing_else(either_indexes, repo):
    repo.commit(CLOCK | {"notes.md": "", "old.py": "", ".gitignore": "*.log\n"})
    with graph(either_indexes, repo) as before:
        version = before.version
    repo.write({"notes.md": "x", "old.py": None, "new.py": "", "run.log": "x"})
    repo.git("add", "-A")
    with graph(either_indexes, repo) as after:
        assert after.changed_since(version) == {"notes.md", "old.py", "new.py"}
        assert after.changed_since(after.version) == set()


def test_a_question_that_cannot_wait_says_that_indexing_goes_on(indexes, repo):
    repo.write(CLOCK)
    index = indexes.attach(find_checkout(repo.root))
    with index.graph(wait=0) as early:
        assert not early.complete
        assert "Still indexing" in early.caveats("clock.py")[0]
    users(indexes, repo)
    assert (index.progress().state, index.progress().files) == ("ready", 1)


def test_scenario_19_queries_during_reindexing_each_see_a_whole_snapshot(indexes, repo):
    callers = [f"caller_{number}.py" for number in range(80)]
    repo.write(CLOCK | {path: f"{TICKS}# {path}" for path in callers})
    assert len(users(indexes, repo)) == len(callers)
    repo.write({path: f"from clock import tock\n# {path}" for path in callers})

    def count(wait):
        with indexes.attach(find_checkout(repo.root)).graph(wait) as seen:
            counts = [len(seen.users(seen.definitions(name)[0])) for name in ("tick", "tock")]
            return seen.complete, *counts

    with ThreadPoolExecutor(6) as threads:
        answers = list(threads.map(count, [0, 0, 0, 60, 60, 60]))
    assert set(answers) <= {(False, 80, 0), (False, 0, 80), (True, 0, 80)}
    assert answers[3:] == [(True, 0, 80)] * 3


def test_each_worktree_has_its_own_graph(indexes, repo):
    repo.commit(CLOCK)
    other = repo.worktree("other")
    other.write({"app.py": TICKS})
    assert (users(indexes, repo), users(indexes, other)) == ([], ["app.py"])
    assert repo.git("status", "--porcelain", "--ignored") == ""
