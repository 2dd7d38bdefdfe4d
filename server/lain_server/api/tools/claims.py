"""Tools that take, give back and list claims."""

import os
from typing import Annotated

import msgspec

from lain_server.api.tools.agents import repository_in_view
from lain_server.api.tools.call import Arguments, Call
from lain_server.api.tools.registry import tool
from lain_server.claims.patterns import Shape, looks_like_glob
from lain_server.claims.rules import Claim, Intent, Scope
from lain_server.common import limits
from lain_server.common.errors import LainError
from lain_server.common.text import plain
from lain_server.operations import claiming
from lain_server.overview import rows
from lain_server.repo.locations import Location

Symbol = Annotated[str, msgspec.Meta(min_length=1, max_length=300)]


class FileRequest(msgspec.Struct):
    path: Annotated[str, msgspec.Meta(description="A file, a folder or a glob.")]
    symbols: (
        Annotated[list[Symbol], msgspec.Meta(max_length=limits.MAX_SYMBOLS_PER_CLAIM)] | None
    ) = None
    intent: Intent | None = None
    scope: Scope | None = None
    ttl_seconds: Annotated[int, msgspec.Meta(ge=1, le=limits.MAX_TTL_SECS)] | None = None


Files = Annotated[list[str | FileRequest], msgspec.Meta(max_length=limits.MAX_FILES_PER_REQUEST)]


class Claiming(Arguments):
    files: Files
    wait_seconds: Annotated[float, msgspec.Meta(ge=0, le=limits.MAX_WAIT_SECS)] = 0
    reason: Annotated[str, msgspec.Meta(description="Shown to whoever is denied.")] = ""


class Releasing(Arguments):
    files: Files = []
    all: bool = False
    force: Annotated[bool, msgspec.Meta(description="Also others' claims.")] = False


class Occupancy(Arguments):
    path: str = ""


@tool(read_only=False, destructive=False)
async def claim_files(call: Call, given: Claiming) -> dict[str, object]:
    """Reserve files, folders, globs or symbols for a longer piece of work, all or none.
    Single edits are claimed for you. `wait_seconds` queues for what is held.
    """
    lain, requests = call.lain, _requests(given.files)
    if not requests:
        raise LainError("The argument `files` of claim_files is empty. Name at least one path.")
    call.find_checkout(*(request.path for request in requests))
    caller = call.caller()
    agent = caller.agent
    located = [(request, *_located(call, request.path)) for request in requests]
    call.joins(agent)
    reason = plain(" ".join(given.reason.split()), limits.MAX_REASON_CHARS)

    def wanted() -> list[Claim]:
        now = lain.clock()
        return [
            Claim(
                agent.id,
                place,
                now,
                agent.parent_id,
                shape,
                tuple(request.symbols or ()),
                request.intent or "edit",
                request.scope or "checkout",
                expires_at=now + request.ttl_seconds if request.ttl_seconds else None,
                reason=reason,
            )
            for request, place, shape in located
        ]

    wait = given.wait_seconds if caller.settings.waiting else 0
    verdict = await claiming.claim_on_purpose(lain, agent.id, wanted, wait, call.hung_up)
    if caller.settings.waiting:
        claiming.await_release(lain, wanted(), verdict)
    return claiming.claim_result(lain, wanted(), verdict)


@tool(read_only=False, destructive=True)
async def release_files(call: Call, given: Releasing) -> dict[str, object]:
    """Give back claims that you made: those on `files`, or `all`."""
    lain, requests = call.lain, _requests(given.files)
    if not requests and not given.all:
        raise LainError("release_files needs the argument `files`, or `all`: true.")
    call.find_checkout(*(request.path for request in requests))
    places = [_located(call, request.path)[0] for request in requests]
    own = lain.claims.of(call.agent.id) if call.agent else []
    released = []
    if given.force:
        call.require_token("force a release")
        root = str(call.checkout().root) if given.all else None
        named = {place.identity for place in places}
        released = [
            claim
            for claim in lain.claims.standing()
            if claim not in own and (claim.place.root == root or claim.place.identity in named)
        ]
        by = call.agent.name if call.agent else "the user"
        lain.claims.revoke(released, f"{by} forced its release")
    else:
        call.caller()
    symbols = {place.identity: each.symbols for place, each in zip(places, requests, strict=True)}
    for claim in own:
        if given.all or claim.place.identity in symbols:
            lain.claims.give_back(claim, symbols.get(claim.place.identity) or ())
            released.append(claim)
    return {"released": list(dict.fromkeys(claim.place.path for claim in released))}


@tool(read_only=True)
async def my_claims(call: Call, _: Arguments) -> list[rows.ClaimRow]:
    """The claims that you hold."""
    return rows.claim_rows(call.lain.overview, call.lain.claims.of(call.caller().agent.id))


@tool(read_only=True)
async def list_occupancy(call: Call, given: Occupancy) -> list[dict[str, object]]:
    """Who holds which files. `path` narrows it to a file or a folder."""
    lain = call.lain
    located = _located(call, given.path) if given.path else None
    repository = await repository_in_view(call)
    claims = (
        rows.claims_on(lain.overview, *located)
        if located
        else rows.claims_in(lain.overview, repository)
    )
    by_path: dict[str, list[rows.ClaimRow]] = {}
    for row in rows.claim_rows(lain.overview, claims):
        by_path.setdefault(row.path, []).append(row)
    return [
        {"path": path, "agents": list({row.agent_id: 0 for row in rows}), "holders": rows}
        for path, rows in sorted(by_path.items())
    ]


def _requests(files: list[str | FileRequest]) -> list[FileRequest]:
    return [FileRequest(each) if isinstance(each, str) else each for each in files]


def _located(call: Call, spelling: str) -> tuple[Location, Shape]:
    place, names_folder = call.place(spelling), spelling.endswith(("/", "\\"))
    if not looks_like_glob(place.path) or os.path.lexists(place.file):
        return place, "folder" if names_folder or os.path.isdir(place.file) else "file"
    if len(place.path) > limits.MAX_GLOB_CHARS:
        raise LainError(f"A glob in `files` is longer than {limits.MAX_GLOB_CHARS} characters.")
    return call.place(f"{place.file}/**") if names_folder else place, "glob"
