"""What can be said of a new contract from the old one alone, whoever uses it."""

import re
from collections.abc import Sequence

from lain_server.impact.edits.contracts import INFERRED, Contract, Slot
from lain_server.impact.edits.types import Types
from lain_server.languages.facts import CALLABLES, Parameter

_BY_POSITION = ("positional", "either")


def takes_every_call(types: Types, old: Contract, new: Contract) -> bool:
    """Whether whatever fitted the old parameters fits the new, and means the same."""
    if old.parameters is None or new.parameters is None:
        return old.parameters == new.parameters
    before, after = (
        [p for p in e if p.kind in _BY_POSITION] for e in (old.parameters, new.parameters)
    )
    pairs = list(zip(before, after, strict=False))
    for was in (each for each in old.parameters if each.kind not in _BY_POSITION):
        pairs += [(was, now) for now in new.parameters if _succeeds(now, was)][:1]
    added = [each for each in new.parameters if not any(each is now for _, now in pairs)]
    has_rest = any(each.kind == "variadic" for each in old.parameters)
    if len(pairs) < len(old.parameters) or (has_rest and len(after) > len(before)):
        return False
    return all(each.optional for each in added) and all(
        now.optional >= was.optional
        and (was.kind != "either" or (now.kind, now.name) == (was.kind, was.name))
        and not is_shifted(old, new, was, now)
        and takes_as_much(types, old.slot(was), new.slot(now))
        for was, now in pairs
    )


def _succeeds(now: Parameter, was: Parameter) -> bool:
    if was.kind == "keyword":
        return now.name == was.name and now.kind in ("keyword", "either")
    return now.kind == was.kind


def is_shifted(old: Contract, new: Contract, was: Parameter, now: Parameter) -> bool:
    """An argument lands on another parameter, and not on one that was just renamed."""
    before, after = ({each.name for each in side.parameters or ()} for side in (old, new))
    return was.name != now.name and (was.name in after or now.name in before)


def takes_as_much(types: Types, old: Slot, new: Slot) -> bool:
    if old.keys == new.keys or not new.keys:
        return types.widens(old, new)
    # Only keys that may be left out were added, and the text of the others is as it was.
    was, now = (iter(re.findall(r"\w+|[^\s;,]", each.written)) for each in (old, new))
    added = [each for each in new.keys if each not in old.keys]
    is_kept = len(added) == len(new.keys) - len(old.keys) and all(token in now for token in was)
    return bool(old.keys) and is_kept and all(each.optional for each in added)


def is_same_result(types: Types, old: Contract, new: Contract) -> bool:
    """Declaring a result for the first time, or a narrower one, takes nothing from its users."""
    was, now = old.result, new.result
    if old.is_async != new.is_async:
        return False
    if INFERRED in (was.written, now.written):
        return not was.written.endswith(" values") and not now.written.endswith(" values")
    return was.options == now.options or types.widens(now, was)


def keeps_clauses(old: Contract, new: Contract) -> bool:
    """A type may gain bases or options. A function may become generic, or lose exceptions."""
    if old.kind in CALLABLES:
        return set(new.rest) <= set(old.rest) or not (old.rest or "throws" in new.rest)
    was_generic, is_generic = (each.rest[:1] == ("<",) for each in (old, new))
    return set(old.rest) <= set(new.rest) and was_generic == is_generic


def changes_types(types: Types, olds: Sequence[Contract], news: Sequence[Contract]) -> bool:
    """Whether a type was changed in a way that may upset uses which cannot be followed."""

    def is_retyped(old: Contract, new: Contract) -> bool:
        before = {each.name: old.slot(each) for each in old.parameters or ()}
        after = [(each.name, new.slot(each)) for each in new.parameters or ()]
        slots = [(before[name], slot) for name, slot in after if before.get(name, Slot()).written]
        is_narrower = not all(takes_as_much(types, *pair) for pair in slots)
        return is_narrower or not is_same_result(types, old, new) or not keeps_clauses(old, new)

    return any(all(is_retyped(old, new) for new in news) for old in olds if news)
