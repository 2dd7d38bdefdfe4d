"""Whether one use of a definition still works after a change."""

from collections.abc import Sequence

from lain_server.impact.edits.change import Change, Overloads
from lain_server.index.edges import Use
from lain_server.index.graph import Graph
from lain_server.languages.calls import fits
from lain_server.languages.expressions import Arguments
from lain_server.languages.facts import CALLABLES, Parameter


def verdict(graph: Graph, change: Change, use: Use) -> tuple[bool | None, str]:
    fit = _still_fits(graph, change, use)
    if fit:
        return True, ""
    if change.kind != "signature":
        return fit, "the name is gone" if fit is False else "it may mean the name that is gone"
    return fit, "the arguments do not fit" if fit is False else "it may depend on what changed"


def _still_fits(graph: Graph, change: Change, use: Use) -> bool | None:
    if not change.may_break:
        return True
    verdict = _fits_signature(change, use) if change.kind == "signature" else False
    if verdict is False and use.confidence != "resolved" and _may_mean_another(graph, change, use):
        return None
    return verdict


def _fits_signature(change: Change, use: Use) -> bool | None:
    if use.kind != "call" or use.arguments is None:
        return None
    verdict = _any_fits(change.new_parameters, use.arguments)
    if not verdict:
        # A decorator may supply arguments, which shows in a call that never fitted.
        supplied = use.target.definition.kind in CALLABLES and use.target.definition.decorators
        return (
            None
            if supplied and _any_fits(change.old_parameters, use.arguments) is False
            else verdict
        )
    # A call that the old signature refused was written for the new one.
    old = [each for each in change.old_parameters if each and fits(each, use.arguments)]
    new = [each for each in change.new_parameters if each and fits(each, use.arguments)]
    shifted = bool(old and new) and _means_something_else(old[0], new[0], use.arguments)
    return True if change.same_result and not shifted else None


def _any_fits(overloads: Overloads, arguments: Arguments | None) -> bool | None:
    verdicts = {fits(parameters, arguments) for parameters in overloads}
    return True if True in verdicts else False if verdicts == {False} else None


def _means_something_else(
    old: Sequence[Parameter], new: Sequence[Parameter], arguments: Arguments
) -> bool:
    """The count is right, but an argument lands on another parameter or on another type."""
    old_named, new_named = ({each.name: each for each in side} for side in (old, new))
    pairs = list(zip(old, new, strict=False))[: len(arguments.positional)]
    pairs += [
        (old_named[name], new_named[name])
        for name, _ in arguments.keywords
        if name in old_named and name in new_named
    ]
    return any(
        (was.name != now.name and (was.name in new_named or now.name in old_named))
        or (None not in (was.type, now.type) and was.type != now.type)
        for was, now in pairs
    )


def _may_mean_another(graph: Graph, change: Change, use: Use) -> bool:
    """On a receiver of unknown type, another definition of the name may be the real target."""
    if use.confidence == "polymorphic":
        return change.kind != "signature"
    target = use.target
    others = tuple(
        symbol.definition.parameters
        for symbol in graph.definitions(target.name)
        if (symbol.path, symbol.qualified) != (target.path, target.qualified)
    )
    return target.name in use.user.file.language.common_members or (
        bool(others) and _any_fits(others, use.arguments) is not False
    )
