"""Whether a value fits a type. False is said only where every reading of both agrees."""

import re
from collections.abc import Iterable

from lain_server.impact.edits.contracts import Slot, family, is_function
from lain_server.index.graph import Graph
from lain_server.languages.expressions import OTHER_FIELDS, PARTIAL, record_fields
from lain_server.languages.facts import FILE
from lain_server.languages.protocol import Language
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import Symbol
from lain_server.languages.type_rules import (
    ABSTRACT,
    BOOL,
    LIST,
    MAP,
    NUMBER,
    PROMISE,
    RECORD,
    TEXT,
    VOID,
)
from lain_server.languages.values import (
    UNKNOWN,
    Entity,
    Foreign,
    Function,
    Object,
    Placeholder,
    String,
    Value,
    Values,
    union,
)

_OPEN = ("", RECORD, ABSTRACT)
"""Families that say too little to rule anything out."""
_CATCH_ALLS = ("__getattr__", "(index)")
_PLAIN_BASES = re.compile(r"(?:\b(?:Enum|BaseModel|Model|Struct|Exception)|Error)$")
"""Bases from libraries that are known to be no built-in value."""
_POINTERS = frozenset({"Box", "Rc", "Arc", "Cow", "Pin"})
_TYPE_NAME = re.compile(
    r"(?:^|\.)[A-Z]\w*(?:[a-z]|IO|UID|URL)\w*$|^datetime\.(?:date|time|datetime|timedelta)$"
)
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

    @property
    def promise(self) -> Value:
        """What an async function gives."""
        return self._of_family(PROMISE)

    def _of_family(self, family: str) -> Value:
        return Foreign(next((n for n, each in self.rules.families.items() if each == family), ""))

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
        """Whether a value has a member of this name."""
        if isinstance(value, Foreign) and (fields := record_fields(value.name)) is not None:
            return name in fields or (None if OTHER_FIELDS in fields else False)
        found = self.graph.resolver.member(self.language, value, name)
        if any(isinstance(each, Entity) for each in found):
            return True
        if isinstance(value, Object):
            is_open = any(self._members.defined(value, each) for each in _CATCH_ALLS)
            may_inherit = found and not self._is_lacking_in_bases(value, name)
            return None if may_inherit or is_open or self._is_enum(value.type) else False
        if isinstance(value, Entity) and value.symbol.index == FILE and self.rules.explicit_self:
            return None if found or "__getattr__" in value.symbol.children else False
        if is_function(value) and value.symbol.definition.kind == "function":
            is_plain_function = self.rules.dynamic and self.rules.explicit_self
            return name.startswith("__") if is_plain_function else None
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

    def _is_lacking_in_bases(self, value: Object, name: str) -> bool:
        outside = [e for e in self._members.lineage(value.type) if not isinstance(e, Object)]
        return bool(outside) and all(
            isinstance(each, Foreign) and self.rules.lacks_member(each.name, name)
            for each in outside
        )

    def _is_needed(self, holder: Symbol, member: Symbol) -> bool:
        definition = member.definition
        if holder.definition.kind == "interface" or not self.rules.structural:
            return definition.required
        is_optional = f"{member.name}?" in definition.signature
        return not (definition.static or is_optional or definition.kind == "constructor")

    def _accepts(self, wanted: Value, given: Value) -> bool | None:
        if (inner := (_pointee(wanted), _pointee(given))) != ((wanted,), (given,)):
            return self.accepts(*inner) and None
        if isinstance(given, Placeholder) and given.bound and self.rules.dynamic:
            return self.accepts((wanted,), given.bound) and None
        if isinstance(wanted, String):  # the other side of an operator
            wanted = self._of_family(TEXT)
        own, other = self.family(wanted), self.family(given)
        if isinstance(wanted, Object):
            return self._as_ours(wanted, given)
        if isinstance(wanted, Function):
            return None if other in _OPEN else False
        if not isinstance(wanted, Foreign):
            return None
        if isinstance(given, Object):
            return None if own in _OPEN or self._may_be_built_in(given, own) else False
        if isinstance(given, Function) or is_function(given):
            return None if own in _OPEN else False
        if own and other:
            return self._as_built_in(wanted, given)
        if own not in _OPEN:
            # A library's own list or map is often a subclass of the built-in one.
            is_final = own not in (LIST, MAP, PROMISE) or self.rules.structural
            return (
                False if self._is_narrow(given) or (is_final and _is_library_type(given)) else None
            )
        if not own and other not in _OPEN:
            return False if self._is_narrow(wanted) else None
        return True if given == wanted and wanted.name and not own else None

    def _is_narrow(self, value: Value) -> bool:
        """A library's type that no built-in value is of."""
        name = value.name if isinstance(value, Foreign) else ""
        return _is_library_type(value) and not re.fullmatch(self.rules.broad, name)

    def _as_built_in(self, wanted: Foreign, given: Value) -> bool | None:
        own, other = self.family(wanted), self.family(given)
        if own != other and (other, own) not in self.rules.conversions:
            return False
        if ABSTRACT in (own, other) and not {own, other}.isdisjoint((TEXT, LIST, "bytes")):
            sides = (each for each in (wanted, given) if isinstance(each, Foreign))
            if any(each.name.endswith("Mapping") for each in sides):
                return False
        if own != other and (other, own) != (LIST, ABSTRACT):
            return None if own in _OPEN or other in _OPEN else True
        if not isinstance(given, Foreign):  # a string literal, which in Rust is no `String`
            return None if self.rules.pointers else True
        names = [each.name.lower().rpartition(".")[2] for each in (wanted, given)]
        is_same = names[0] == names[1]
        if own == RECORD or (own == other == ABSTRACT and not is_same):
            return None
        if "tuple" in names and own != "tuple":
            return self.accepts(union(wanted.arguments), union(given.arguments)) and None
        if len(wanted.arguments) != len(given.arguments):
            return False if own == "tuple" else (is_same and not wanted.arguments) or None
        inner = all_of(map(self.accepts, wanted.arguments, given.arguments))
        return inner if is_same or own == ABSTRACT else inner and None

    def _may_be_built_in(self, given: Object, wanted: str) -> bool:
        if self.rules.converts or self._is_enum(given.type):
            return True
        if given.type.definition.type is not None:  # a name for another type, as in Go
            return wanted in (LIST, MAP, "chan")
        if self.rules.dynamic:
            bases = (
                each for each in self._members.lineage(given.type) if not isinstance(each, Object)
            )
            plain = (isinstance(each, Foreign) and _PLAIN_BASES.search(each.name) for each in bases)
            return wanted == PROMISE or not all(plain)
        return self._dereferences(given)

    def _as_ours(self, wanted: Object, given: Value) -> bool | None:
        type_, rules = wanted.type, self.rules
        if isinstance(given, Object):
            if self._members.descends(given.type, type_):
                return True if not wanted.arguments or given == wanted else None
            if rules.dynamic and self._members.descends(type_, given.type):
                return None  # it may have been narrowed
        elif not self.family(given):
            is_class = type_.definition.kind == "class" and type_.definition.type is None
            is_closed = is_class and not (self.is_structural(type_) or rules.converts)
            return False if is_closed and self._is_narrow(given) else None
        if self.is_structural(type_):
            return self._has_members_of(wanted, given) and None
        is_trait = rules.pointers and type_.definition.kind == "interface"
        if rules.converts or is_trait or self._is_enum(type_):
            return None
        if isinstance(given, Object):
            lineage = self._members.lineage(given.type)
            is_unclear = not all(isinstance(each, Object | Foreign) for each in lineage)
            may_meet = rules.dynamic and all(map(self._inherits_unseen, (given, wanted)))
            return None if is_unclear or may_meet or self._dereferences(given) else False
        if type_.definition.type is not None:
            underlying = self.graph.resolver.calls.declared(Entity(type_))
            return self.accepts(underlying, (given,)) and None
        return None if rules.dynamic and self.family(given) in (MAP, ABSTRACT) else False

    def _has_members_of(self, wanted: Object, given: Value) -> bool | None:
        needed, own = (
            [] if is_partial(wanted) else self.needed(wanted.type),
            self._members.own(wanted.type),
        )
        if not needed and own and self.family(given) in (TEXT, NUMBER, BOOL, VOID):
            # Where every member is optional, it must have at least one.
            return any_of(self.has(given, name) for name in own)
        return all_of(self.has(given, name) for name in needed)

    def _dereferences(self, value: Object) -> bool:
        return self.rules.pointers and bool(self._members.defined(value, "Target"))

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


def _pointee(value: Value) -> Values:
    """What a smart pointer points to, or else the value."""
    if isinstance(value, Foreign) and value.name.rpartition(".")[2] in _POINTERS:
        return next(iter(value.arguments), UNKNOWN)
    return (value,)
