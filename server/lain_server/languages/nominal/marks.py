"""A type, a method and a field may share a name, so each mention is marked with what it means."""

from lain_server.languages.expressions import MARK
from lain_server.languages.facts import CALLABLES, TYPES
from lain_server.languages.values import Entity, Value, Values

VALUE = MARK
CALLED = MARK + "call"
CONSTRUCTED = MARK + "new"
"""Called, and spelled like a type."""


def typed(arity: int = 0) -> str:
    """The mark of a type with this many type arguments."""
    return f"{MARK}{arity}"


def split(marked: str) -> tuple[str, str]:
    """The name and its mark. A name without a mark may mean anything."""
    name, separator, rest = marked.partition(MARK)
    return name, separator + rest


def is_typed(mark: str) -> bool:
    return mark[1:].isdigit()


def called(name: str) -> str:
    """The mark of a callee, where a construction is written like any other call."""
    return CONSTRUCTED if name[:1].isupper() else CALLED


def suited(values: Values, mark: str) -> Values:
    """Those that a mention with this mark means, if there are any."""
    found = tuple([each for each in values if _suits(each, mark)])
    if len(found) > 1 and (is_typed(mark) or mark == VALUE):
        arity = int(mark[1:] or 0)
        return tuple(each for each in found if _arity(each) in (arity, None)) or found
    return found


def _suits(value: Value, mark: str) -> bool:
    if not mark or not isinstance(value, Entity):
        return True
    kind = value.symbol.definition.kind
    if mark == VALUE:
        return kind not in CALLABLES
    if mark == CALLED:
        return kind in CALLABLES
    return kind in TYPES or kind in ("alias", "file") or (mark == CONSTRUCTED and kind in CALLABLES)


def _arity(value: Value) -> int | None:
    if isinstance(value, Entity) and value.symbol.definition.kind in TYPES:
        return len(value.symbol.definition.type_parameters)
    return None
