"""Pair a definition that went away with one that appeared."""

from collections import Counter

from lain_server.impact.edits.differences import Difference, compare
from lain_server.impact.edits.version import Version
from lain_server.languages.facts import CALLABLES, TYPES

_MIN_LIKENESS = 0.7
_MAX_PAIRS = 2500


def with_renames(found: list[Difference], before: Version, after: Version) -> list[Difference]:
    """The members of a class that came, went or was renamed are not listed one by one."""
    gone = [each for each in found if not each.new]
    come = [each for each in found if not each.old]
    result = [each for each in found if each.old and each.new]
    gone, come = _outermost(gone), _outermost(come)
    if gone and come and len(gone) * len(come) <= _MAX_PAIRS:
        for removal, addition in _pairs(gone, come, before, after):
            gone.remove(removal)
            come.remove(addition)
            result.append(Difference("renamed", removal.old, addition.new))
            result += _broken_members(removal.name, addition.name, before, after)
    return result + gone + come


def _outermost(found: list[Difference]) -> list[Difference]:
    names = {each.name for each in found}
    return [each for each in found if each.holder not in names]


def _pairs(
    gone: list[Difference], come: list[Difference], before: Version, after: Version
) -> list[tuple[Difference, Difference]]:
    old = [_shape(before.whole_tokens(each.old), each.old[0].name) for each in gone]
    new = [_shape(after.whole_tokens(each.new), each.new[0].name) for each in come]
    scored = [
        (-likeness, i, j)
        for i, removal in enumerate(gone)
        for j, addition in enumerate(come)
        if (likeness := _likeness(old[i], new[j])) >= _least_likeness(removal, addition)
    ]
    partner: dict[int, int] = {}
    for _, i, j in sorted(scored):
        if i not in partner and j not in partner.values():
            partner[i] = j
    return [(gone[i], come[j]) for i, j in partner.items()]


def _least_likeness(removal: Difference, addition: Difference) -> float:
    kind = removal.old[0].definition.kind
    if removal.holder != addition.holder or kind != addition.new[0].definition.kind:
        return float("inf")
    return _MIN_LIKENESS if kind in CALLABLES | TYPES else 1


def _shape(tokens: list[str], name: str) -> Counter[tuple[str, ...]]:
    """Runs of three tokens, with the definition's own name blanked."""
    words = ["", "", *("" if token == name else token for token in tokens)]
    return Counter(zip(words, words[1:], words[2:], strict=False))


def _likeness(one: Counter[tuple[str, ...]], other: Counter[tuple[str, ...]]) -> float:
    return 2 * (one & other).total() / (one.total() + other.total() or 1)


def _broken_members(old: str, new: str, before: Version, after: Version) -> list[Difference]:
    found = []
    for name, group in before.groups.items():
        if name.rpartition(".")[0] == old and group[0].name != old.rpartition(".")[2]:
            counterpart = after.groups.get(new + name.removeprefix(old))
            if not counterpart:
                found.append(Difference("removed", group, []))
            elif difference := compare(before, group, after, counterpart):
                found.append(difference)
    return found
