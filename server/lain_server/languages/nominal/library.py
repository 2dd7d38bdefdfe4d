"""What a standard library's containers and callbacks do with the repository's types."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

from lain_server.languages.symbols import Symbol
from lain_server.languages.values import (
    UNKNOWN,
    Foreign,
    Function,
    String,
    Value,
    Values,
    union,
)

OPAQUE = Foreign("")
"""A value of some type from outside the repository, which holds nothing from inside it."""
TUPLE = "tuple"
BUILT_IN = "java.lang"
"""Every file sees it without an import. It is a library's, except in the JDK's own source."""


class Role(Enum):
    """What a member of a container, or a free function, gives."""

    ELEMENT = auto()  # first(), next()
    STORED = auto()  # get(): an element, or a map's or a pair's value
    STORING = auto()  # add(x), TryGetValue(key, out x): nothing, but it takes what is stored
    KEY = auto()
    SAME = auto()  # filter(), toList()
    KEYS = auto()
    VALUES = auto()
    ENTRIES = auto()
    NUMBERED = auto()  # enumerated()
    MAPPED = auto()  # a container of what the callback returns
    FLATTENED = auto()
    VISITED = auto()  # nothing of interest, but a callback receives the elements
    RESULT = auto()  # what the callback returns
    ARGUMENT = auto()  # requireNonNull(x)
    OF_ARGUMENTS = auto()  # listOf(x)
    OF_PAIRS = auto()  # mapOf(k to v)
    TYPE = auto()  # GetService<T>(), mock(T.class)
    OF_TYPE = auto()  # OfType<T>()


def roles(**names: str) -> dict[str, Role]:
    """`roles(same="filter sorted")` gives those two names `Role.SAME`."""
    return {name: Role[role.upper()] for role, listed in names.items() for name in listed.split()}


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


@dataclass(frozen=True)
class Library:
    string: str
    methods: Mapping[str, Role]
    properties: Mapping[str, Role]
    scalars: frozenset[str]
    """Types without subtypes, in lower case."""
    sequences: frozenset[str]
    """Types that nearly every container is."""
    functions: frozenset[str] = frozenset()
    """Callback types whose last type argument is the result."""
    actions: frozenset[str] = frozenset()
    """Callback types whose type arguments are all parameters."""
    comparing: frozenset[str] = frozenset()
    """Methods whose callback receives two elements."""
    folding: frozenset[str] = frozenset()
    """Methods whose callback receives an element after an index or a running total."""

    def passed(self, method: str, held: Foreign) -> tuple[Values, ...]:
        """What a container's method hands to its callback."""
        elements = elements_of(held)
        if method in self.comparing:
            return elements, elements
        return (UNKNOWN, elements) if method in self.folding else (elements,)

    def plain(self, value: Value) -> Value:
        """A string literal as a value of its type."""
        return Foreign(self.string) if isinstance(value, String) else value

    def function(self, value: Foreign) -> Function | None:
        name = short_name(value)
        if name in self.functions and value.arguments:
            return Function(value.arguments[-1], value.arguments[:-1] or value.arguments)
        return Function((OPAQUE,), value.arguments) if name in self.actions else None


def is_built_in(type_: Symbol) -> bool:
    return type_.definition.namespace == BUILT_IN


def short_name(value: Foreign) -> str:
    return value.name.rpartition(".")[2]


def may_be_ours(value: Value) -> bool:
    """Whether a generic library function could get one of the repository's types out of it."""
    if isinstance(value, Foreign):
        return any(not each or any(map(may_be_ours, each)) for each in value.arguments)
    if isinstance(value, Function):
        return any(map(may_be_ours, value.returns))
    return not isinstance(value, String)


def container(elements: Values) -> Values:
    return (Foreign("", (elements or UNKNOWN,)),)


def elements_of(value: Value) -> Values:
    """What a loop over a library's container yields: for a map, its entries."""
    if not isinstance(value, Foreign):
        return UNKNOWN
    if len(value.arguments) == 2:
        return (Foreign(TUPLE, value.arguments),)
    return (union(value.arguments) or UNKNOWN) if value.arguments else (OPAQUE,)


def taken_from(value: Value, role: Role) -> Values:
    """What a member gives that depends on its receiver alone. Nothing for other roles."""
    if role == Role.SAME:
        return (value,)
    if not isinstance(value, Foreign) or not value.arguments:
        return ()
    keys, stored = value.arguments[0] or UNKNOWN, value.arguments[-1] or UNKNOWN
    return {
        Role.ELEMENT: elements_of(value),
        Role.STORED: stored,
        Role.KEY: keys,
        Role.KEYS: container(keys),
        Role.VALUES: container(stored),
        Role.ENTRIES: container(elements_of(value)),
        Role.NUMBERED: container((Foreign(TUPLE, ((OPAQUE,), elements_of(value))),)),
    }.get(role, ())
