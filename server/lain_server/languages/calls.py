"""Whether a call's arguments fit a list of parameters."""

from collections.abc import Sequence

from lain_server.languages.expressions import Arguments
from lain_server.languages.facts import Parameter

_TOO_MANY = "too many arguments"


def fits(parameters: Sequence[Parameter] | None, arguments: Arguments | None) -> bool | None:
    """Judged by count and by name, not by type. None where a spread hides the answer."""
    if parameters is None or arguments is None:
        return None
    if misfit(parameters, arguments):
        return False
    return None if arguments.spread or arguments.keyword_spread else True


def misfit(parameters: Sequence[Parameter], arguments: Arguments) -> str:
    """Why the arguments surely do not fit, or else nothing."""
    kinds = {parameter.kind for parameter in parameters}
    slots = [each for each in parameters if each.kind in ("positional", "either")]
    if len(arguments.positional) > len(slots) and "variadic" not in kinds:
        return _TOO_MANY
    by_position = slots[: len(arguments.positional)]
    unfilled = slots[len(by_position) :] + [each for each in parameters if each.kind == "keyword"]
    for keyword, _ in arguments.keywords:
        named = [each for each in unfilled if each.name == keyword and each.kind != "positional"]
        if named:
            unfilled.remove(named[0])
        elif any(each.name == keyword and each.kind == "either" for each in by_position):
            return f"{keyword} is given twice"
        elif "keywords" not in kinds:
            return f"it takes no {keyword}"
    if len(arguments.trailing) > len(unfilled) and "variadic" not in kinds:
        return _TOO_MANY
    missing = [each for each in unfilled if not each.optional][len(arguments.trailing) :]
    names = (each.name for each in missing if not _may_be_spread(each, arguments))
    return next((f"{name or 'an argument'} is missing" for name in names), "")


def _may_be_spread(parameter: Parameter, arguments: Arguments) -> bool:
    return (arguments.spread and parameter.kind != "keyword") or (
        arguments.keyword_spread and parameter.kind != "positional"
    )
