"""The coordinator's part of `lain commit`. git and its hooks run in the caller's process."""

from collections.abc import Sequence
from functools import partial

import msgspec
from msgspec.structs import replace

from lain_server.agents.caller import Caller
from lain_server.breaks.alone import Snag, Snags, snags_alone
from lain_server.changes.calls import Write
from lain_server.changes.contents import Content, digest_of
from lain_server.changes.owners import uncommitted_in
from lain_server.changes.selection import absorbed, head_plus
from lain_server.changes.shares import Share
from lain_server.common.errors import LainError
from lain_server.common.tasks import off_loop
from lain_server.common.text import plain
from lain_server.conflicts.commit_waits import CommitWait
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.restoring import perform
from lain_server.operations.sharing import FileVersion, Selection, SnagRow, snag_rows, version_of
from lain_server.repo.checkout import checkout_at
from lain_server.repo.locations import Location

_INDEX_WAIT_SECS = 60


class Verdict(msgspec.Struct, frozen=True):
    snags: list[SnagRow]
    caveats: list[str]


class Fix(msgspec.Struct, frozen=True):
    """What a git hook made of one file."""

    version: FileVersion
    made_from: str | None = None
    """The digest of the version that the hook was given, for a file of the change."""


async def judge(lain: Coordinator, chosen: Selection, *, breaks: bool, waits: bool) -> Verdict:
    """Whether the change stands alone. With `waits`, its agent hears when it can."""
    everyone, agent = chosen.everyone, chosen.owner.agent
    needed = [
        Snag(share.place.path, need.line, "", need.on)
        for share in chosen.shares
        for need in share.needs(chosen.authors)
    ]
    snags = Snags(needed)
    if breaks and chosen.shares and not needed:
        question = partial(
            snags_alone, everyone=everyone, authors=chosen.authors, under=chosen.under
        )
        try:
            snags = await lain.checkouts.ask(everyone.root, question, _INDEX_WAIT_SECS)
        except LainError as error:
            snags.caveats.append(f"It was not checked for breaks. {error}")
    peers = {it.author for it in snags.found if it.author is not None} - chosen.authors
    if waits and peers:
        names = sorted({everyone.name_of(peer) for peer in peers})
        paths = [share.place.path for share in everyone.shares(peers)]
        paths = [it.path for it in needed] or paths
        wait = CommitWait(agent.id, everyone.root, everyone.head, names, frozenset(peers), paths)
        lain.commit_waits.table.put(wait)
    snags.caveats += (
        f"{plain(share.place.path)}:{line} is under a heading that {everyone.name_of(author)} has "
        "not committed, so until then it stands under the one before."
        for share in chosen.shares
        for author, line in share.under_new_headings(chosen.authors).items()
    )
    return Verdict(snag_rows(everyone, snags.found), snags.caveats)


async def onto_staged(chosen: Selection, staged: Sequence[FileVersion]) -> list[FileVersion]:
    """What the index is to hold where something else is staged in a file of the change."""
    shares = {share.place.path: share for share in chosen.shares}

    def merged(version: FileVersion) -> FileVersion:
        if not (share := shares.get(version.path)):
            return version
        return version_of(share, share.onto(Content(version.data, version.mode), chosen.authors))

    return await off_loop(lambda: list(map(merged, staged)))


async def take_fixes(
    lain: Coordinator, caller: Caller, chosen: Selection, fixes: dict[Location, Fix]
) -> list[str]:
    """Make a git hook's fixes in the checkout, as the agent's. Gives the files that lack some."""
    journal, partly = lain.journal, []
    for place, fix in fixes.items():
        weave, fixed = await journal.weave(place), Content(fix.version.data, fix.version.mode)
        is_chosen = any(share.place == place for share in chosen.shares)
        pick = head_plus(weave, chosen.authors if is_chosen else ())
        share = Share(place, weave, pick, journal.contents.load)
        if fixed == journal.content_of(place):
            continue
        await off_loop(journal.contents.save, fixed.data)
        content, is_whole = await off_loop(share.with_fixes, fixed)
        is_current = fix.made_from in (None, digest_of(share.after.data))
        if is_current and content != journal.content_of(place):
            write = Write(place, "in place", partial(_always, content))
            await perform(lain, replace(caller, agent=chosen.owner.agent), write, content)
        partly += [place.path] * (not is_current or not is_whole)
    return partly


async def committed(lain: Coordinator, root: str, agent_id: str, commit: str) -> None:
    """`commit` is empty for a change that turned out to make no difference to HEAD."""
    everyone = await uncommitted_in(lain.agents, lain.journal, root)
    if owner := everyone.owner_of(agent_id):
        # Lines that it moved past others' uncommitted ones are in HEAD as they should be.
        places = [it.place for it in everyone.shares(owner.ids) if it.after == it.before]
        await lain.journal.weaves(places, then=lambda _, weave: absorbed(weave, owner.ids))
    if commit and (checkout := checkout_at(root)):
        await lain.makers.credit(agent_id, checkout, lain.checkouts.repository(checkout), commit)
    lain.commit_waits.forget(agent_id)
    await lain.commit_waits.check()


def _always(content: Content, _: bytes | None) -> bytes | None:
    return content.data
