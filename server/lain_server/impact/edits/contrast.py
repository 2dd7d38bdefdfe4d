"""The part of a signature that changed, in a few words."""

import re
from difflib import SequenceMatcher
from functools import lru_cache

from lain_server.common.text import listed
from lain_server.impact.edits.change import Change
from lain_server.impact.edits.contracts import INFERRED, Contract

_MAX_PART, _CONTEXT = 60, 15
_BRACKETS = dict.fromkeys("([{<", 1) | dict.fromkeys(")]}>", -1)


def contrast(change: Change) -> str:
    """As in: added `note: str`, `a: int` is now `a: str`."""
    old, new = _parts(change.old_signature), _parts(change.new_signature)
    if old == new and change.old_contracts and change.new_contracts:
        was, now = change.old_contracts, change.new_contracts
        if traits := _traits(was[0], now[0], writable=any(each.writable for each in now)):
            return traits
        old, new = _fields(was[0]), _fields(now[0])
    return _differences(tuple(old), tuple(new))


@lru_cache(maxsize=256)
def _differences(old: tuple[str, ...], new: tuple[str, ...]) -> str:
    """The board words each standing break again at every refresh."""
    if sorted(old) == sorted(new):
        return "its parameters are in another order" if old != new else "an overload is gone"
    phrases = [
        _phrase(", ".join(old[a:b]), ", ".join(new[c:d]))
        for tag, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        if tag != "equal"
    ]
    return listed(phrases, 3)


def _parts(signature: str) -> list[str]:
    """What comes before the parameters, each parameter, and what follows them."""
    parts, depth, inside = [""], 0, False
    for token in re.findall(r"[-=]>|\"[^\"]*\"|.", signature):
        depth += _BRACKETS.get(token, 0)
        is_edge = (token, depth) in (("(", 1), (")", 0))
        inside ^= is_edge
        if is_edge or (inside and (token, depth) == (",", 1)):
            parts.append("")
        else:
            parts[-1] += token
    return [each for part in parts if (each := part.strip(" :"))]


def _fields(record: Contract) -> list[str]:
    return [
        f"{each.name}: {record.slot(each).shown}".removesuffix(": ") + " = …" * each.optional
        for each in record.parameters or ()
    ]


def _traits(old: Contract, new: Contract, *, writable: bool) -> str:
    """What a header does not show."""
    if old.kind != new.kind:
        return f"it is now a {new.kind}"
    if old.required != new.required:
        return "it is now required" if new.required else "it is no longer required"
    if old.static != new.static:
        return "it is now static" if new.static else "it is no longer static"
    if old.result.written != new.result.written:
        return f"it now returns {new.result.written.replace(INFERRED, 'one value')}"
    return "it is now read-only" if new.kind == "property" and not writable else ""


def _phrase(old: str, new: str) -> str:
    if max(len(old), len(new)) > _MAX_PART and old and new:
        same = next(
            (at for at, pair in enumerate(zip(old, new, strict=False)) if len(set(pair)) > 1),
            min(len(old), len(new)),
        )
        if same > _CONTEXT:
            old, new = (f"…{each[same - _CONTEXT :]}" for each in (old, new))
    old, new = (each if len(each) <= _MAX_PART else f"{each[:_MAX_PART]}…" for each in (old, new))
    if old and new:
        return f"`{old}` is now `{new}`"
    return f"added `{new}`" if new else f"removed `{old}`"
