"""Add other worktrees' work to an answer about dependents, apart from the dependents."""

from lain_server.api.tools.call import Call
from lain_server.api.tools.registry import Answer
from lain_server.common.text import listed, plain
from lain_server.overview.worktrees import uses_elsewhere


async def with_other_worktrees(call: Call, answer: Answer, path: str, symbol: str | None) -> Answer:
    uses, unchecked = await uses_elsewhere(call.lain.overview, call.checkout(), path, symbol)
    assert isinstance(answer.fields, dict)
    sites = [
        f"{plain(use.filepath)}:{use.line} ({use.name or plain(use.workspace)})" for use in uses
    ]
    note = f"\nNot here yet, but used in another worktree: {listed(sites)}." if uses else ""
    fields = answer.fields | {"other_worktrees": uses}
    if unchecked:
        gap = f"Uses in these worktrees were not looked for: {listed(list(map(plain, unchecked)))}."
        note, fields["caveats"] = f"{note}\n{gap}", [*fields["caveats"], gap]
    return Answer(answer.prose + note, fields)
