"""Which definitions differ between two versions of a file, from those versions alone."""

import re
from dataclasses import dataclass
from typing import Literal

from lain_server.impact.edits.contracts import tuple_length
from lain_server.impact.edits.version import Group, Version
from lain_server.languages.facts import CALLABLES, TYPES


@dataclass(frozen=True, slots=True)
class Difference:
    kind: Literal["added", "body", "signature", "removed", "renamed"]
    old: Group
    new: Group

    @property
    def name(self) -> str:
        return (self.old or self.new)[0].qualified

    @property
    def holder(self) -> str:
        return self.name.rpartition(".")[0]

    def concerns_suppliers(self, before: Version) -> bool:
        """Whether it adds to a known type what others must supply: see `member_change`."""
        definition = self.new[0].definition
        is_positional = definition.kind == "field" and before.file.language.rules.embeds
        is_new_demand = definition.required or definition.kind == "constructor" or is_positional
        return is_new_demand and self.holder in before.groups

    def is_embedded(self, before: Version, after: Version) -> bool:
        return before.is_embedded(self.old) if self.old else after.is_embedded(self.new)


def differences(before: Version, after: Version) -> list[Difference]:
    """Comments and layout make no difference. A rename shows as a removal and an addition."""
    if before.file.packed.skipped or after.file.packed.skipped:
        return []
    found = []
    for name in before.groups | after.groups:
        old, new = before.groups.get(name, []), after.groups.get(name, [])
        for was, now in _namesakes(old, new):
            if not was or not now:
                found.append(Difference("added" if now else "removed", was, now))
            elif difference := compare(before, was, after, now):
                found.append(difference)
    return _despite_errors(found, before, after) if is_mid_edit(before, after) else found


def _namesakes(old: Group, new: Group) -> list[tuple[Group, Group]]:
    """In Java or Rust, a field and a method of one name have nothing to do with each other."""
    if (old or new)[0].file.language.rules.dynamic:
        return [(old, new)]
    sides = [
        [
            [each for each in group if is_callable(each.definition.kind) is wanted]
            for group in (old, new)
        ]
        for wanted in (True, False)
    ]
    is_mixed = any(methods and fields for methods, fields in zip(*sides, strict=True))
    return [(was, now) for was, now in sides] if is_mixed else [(old, new)]


def is_callable(kind: str) -> bool:
    return kind in CALLABLES


def compare(before: Version, old: Group, after: Version, new: Group) -> Difference | None:
    if _namespaces(old) - _namespaces(new):
        return Difference("removed", old, new)
    if before.whole_text(old) == after.whole_text(new):
        return None
    if _shapes(old) - _shapes(new) or _nullable_fields(before, old) != _nullable_fields(after, new):
        return Difference("signature", old, new)
    if before.own_text(old) == after.own_text(new):
        return None
    if {before.header(each) for each in old} - {after.header(each) for each in new}:
        return Difference("signature", old, new)
    if before.own_tokens(old) == after.own_tokens(new):
        return None
    return Difference("body", old, new)


def _namespaces(group: Group) -> set[str]:
    """Where other files can find the name."""
    return {symbol.definition.namespace for symbol in group if symbol.definition.exported}


def is_mid_edit(before: Version, after: Version) -> bool:
    """An error in both versions alike is a gap in the grammar, and upsets neither."""
    old, new = before.file.facts, after.file.facts
    return bool(old.error_line) != bool(new.error_line) or old.unparsed_words != new.unparsed_words


def _has_only_lost_errors(before: Version, after: Version) -> bool:
    """As when code that the grammar could not read in full is deleted."""
    return set(after.file.facts.unparsed_words) < set(before.file.facts.unparsed_words)


def _shapes(group: Group) -> set[tuple[object, ...]]:
    """What a header may not show: a record's fields, a decorator's effect, how many results."""
    exact_tuples = group[0].file.language.rules.exact_tuples
    return {
        (
            tuple(
                (p.name, p.kind, p.optional, each.kind in TYPES and p.type)
                for p in each.parameters or ()
            ),
            each.kind if each.kind in ("method", "property") else "",
            each.static and each.kind != "field",
            each.required,
            exact_tuples and tuple_length(each),
        )
        for each in (symbol.definition for symbol in group)
    }


def _nullable_fields(version: Version, group: Group) -> set[str]:
    """Those of a record that take null, which the type of a parameter leaves out."""
    return {
        field.name
        for record in group
        if record.definition.kind in TYPES
        for parameter in record.definition.parameters or ()
        for field in record.children.get(parameter.name, ())[:1]
        if not {"None", "Optional"}.isdisjoint(version.header(field))
    }


def _despite_errors(found: list[Difference], before: Version, after: Version) -> list[Difference]:
    """A parser loses or misplaces definitions around an error, so only the sure part is kept."""
    old_words, new_words = (set(re.findall(rb"\w+", each.source)) for each in (before, after))
    error = after.file.facts.error_line
    surviving = (group[0] for name, group in before.groups.items() if name in after.groups)
    last_survivor = max((symbol.definition.line for symbol in surviving), default=0)

    def is_sure(difference: Difference) -> bool:
        if difference.new and difference.old:
            spans = (symbol.definition for symbol in difference.new)
            return not any(each.start_line <= error <= each.end_line for each in spans)
        if difference.new:
            return difference.new[0].name.encode() not in old_words
        gone = difference.old[0]
        if _has_only_lost_errors(before, after):
            return True
        cut_short = error and gone.definition.line > last_survivor
        return not cut_short and gone.name.encode() not in new_words

    return [
        each if is_sure(each) else Difference("body", each.old, each.new)
        for each in found
        if (each.kind != "removed" if each.old and each.new else is_sure(each))
    ]
