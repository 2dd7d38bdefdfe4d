"""The expressions that these languages add to the shared ones."""

from lain_server.languages.expressions import Arguments, Call, Expr, Special, Text

EXPECTED = "expected"
PARAMETER = "parameter"
RECEIVER = "receiver"
IMPLICIT = "implicit"
FIRST = "first"

RECEIVER_TYPE = "this"
"""Wraps the first parameter of a function type whose lambdas see that parameter as `this`."""

EXTENSION_NOTE = "extension "
"""With a name: the file defines an extension function or property called that."""


def expected(callee: Expr, arguments: Arguments, slot: int) -> Expr:
    """The type that a call declares for an argument. Slots count as in `pairing.flattened`."""
    return Special(EXPECTED, (Call(callee, arguments), Text(str(slot))))


def parameter(callback: Expr, position: int, count: int) -> Expr:
    """What a lambda of the type `callback`, with `count` parameters, receives at a position."""
    return callback and Special(PARAMETER, (callback, Text(str(position)), Text(str(count))))


def receiver(callback: Expr) -> Expr:
    """What a lambda of the type `callback` sees as `this`. Nothing, for most."""
    return Special(RECEIVER, (callback,))


def implicit(marked: Expr, *receivers: Expr) -> Expr:
    """A member of the first receiver that has it, or else whatever the bare name means."""
    return Special(IMPLICIT, (marked, *receivers))


def first(*options: Expr) -> Expr:
    """The first option that is something, and more than just some value of a library's."""
    return Special(FIRST, options)
