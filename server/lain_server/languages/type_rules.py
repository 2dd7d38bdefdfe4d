"""As much of a language's type system as it takes to tell what surely does not fit."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from lain_server.languages.facts import Parameter

Excuse = Literal["name", "call", "type"]
"""A kind of error that a line may expect: a missing name, wrong arguments, or a wrong type."""

# Built-in types are compared by family. A language may add families of its own.
TEXT, NUMBER, BOOL, LIST, MAP, PROMISE = "text", "number", "bool", "list", "map", "promise"
VOID, RECORD, ABSTRACT = "void", "record", "abstract"
"""Nothing, an object of no named type, and an interface that the repository's types may meet."""
CONDITIONS = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||"})
"""The operators that give a boolean, in the languages that take after C."""


class LibraryMethod(NamedTuple):
    parameters: tuple[Parameter, ...]
    is_async: bool
    required: bool


@dataclass(frozen=True)
class TypeRules:
    order: Literal["name: type", "name type", "type name"] = "name: type"
    families: Mapping[str, str] = field(default_factory=dict)
    """By the last part of a built-in type's name. Two families never mix, but for `conversions`."""
    conversions: frozenset[tuple[str, str]] = frozenset()
    """A value's family, and one that may be wanted of it."""
    members: Mapping[str, str] = field(default_factory=dict)
    """By family, a pattern that the name of each of its members matches."""
    broad: str = ".*"
    """A pattern for the libraries' types that a built-in value may be of."""
    anything: frozenset[str] = frozenset()
    """Types, as written, that take any value."""
    alike: frozenset[str] = frozenset()
    """Operators whose sides must be of one family."""
    numeric: frozenset[str] = frozenset()
    """Operators that take no text."""
    gives: Mapping[str, str] = field(default_factory=dict)
    """By type, a pattern for the full names of the library's functions and fields that give it."""
    takes: Mapping[str, str] = field(default_factory=dict)
    """The same for the functions whose first argument must be of it."""
    holds: Mapping[str, str] = field(default_factory=dict)
    """The same for the variables and functions whose elements are of it."""
    adding: frozenset[str] = frozenset()
    by_key: frozenset[str] = frozenset()
    """The methods of built-in containers that take an element, and those that take a key first."""
    iterating: frozenset[str] = frozenset()
    """Built-in functions whose argument must have elements."""
    library_methods: Mapping[str, int] = field(default_factory=dict)
    """How many parameters the methods of the standard interfaces take."""
    library_results: Mapping[str, str] = field(default_factory=dict)
    """By the name of a type, a pattern for those of the methods that must give it."""
    standard_method: Callable[[str, str], LibraryMethod | None] = lambda base, name: None
    """A method of a base class from the standard library."""
    lacks_member: Callable[[str, str], bool] = lambda base, name: False
    """Whether a base class from the standard library surely has no member of this name."""
    universal: frozenset[str] = frozenset()
    """The members that every object inherits."""
    library_takers: Mapping[str, str] = field(default_factory=dict)
    """For one of those methods, a pattern for the types and functions that need it."""
    dynamic: bool = False
    """A value may be narrower than its declared type, and an override need only take each call."""
    structural: bool = False
    """A class is met by anything that has its members."""
    converts: bool = True
    """The repository's types may convert to and from others implicitly."""
    unawaited: Literal["", "runs", "never runs"] = ""
    """What becomes of a call of an async function. Empty where `await` is not followed."""
    exact_tuples: bool = False
    """Unpacking must name every part."""
    multiple_results: bool = False
    """A call with several results is no value by itself."""
    pointers: bool = False
    """Types may be pointers or references, which the facts leave out, and none is inferred."""
    embeds: bool = False
    """A base is a part of a type, and not something that it implements."""
    explicit_self: bool = False
    """A method can be called through its type, with the object as the first argument."""
    static_on_objects: bool = True
    excused: Callable[[Sequence[str], int], set[Excuse]] = lambda lines, number: set()
    """The errors that a line of a file expects."""


def families(**names: str) -> dict[str, str]:
    """`families(text="str String")` puts those two types in `TEXT`."""
    return {name: family for family, listed in names.items() for name in listed.split()}


def pairs(given: str, wanted: str) -> frozenset[tuple[str, str]]:
    return frozenset((one, other) for one in given.split() for other in wanted.split())


def any_word(listed: str) -> str:
    return "|".join(listed.split())


def operators(listed: str) -> frozenset[str]:
    return frozenset(listed.split())
