"""Files that tend to change in the same commits."""

import os
from collections import Counter
from collections.abc import Sequence

import msgspec

from lain_server.common.text import listed, plain
from lain_server.impact.history import History, history_of
from lain_server.repo.checkout import Checkout

MIN_COMMITS = 2
MIN_SHARE = 0.2


class Partner(msgspec.Struct, frozen=True):
    filepath: str
    count: int
    confidence: float
    """The share of the asked file's commits that changed this one too."""


class CoChange(msgspec.Struct, frozen=True):
    partners: list[Partner]
    caveats: list[str]


def co_change(checkout: Checkout, paths: Sequence[str]) -> CoChange:
    """Partners of any of `paths` that still exist, strongest first."""
    history = history_of(checkout)
    pairs = [partner for path in paths for partner in _partners(history, path)]
    strongest: dict[str, Partner] = {}
    for partner in sorted(pairs, key=lambda p: (-p.confidence, -p.count, p.filepath)):
        if partner.filepath not in paths and os.path.lexists(checkout.root / partner.filepath):
            strongest.setdefault(partner.filepath, partner)
    caveats = list(history.caveats)
    if not caveats and (unseen := [plain(p) for p in paths if p not in history.commits_of]):
        caveats.append(f"No recent commit, bulk commits aside, changed {listed(unseen)}.")
    return CoChange(list(strongest.values()), caveats)


def _partners(history: History, path: str) -> list[Partner]:
    commits = history.commits_of.get(path, [])
    together = Counter(other for files in commits for other in files)
    return [
        Partner(other, count, round(count / len(commits), 2))
        for other, count in together.items()
        # Measured against the quieter file, so that a pair is found from either end.
        if count >= max(MIN_COMMITS, MIN_SHARE * min(len(commits), len(history.commits_of[other])))
    ]
