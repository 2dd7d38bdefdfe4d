"""Recent events as a person reads them: a short timeline, and the conflicts that still matter."""

from collections.abc import Collection, Sequence
from itertools import groupby, islice

from lain_server.agents.events import Event
from lain_server.claims.patterns import overlap
from lain_server.claims.rules import Claim
from lain_server.overview.sources import Sources

_EVENTS_READ = 1500
_CONFLICT_SECS = 15 * 60
_ONE_EDIT = ["claimed", "edited", "released"]


def recent_events(sources: Sources, repository: str | None) -> list[Event]:
    """Newest first. An event without a file belongs wherever its agent has worked."""

    def belongs(event: Event) -> bool:
        agent = sources.agents.get(event.agent_id)
        homes = [event.repository] if event.repository else agent.repositories if agent else []
        return not repository or not homes or repository in homes

    return list(filter(belongs, islice(sources.events.newest_first(), _EVENTS_READ)))


def condensed(events: Sequence[Event]) -> list[tuple[Event, int]]:
    """Each event with its number of repeats, without the claim and release around an edit."""
    histories: dict[tuple[str, str, str], list[Event]] = {}
    for event in reversed(events):
        histories.setdefault(_subject(event), []).append(event)
    routine = set()
    for history in histories.values():
        for three in zip(history, history[1:], history[2:], strict=False):
            if [event.event for event in three] == _ONE_EDIT:
                routine |= {three[0].id, three[2].id}
    shown = (event for event in events if event.id not in routine)
    runs = [list(run) for _, run in groupby(shown, lambda e: (_subject(e), e.event, e.detail))]
    return [(run[0], len(run)) for run in runs]


def open_conflicts(
    events: Sequence[Event], agent_ids: Collection[str], claims: Sequence[Claim], now: float
) -> list[Event]:
    """What these agents ran into lately and have not got past, and what they overrode."""
    latest: dict[tuple[str, str, str], Event] = {}
    for event in reversed(events):
        if event.agent_id not in agent_ids or now - event.ts_unix > _CONFLICT_SECS:
            continue
        earlier = latest.get(subject := _subject(event))
        if event.event in ("conflict", "waiting", "overrode"):
            latest[subject] = event
        elif earlier and earlier.event != "overrode" and event.event in ("claimed", "edited"):
            del latest[subject]
    standing = (event for event in latest.values() if not _holder_let_go(event, claims))
    return sorted(standing, key=lambda event: -event.id)


def _subject(event: Event) -> tuple[str, str, str]:
    return event.agent_id, event.workspace, event.path


def _holder_let_go(event: Event, claims: Sequence[Claim]) -> bool:
    was_held = event.event == "waiting" or event.detail.startswith("held by")
    # The log does not say whether a file, a folder or a glob was asked for.
    return was_held and not any(
        overlap(event.path, shape, claim.place.path, claim.shape)
        for claim in claims
        if claim.agent_id != event.agent_id
        for shape in ("folder", "glob")
    )
