"""The real impact of one edit: what changed, who uses it, and which tests reach it."""

from collections.abc import Callable
from contextlib import nullcontext

import msgspec
from msgspec.structs import replace

from lain_server.common.text import counted, plain
from lain_server.impact.edits.callers import callers_of_change, judged, uses_of_change
from lain_server.impact.edits.change import Caller, Change
from lain_server.impact.edits.describe import describe
from lain_server.impact.edits.differences import Difference, differences, is_mid_edit
from lain_server.impact.edits.lost_exports import lost_exports
from lain_server.impact.edits.renames import with_renames
from lain_server.impact.edits.version import Version
from lain_server.impact.reaching_tests import FOR_HOOK, tests_near
from lain_server.impact.rows import is_local
from lain_server.impact.unseen_users import caveats_of_changes, with_superproject
from lain_server.index.edges import Use
from lain_server.index.graph import Graph
from lain_server.languages.extraction import is_code
from lain_server.languages.facts import CALLABLES
from lain_server.languages.registry import is_test_file

__all__ = ["Caller", "Change", "EditImpact", "callers_of_change", "edit_impact", "touched_symbols"]

_MAX_BODIES = 25


class EditImpact(msgspec.Struct, frozen=True):
    changes: list[Change] = []
    """Those with broken callers first, then others that may break one, then the rest."""
    tests: list[str] = []
    caveats: list[str] = []
    has_all_tests: bool = True
    """False if the search for them was cut short."""


def edit_impact(
    graph: Graph,
    path: str,
    before: bytes | None,
    after: bytes | None,
    needs_tests: Callable[[Change], bool] = lambda _: True,
    *,
    bodies_too: bool = True,
    doubts_too: bool = True,
) -> EditImpact:
    """None stands for no file. Callers are those in the graph, whichever version it holds.

    The search for tests is most of the work, so it is made only if some change `needs_tests`.
    Without `bodies_too`, only the changes that may break a use are listed. Without
    `doubts_too`, the caveats leave out what may hide a user, which is slow to find.
    """
    if before == after or not is_code(path, before, after):
        return EditImpact()
    old, new = Version(graph, path, before), Version(graph, path, after)
    if reason := new.file.packed.skipped or old.file.packed.skipped:
        return EditImpact(caveats=[f"The edit to {plain(path)} was not analysed: {reason}."])
    changes: list[Change] = []
    reaching: list[Use] = []
    bodies = 0
    for change in _changes(graph, old, new):
        if not (bodies_too or change.may_break):
            continue
        bodies += change.kind == "body"
        if change.kind == "added" or (change.kind == "body" and bodies > _MAX_BODIES):
            changes.append(change)
            continue
        uses = uses_of_change(graph, path, change, old.file)
        changes.append(replace(change, callers=judged(graph, change, uses, path)))
        reaching += uses
    if not is_mid_edit(old, new):
        lost = lost_exports(graph, old, new, {change.symbol for change in changes})
        lost += [] if new.exists else [Change(path, "removed", symbol_kind="file")]
        changes += _with_new_callers(graph, path, lost, changes)
    changes, unseen = with_superproject(graph, old.file, changes)
    changes.sort(key=lambda each: (not each.broken_callers, not each.may_break, not each.callers))
    is_wanted = any(map(needs_tests, changes))
    tests, has_all_tests = _tests(graph, path, changes, reaching) if is_wanted else ([], True)
    caveats = _caveats(graph, path, changes, old, new, bodies)
    caveats += (caveats_of_changes(graph, old.file, changes) if doubts_too else []) + unseen
    return EditImpact(changes, tests, list(dict.fromkeys(caveats)), has_all_tests)


def touched_symbols(
    graph: Graph, path: str, before: bytes | None, after: bytes | None
) -> list[str] | None:
    """The innermost definitions whose text an edit alters, adds or removes.

    Code outside any definition, such as an import, is not listed. None when it cannot be told.
    """
    if not is_code(path, before, after):
        return None
    old, new = Version(graph, path, before), Version(graph, path, after)
    if old.file.packed.skipped or new.file.packed.skipped or is_mid_edit(old, new):
        return None
    found = differences(old, new)
    changed = {each.name for each in found if not each.is_embedded(old, new)}
    # A comment in a function is that function's; one in a class may belong to any member.
    changed.update(
        name
        for name, group in old.groups.items()
        if group[0].definition.kind in CALLABLES
        and old.whole_text(group) != new.whole_text(new.groups.get(name, []))
        and not old.is_embedded(group)
    )
    return [name for name in old.groups | new.groups if name in changed]


def _changes(graph: Graph, old: Version, new: Version) -> list[Change]:
    found = with_renames(differences(old, new), old, new)
    found = [each for each in found if not each.is_embedded(old, new) or _shows_outside(each)]
    needs_lookup = any(
        each.kind != "body" and (each.old or each.concerns_suppliers(old)) for each in found
    )
    with graph.assuming(new.file) if needs_lookup else nullcontext():
        return [describe(graph, difference, old, new) for difference in found]


def _with_new_callers(
    graph: Graph, path: str, lost: list[Change], told: list[Change]
) -> list[Change]:
    """Those that break a file of which nothing has been said yet."""
    files = {caller.filepath for change in told for caller in change.broken_callers}
    found = [replace(each, callers=callers_of_change(graph, path, each)) for each in lost]
    return [
        each
        for each in found
        if any(each.symbol_kind != "file" or c.filepath not in files for c in each.callers)
    ]


def _shows_outside(difference: Difference) -> bool:
    """What happens inside a function is that function's change, unless other code can break."""
    if difference.kind in ("removed", "renamed"):
        return not is_local(difference.old[0])
    return difference.kind == "signature" and (
        difference.old[0].definition.kind in CALLABLES or not is_local(difference.old[0])
    )


def _tests(
    graph: Graph, path: str, changes: list[Change], reaching: list[Use]
) -> tuple[list[str], bool]:
    """Only the nearest: on a cold graph, distant ones must not cost a hook its report."""
    code = [each for change in changes for each in graph.definitions(change.symbol, path)]
    code += [use.user.carrier for use in reaching if use.target.name and use.kind == "call"]
    found = tests_near(graph, code, reaching, FOR_HOOK)
    callers = (caller.filepath for change in changes for caller in change.broken_callers)
    return list(dict.fromkeys([*filter(is_test_file, callers), *found.tests])), found.complete


def _caveats(
    graph: Graph, path: str, changes: list[Change], old: Version, new: Version, bodies: int
) -> list[str]:
    caveats = list(graph.gaps)
    if (line := new.file.facts.error_line) and is_mid_edit(old, new):
        caveats.append(
            f"{plain(path)} has a syntax error at line {line}, so changes may be missing."
        )
    if bodies > _MAX_BODIES:
        skipped = counted(bodies - _MAX_BODIES, "more changed body", "more changed bodies")
        caveats.append(f"The callers of {skipped} were not looked up.")
    return caveats
