"""Split code into the words of its identifiers."""

import re
from functools import lru_cache

_IDENTIFIER = re.compile(r"[^\W\d]\w{1,79}")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
# Sharing only these says nothing, however rare they are in a small repository.
_FILLER = frozenset(
    re.findall(
        r"\w+",
        """an and as async await be bool break by case catch class cls const continue def do elif
        else end except export false finally fn for from fun func function if import in int is it
        let new nil none not null of or override package pass private protected pub public raise
        return self static str that the this throw to true try val var void while with""",
    )
)


def terms_of(code: str) -> set[str]:
    """`parseHeaders` and `parse_header` both give `parse`, `header` and `parseheader`."""
    return {term for name in set(_IDENTIFIER.findall(code)) for term in _split(name)}


@lru_cache(maxsize=8192)
def _split(identifier: str) -> tuple[str, ...]:
    words = [_singular(word.lower()) for word in _WORD.findall(identifier)]
    return tuple(term for term in {*words, "".join(words)} if len(term) > 1 and term not in _FILLER)


def _singular(word: str) -> str:
    if len(word) < 4 or word.endswith(("ss", "us", "is")):
        return word
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")
