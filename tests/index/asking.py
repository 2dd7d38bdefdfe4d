"""Questions that the index's tests put to a live index."""

from lain_server.repo.checkout import find_checkout

CLOCK = {"clock.py": "def tick(): ...\ndef tock(): ...\n"}
TICKS = "from clock import tick\n"


def graph(indexes, repo):
    return indexes.attach(find_checkout(repo.root)).graph(wait=60)


def users(indexes, repo, name="tick"):
    with graph(indexes, repo) as fresh:
        assert fresh.complete
        return sorted({use.path for each in fresh.definitions(name) for use in fresh.users(each)})
