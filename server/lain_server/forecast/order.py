"""In which order to merge the branches, and why."""

from collections.abc import Mapping, Sequence

from lain_server.common.text import counted, listed, plain
from lain_server.forecast.findings import Finding


def merge_order(
    trunk: str, below: Mapping[str, Sequence[str]], findings: Sequence[Finding]
) -> dict[str, str]:
    """Each branch with the reason for its place. `below` has what each one is stacked on.

    A use can only be updated on top of the change that it meets, so that change goes first.
    Otherwise those go first that leave the least to be settled.
    """
    own = {name: [each for each in findings if name in each.branches] for name in below}
    needs = {
        name: {it.sites[1].branch for it in own[name] if it.kind == "break"} - {name}
        for name in below
    }
    order: dict[str, str] = {}

    def cost(name: str) -> tuple[object, ...]:
        waiting = below.keys() - order.keys()
        with_trunk = any(trunk in each.branches for each in own[name])
        weight = sum(not each.keeps_both for each in own[name]), len(own[name])
        return bool(waiting & {*below[name]}), bool(waiting & needs[name]), with_trunk, weight, name

    while waiting := below.keys() - order.keys():
        name = min(waiting, key=cost)
        order[name] = _reason(name, {trunk, *order}, below[name], own[name])
    return order


def _reason(name: str, merged: set[str], below: Sequence[str], own: Sequence[Finding]) -> str:
    parts = [f"is stacked on {_names(below)}"] if below else []
    due = [each for each in own if each.other(name) in merged]
    for kind, task in (("text", "settle {}"), ("break", "fix {}"), ("sequence", "renumber {}")):
        if some := [each for each in due if each.kind == kind]:
            noun = {"text": "conflict", "break": "break", "sequence": "migration"}[kind]
            others = _names([each.other(name) for each in some])
            parts.append(f"must {task.format(counted(len(some), noun))} after {others}")
    later = [each for each in own if each not in due]
    if users := [
        it.other(name) for it in later if it.kind == "break" and it.sites[1].branch == name
    ]:
        parts.append(f"changes what {_names(users)} will have to follow")
    elif later and not due:
        parts.append(f"merges cleanly ahead of {_names([each.other(name) for each in later])}")
    return "; ".join(parts) or "nothing was found against it"


def _names(names: Sequence[str]) -> str:
    return plain(listed(list(dict.fromkeys(names)), 3), 300)
