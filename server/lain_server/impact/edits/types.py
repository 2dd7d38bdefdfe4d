"""Whether a value fits a type. False is said only where every reading of both agrees."""

import re
from collections.abc import Iterable

from lain_server.impact.edits.contracts import Slot, family
from lain_server.index.graph import Graph
from lain_server.languages.expressions import OTHER_FIELDS, PARTIAL, record_fields
from lain_server.languages.facts import CALLABLES
from lain_server.languages.protocol import Language
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import Symbol
from lain_server.languages.type_rules import ABSTRACT, LIST, MAP, PROMISE, RECORD, VOID
from lain_server.languages.values import (
    Entity,
    Foreign,
    Function,
    Object,
    String,
    Value,
    Values,
    union,
)

_POINTERS = frozenset({"Box", "Rc", "Arc", "Cow", "Pin"})
_TYPE_NAME = re.compile(r"(?:^|\.)[A-Z]\w*(?:[a-z]|IO|UID|URL)\w*$")
_DISGUISED = re.compile(
    r"Any|Mock|Str|Text|Markup|Int|Status|Code|Enum|Flag|Literal|Partial|Fd|Id$"
)
_UNREAD = re.compile(
    r'[*&"]|\b(?:Literal|Partial|Pick|Omit|Required|keyof|mut|tuple|set|Set)\b|\b\d+\b(?! values)'
)
"""Marks of a type whose values, as the facts have them, do not say all there is to it."""


def all_of(answers: Iterable[bool | None]) -> bool | None:
    found = set(answers)
    return False if False in found else None if None in found else True


def any_of(answers: Iterable[bool | None]) -> bool | None:
    found = set(answers)
    return True if True in found else False if found == {False} else None


def is_partial(value: Object) -> bool:
    return value.arguments[-1:] == ((Foreign(PARTIAL),),)


class Types:
    def __init__(self, graph: Graph, language: Language) -> None:
        self.graph = graph
        self.language = language
        self.rules = language.rules
        self._members = graph.resolver.members

    def family(self, value: Value) -> str:
        return family(self.rules, value)

    def accepts(self, wanted: Values, given: Values) -> bool | None:
        answers = {any_of(self._accepts(type_, value) for type_ in wanted) for value in given}
        return answers.pop() if len(answers) == 1 else None

    def widens(self, narrow: Slot, wide: Slot) -> bool:
        """Whether every value of one type is surely of the other too."""
        if narrow.options <= wide.options or wide.written.split(" . ")[-1] in self.rules.anything:
            return True
        if not is_plain(narrow, wide) or "None" in narrow.options - wide.options:
            return False
        return bool(self.accepts(wide.values(self.graph), narrow.values(self.graph)))

    def refuses_null(self, slot: Slot) -> bool:
        """An alias may hide a null, so each option must be the name of a type itself."""
        values = slot.values(self.graph)
        names = {
            e.type.name if isinstance(e, Object) else self.family(e) and "built in" for e in values
        }
        written = {re.split(r" [\[<]", each)[0].rpartition(" ")[2] for each in slot.options}
        return all(names) and all(each in names or each in self.rules.families for each in written)

    def has(self, value: Value, name: str) -> bool | None:
        """Whether a value has a member, of its own and not merely one that it promises."""
        if isinstance(value, Foreign) and (fields := record_fields(value.name)) is not None:
            return name in fields or (None if OTHER_FIELDS in fields else False)
        found = self.graph.resolver.member(self.language, value, name)
        if any(isinstance(each, Entity) for each in found):
            return True
        if isinstance(value, Object):
            is_open = self._members.defined(value, "__getattr__") or self._members.defined(
                value, "(index)"
            )
            return None if found or is_open or self._is_enum(value.type) else False
        pattern = self.rules.members.get(self.family(value))
        return None if pattern is None else bool(re.fullmatch(pattern, name.partition("`")[0]))

    def needed(self, type_: Symbol) -> list[str]:
        """The members that a value must have to pass for a type that it does not name."""
        return [
            name
            for each in filter(None, map(type_of, self._members.lineage(type_)))
            for name, group in self._members.own(each).items()
            if name.isidentifier() and self._is_needed(each, group[0])
        ]

    def is_structural(self, type_: Symbol) -> bool:
        return type_.definition.structural or (self.rules.structural and not self._is_enum(type_))

    def _is_needed(self, holder: Symbol, member: Symbol) -> bool:
        definition = member.definition
        if holder.definition.kind == "interface" or not self.rules.structural:
            return definition.required
        is_optional = f"{member.name}?" in definition.signature
        return not (definition.static or is_optional or definition.kind == "constructor")

    def _accepts(self, wanted: Value, given: Value) -> bool | None:
        if any(map(_is_pointer, (wanted, given))):
            inner = (v.arguments[0] if _is_pointer(v) else (v,) for v in (wanted, given))  # type: ignore[union-attr]
            return self.accepts(*inner) and None
        if isinstance(wanted, Object):
            return self._as_ours(wanted, given)
        own, other = self.family(wanted), self.family(given)
        if isinstance(wanted, Function):
            return False if other not in ("", RECORD, ABSTRACT) else None
        if not isinstance(wanted, Foreign | String):
            return None
        if own and other:
            return self._as_built_in(wanted, given)
        if isinstance(given, Object):
            return self._as_foreign(wanted, given)
        if isinstance(given, Function) or _is_function(given):
            return False if own not in ("", RECORD, ABSTRACT) else None
        if ABSTRACT in (own, other) or RECORD in (own, other):
            return None
        if own:
            is_scalar = own not in (LIST, MAP, PROMISE) or not self.rules.exact_tuples
            return (
                False if self._is_narrow(given) or (is_scalar and _is_library_type(given)) else None
            )
        if other:
            return False if self._is_narrow(wanted) else None
        is_same = isinstance(given, Foreign) and isinstance(wanted, Foreign)
        return True if is_same and given == wanted and wanted.name else None  # type: ignore[union-attr]

    def _is_narrow(self, value: Value) -> bool:
        """A library's type that no built-in value is of."""
        name = value.name if isinstance(value, Foreign) else ""
        return _is_library_type(value) and not re.fullmatch(self.rules.broad, name)

    def _as_built_in(self, wanted: Value, given: Value) -> bool | None:
        own, other = self.family(wanted), self.family(given)
        if own != other:
            if (other, own) not in self.rules.conversions:
                return False
            if own != ABSTRACT or other != LIST:
                return True if own not in (ABSTRACT, RECORD) and other != ABSTRACT else None
        if not isinstance(wanted, Foreign) or not isinstance(given, Foreign):
            return None if self.rules.exact_tuples and not self.rules.dynamic else True
        if own == RECORD:
            return None
        is_same = wanted.name.lower().split(".")[-1] == given.name.lower().split(".")[-1]
        if "tuple" in (wanted.name.lower(), given.name.lower()) and own != "tuple":
            parts = self.accepts(union(wanted.arguments), union(given.arguments))
            return parts and None
        if len(wanted.arguments) != len(given.arguments) or (
            own == ABSTRACT and not is_same and own == other
        ):
            if own == "tuple":
                return False
            return True if is_same and not wanted.arguments else None
        inner = all_of(map(self.accepts, wanted.arguments, given.arguments))
        return inner if is_same or own == ABSTRACT else inner and None

    def _as_foreign(self, wanted: Value, given: Object) -> bool | None:
        own, definition = self.family(wanted), given.type.definition
        if own in ("", ABSTRACT, RECORD) or self.rules.converts or self._is_enum(given.type):
            return None
        if definition.type is not None:  # a name for another type, as in Go
            return False if own not in (LIST, MAP, "chan") else None
        if self._inherits_unseen(given) and self.rules.dynamic:
            return None
        if own == "promise" and self.rules.dynamic:
            return None
        if self.rules.explicit_self and self._members.defined(given, "Target"):
            return None
        return False

    def _as_ours(self, wanted: Object, given: Value) -> bool | None:
        type_, rules = wanted.type, self.rules
        if isinstance(given, Object) and self._members.descends(given.type, type_):
            return True if not wanted.arguments or given == wanted else None
        if not isinstance(given, Object) and not self.family(given):
            is_closed = type_.definition.kind == "class" and not self.is_structural(type_)
            is_closed &= type_.definition.type is None and not rules.converts
            return False if is_closed and self._is_narrow(given) else None
        if self.is_structural(type_):
            if (
                isinstance(given, Object)
                and rules.dynamic
                and self._members.descends(type_, given.type)
            ):
                return None
            needed = [] if is_partial(wanted) else self.needed(type_)
            is_scalar = self.family(given) in ("text", "number", "bool", VOID)
            if is_scalar and not needed and rules.structural and self._members.own(type_):
                return (
                    False if not any(self.has(given, n) for n in self._members.own(type_)) else None
                )
            return all_of(self.has(given, name) for name in needed) and None
        if rules.converts or (self._is_enum(type_) and rules.structural):
            return None
        if type_.definition.kind == "interface" and rules.explicit_self:
            return None  # a trait can be implemented for anything
        if type_.definition.type is not None:
            underlying = self.graph.resolver.calls.declared(Entity(type_))
            return (
                False if isinstance(given, Object) else self.accepts(underlying, (given,)) and None
            )
        if not isinstance(given, Object):
            return None if self.family(given) in (MAP, ABSTRACT) and rules.dynamic else False
        may_be_narrower = rules.dynamic and self._members.descends(type_, given.type)
        is_unclear = not all(
            isinstance(e, Object | Foreign) for e in self._members.lineage(given.type)
        )
        both_open = rules.dynamic and self._inherits_unseen(given) and self._inherits_unseen(wanted)
        if may_be_narrower or is_unclear or both_open or self._members.defined(given, "Target"):
            return None
        return False

    def _inherits_unseen(self, value: Object) -> bool:
        return not all(isinstance(each, Object) for each in self._members.lineage(value.type))

    def _is_enum(self, type_: Symbol) -> bool:
        return self.rules.structural and "enum" in type_.definition.signature.split()


def is_plain(*slots: Slot) -> bool:
    return not any(_UNREAD.search(each.written) for each in slots)


def _is_library_type(value: Value) -> bool:
    """Going by its name, which must not hint at a number or a string in disguise."""
    name = value.name if isinstance(value, Foreign) and value.receiver is None else ""
    return bool(_TYPE_NAME.search(name)) and not _DISGUISED.search(name)


def _is_pointer(value: Value) -> bool:
    name = value.name.rpartition(".")[2] if isinstance(value, Foreign) and value.arguments else ""
    return name in _POINTERS


def _is_function(value: Value) -> bool:
    definition = value.symbol.definition if isinstance(value, Entity) else None
    return bool(definition and definition.kind in CALLABLES and not definition.decorators)
