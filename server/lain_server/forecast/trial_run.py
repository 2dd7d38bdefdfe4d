"""The tree that `lain run --merge` runs in. It blocks, in the command's own process."""

from collections.abc import Sequence

from lain_server.common.errors import LainError
from lain_server.common.text import listed, plain
from lain_server.forecast.findings import Finding
from lain_server.forecast.lines import Line, lines_named
from lain_server.forecast.merging import Merger
from lain_server.forecast.snapshots import snapshot_of
from lain_server.forecast.text import text_caveats, text_findings
from lain_server.languages.registry import is_indexed
from lain_server.repo.checkout import Checkout
from lain_server.repo.trials import Merge, TrialStore


def merged_tree(
    store: TrialStore, checkout: Checkout, tree: str | None, refs: Sequence[str]
) -> tuple[str, list[str]]:
    """`tree`, on HEAD, merged with each ref in turn, and caveats. None is the worktree as it is."""
    (here, *lines), caveats = lines_named(checkout, ["HEAD", *refs])
    merger = Merger(store)

    def tip(line: Line) -> str:
        snapshot = snapshot_of(store, line.root, line.head) if line.has_files else None
        caveats.extend([snapshot.caveat] if snapshot and snapshot.caveat else [])
        return snapshot.commit if snapshot else line.head

    commit = store.commit(tree, here.head) if tree else tip(here)
    for line in lines:
        ours = merger.trunk(here.name, commit, commit)
        theirs = merger.branch(line.name, line.head, tip(line), ours)
        meeting = merger.past_copies(merger.with_trunk(ours, theirs))
        findings = text_findings(meeting)
        if blocking := [each for each in findings if not _is_settled_by_both(each)]:
            sites = [f"{it.sites[0].path}:{it.sites[0].line} ({it.detail})" for it in blocking]
            raise LainError(
                f"Nothing was run, because the merge with {plain(line.name)} has a conflict at "
                f"{plain(listed(sites, 10), 2000)}."
            )
        if paths := [plain(each.sites[0].path) for each in findings]:
            caveats.append(f"Both add lines to {listed(paths)}, and both sides were kept.")
        caveats += text_caveats(meeting)
        # Git is spared a merge in which one side brings everything.
        merge = Merge(meeting.tree.id or theirs.alone.commit, meeting.conflicts)
        commit = store.commit(merger.settled(merge), commit, theirs.alone.commit)
    return commit, caveats


def _is_settled_by_both(finding: Finding) -> bool:
    """In code, the order of the two sides may matter."""
    return finding.keeps_both and not is_indexed(finding.sites[0].path)
