"""FTS5 picks candidates by BM25; the rarity of shared words then scores each from 0 to 1."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import accumulate, islice
from typing import NamedTuple

from lain_server.index.passages import Chunk, Passage, Passages

_QUERY_TERMS = 48
_MATCHES = 30_000
"""Words that would bring more passages than this are left out of the search for candidates."""
_CANDIDATES = 200
_NAME_WEIGHT = 0.4
_MIN_SCORE = 0.05


class Source(NamedTuple):
    passages: Passages
    wanted: Callable[[str], bool]
    """Which of its paths count."""


def ranked(query: set[str], sources: Sequence[Source]) -> list[tuple[float, Chunk]]:
    total = sum(each.passages.count() for each in sources)

    @cache
    def frequency(term: str) -> int:
        return sum(each.passages.frequency(term) for each in sources)

    def weight(terms: Iterable[str]) -> float:
        return math.fsum(math.log(1 + total / (frequency(term) or 1)) for term in terms)

    def score(passage: Passage) -> float:
        shared = weight(query & passage.terms)
        # Covering the query counts for more than saying nothing else: a docstring is no fault.
        likeness = math.pow(shared / size, 0.75) * math.pow(shared / weight(passage.terms), 0.25)
        # A short name that the query happens to mention must not outrank a like body.
        named = weight(query & passage.name_terms) / (weight(passage.name_terms) or 1)
        return likeness * (1 - _NAME_WEIGHT + _NAME_WEIGHT * named)

    known = sorted(filter(frequency, query), key=lambda term: (frequency(term), term))
    affordable = sum(count <= _MATCHES for count in accumulate(map(frequency, known)))
    rarest, size = known[: min(max(affordable, 1), _QUERY_TERMS)], weight(query)
    scored = [
        (score(passage), passage.chunk)
        for passages, wanted in (sources if rarest else ())
        for passage in islice(passages.fetch(passages.matching(rarest), wanted), _CANDIDATES)
    ]
    return [hit for hit in scored if hit[0] >= _MIN_SCORE]
