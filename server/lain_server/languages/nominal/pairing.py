"""Which parameter each of a call's arguments lands on."""

from collections.abc import Sequence

from lain_server.languages.expressions import Arguments, Builtin, Expr, Lambda
from lain_server.languages.facts import Parameter


def flattened(arguments: Arguments) -> list[Expr]:
    """Positional arguments, then named ones, then trailing closures."""
    named = (value for _, value in arguments.keywords)
    return [*arguments.positional, *named, *arguments.trailing]


def parameters_for(parameters: Sequence[Parameter], arguments: Arguments) -> list[Parameter | None]:
    """One for each of `flattened(arguments)`."""
    free = list(parameters)
    found: list[Parameter | None] = []

    def take(options: list[Parameter]) -> None:
        found.append(options[0] if options else None)
        if options and options[0].kind != "variadic":
            free.remove(options[0])

    for _ in arguments.positional:
        take([each for each in free if each.kind != "keyword"])
    for name, _ in arguments.keywords:
        take([each for each in free if each.name == name])
    for _ in arguments.trailing:
        required = [each for each in free if not each.optional]
        callbacks = [each for each in free if isinstance(each.type, Lambda)]
        plain = [each for each in free if not isinstance(each.type, Builtin)]
        take(required or callbacks[-1:] or plain[-1:])
    return found
