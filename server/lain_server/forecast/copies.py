"""Find the commits of a branch that another has already, squashed or rebased. It blocks."""

from collections.abc import Iterator
from itertools import islice

from lain_server.repo.trials import TrialStore

_OWN_COMMITS, _THEIR_COMMITS, _TRIES = 100, 2000, 60


def last_copied(store: TrialStore, branch: str, into: str) -> str:
    """The newest commit of `branch` whose whole work some commit of `into` holds, if any.

    Merging it into that commit changes nothing. What `into` did to those lines later is then no
    conflict.
    """
    if not (own := store.history(branch, into, _OWN_COMMITS)):
        return ""
    theirs = store.history(into, branch, _THEIR_COMMITS)
    for commit, holder in islice(_candidates(store, own, theirs, into), _TRIES):
        merge = store.merge(holder, commit)
        if not merge.conflicts and not store.differences(holder, merge.tree):
            return commit
    return ""


def _candidates(
    store: TrialStore,
    own: list[tuple[str, set[str]]],
    theirs: list[tuple[str, set[str]]],
    into: str,
) -> Iterator[tuple[str, str]]:
    """A copy is complete at a commit that touches its files, once all of them have been touched."""
    touched = set[str]().union(*(paths for _, paths in theirs))
    for commit, last_paths in reversed(own):
        if touched.isdisjoint(last_paths):
            continue
        wanted = store.differences(store.merge_base(commit, into), commit).keys()
        missing = set(wanted)
        holders = []
        for holder, paths in theirs:
            missing -= paths
            if not missing and not paths.isdisjoint(wanted):
                holders.append(holder)
        # A squash touches them all at once, so the likeliest come first.
        sizes = {holder: len(paths ^ set(wanted)) for holder, paths in theirs if holder in holders}
        yield from ((commit, it) for it in sorted(holders, key=sizes.__getitem__)[: _TRIES // 6])
