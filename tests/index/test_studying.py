import sys
import threading

from lain_server.index.tracker import best_watcher
from lain_server.repo.checkout import find_checkout
from tests.index.asking import CLOCK, TICKS, users


def test_a_study_gives_way_to_a_caller_and_leaves_the_answers_whole(indexes, repo):
    repo.commit(CLOCK | {"a.py": TICKS})
    assert users(indexes, repo, "tock") == []
    index, answers = indexes.attach(find_checkout(repo.root)), []
    caller = threading.Thread(target=lambda: answers.append(users(indexes, repo)))

    def endless(graph):
        caller.start()
        while True:
            graph.remember(object(), list)

    assert not index.study(endless)
    caller.join()
    assert answers == [["a.py"]]
    assert index.study(lambda graph: graph.file_users("clock.py"))


def test_changes_are_unknown_until_taken_up_and_across_indexes(indexes, repo):
    repo.commit(CLOCK)
    users(indexes, repo)
    index = indexes.attach(find_checkout(repo.root))
    version = index.version
    repo.write({"a.py": TICKS})
    assert index.changed_since(version) is None
    users(indexes, repo)
    assert index.changed_since(version) in ({"a.py"}, None)  # A scanning watcher is never sure.
    indexes.detach(repo.root)
    users(indexes, repo)
    assert indexes.attach(find_checkout(repo.root)).changed_since(version) is None


def test_writes_can_be_named_before_they_are_taken_up_and_are_not_lost_by_that(
    either_indexes, repo, watcher
):
    repo.commit(CLOCK | {"a.py": ""})
    assert users(either_indexes, repo) == []
    index = either_indexes.attach(find_checkout(repo.root))
    version, can_peek = index.version, watcher is best_watcher and sys.platform == "linux"
    repo.write({"a.py.tmp": TICKS})
    (repo / "a.py.tmp").rename(repo / "a.py")
    for _ in range(2):
        assert index.written_since(version) == ({"a.py"} if can_peek else None)
    assert users(either_indexes, repo) == ["a.py"]
    for path in ("b.py", "folder/c.py", ".gitignore"):  # Only git can say what these change.
        repo.write({path: "x\n"})
        assert index.written_since(version) is None
        users(either_indexes, repo)
