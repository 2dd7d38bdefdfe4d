"""After an edit: what it really changed, and for whom."""

from lain_server.agents.caller import Caller
from lain_server.changes.work import Edit
from lain_server.common.text import counted, plain
from lain_server.impact.edit_diff import Change, EditImpact
from lain_server.notices import wording
from lain_server.notices.reply import fitted
from lain_server.operations import alerts, steering
from lain_server.operations.anticipation import IsNews, impact_of, start_forecast
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.deferring import now_or_later
from lain_server.operations.standing_breaks import still_standing
from lain_server.operations.status import is_gated
from lain_server.operations.writes import Write
from lain_server.repo.locations import Location

_REPORT_CHARS, _TAIL_CHARS = 1050, 350


def prepare_report(lain: Coordinator, caller: Caller, write: Write) -> None:
    """For a write that has been let through."""
    before = lain.memory.of(caller.agent.id).before_edit.get(write.place.identity)
    if write.result and before is not None and _is_assessed(lain, caller, write.place):
        start_forecast(lain, write.place, before, write.result, _is_news(lain, caller, write.place))


async def report_impact(
    lain: Coordinator, caller: Caller, place: Location, before: bytes | None, after: bytes | None
) -> None:
    """Leave the report in the caller's inbox, and note what may break a peer's work."""
    edits = lain.work.of_file(place)
    if edits and before is not None and _is_assessed(lain, caller, place):
        report = _assess(lain, caller, edits[-1], before, after, reports=_reports(lain, caller))
        await now_or_later(lain, caller.agent.id, place.root, f"impact:{edits[-1].number}", report)


def _reports(lain: Coordinator, caller: Caller) -> bool:
    return steering.gate_mode(lain, caller.agent, caller.settings) != "off"


def _is_assessed(lain: Coordinator, caller: Caller, place: Location) -> bool:
    settings = caller.settings
    wanted = _reports(lain, caller) or settings.break_alerts or settings.finish_check
    return wanted and is_gated(place)


async def _assess(
    lain: Coordinator,
    caller: Caller,
    edit: Edit,
    before: bytes,
    after: bytes | None,
    *,
    reports: bool,
) -> str:
    place = edit.place
    impact = await impact_of(lain, place, before, after, _is_news(lain, caller, place))
    if lain.team.is_shared:  # Other machines cannot look for themselves whether it was undone.
        await still_standing(lain, lain.breaks.table.where("file", place.identity))
    breaking = [change for change in impact.changes if change.may_break]
    breaks = lain.breaks.add(caller.agent, edit, breaking, alerting=caller.settings.break_alerts)
    used_in = {call.filepath for change in breaking for call in change.callers if not call.fits}
    peers = await alerts.affected_peers(lain, breaks, used_in)
    lines = _lines(lain, caller, place, impact) if reports else []
    if not lines and not peers:
        return ""
    tests = (
        f"Tests that reach this: {wording.paths(impact.tests)}." if impact.tests and lines else ""
    )
    caveat = plain(impact.caveats[0], 200) if impact.caveats else ""
    head, after_lines = f"lain: your edit to {plain(place.path)}", [*peers[:3], tests, caveat]
    # The first change has the first call on the room, and later ones the last.
    room = max(_TAIL_CHARS, _REPORT_CHARS - len(head) - len(lines[0] if lines else ""))
    return fitted(head, lines, fitted("", list(filter(None, after_lines)), room=room))


def _lines(lain: Coordinator, caller: Caller, place: Location, impact: EditImpact) -> list[str]:
    agent, lines = caller.agent, []
    breaks_itself = any(
        c.filepath == place.path for each in impact.changes for c in each.broken_callers
    )
    # A file breaks itself at every step of a refactoring. The finish check catches what is left.
    tell_own = breaks_itself and lain.inbox.first_time(agent.id, f"own:{agent.turn}:{place.file}")
    for change in impact.changes:
        others = [each for each in change.callers if each.filepath != place.path]
        if change.may_break:
            if others or (tell_own and change.broken_callers):
                lines.append(f"- {wording.what_changed(change)}. {_callers(change)}")
        # A body's callers are news once, and not at all in files that this agent is changing.
        elif not lain.work.has_edited(
            agent.id, place.root, {each.filepath for each in others}
        ) and lain.inbox.first_time(agent.id, _callers_topic(place, change)):
            lines.append(f"- {wording.what_changed(change)}, used at {wording.sites(others)}.")
    return lines


def _is_news(lain: Coordinator, caller: Caller, place: Location) -> IsNews:
    def is_news(change: Change) -> bool:
        was_told = lain.inbox.was_told(caller.agent.id, _callers_topic(place, change))
        return bool(change.callers) and (change.may_break or not was_told)

    return is_news


def _callers_topic(place: Location, change: Change) -> str:
    return f"callers:{place.file}:{change.symbol}"


def _callers(change: Change) -> str:
    broken, unsure, fitting = (
        [each for each in change.callers if each.fits is fits] for fits in (False, None, True)
    )
    sentences = []
    if broken:
        label = "No longer fits:" if change.kind == "signature" else "Still used at"
        sentences.append(f"{label} {wording.sites(broken, 6)}. Update those.")
    if unsure:
        sentences.append(f"Check {wording.sites(unsure)}.")
    if fitting and broken:
        sentences.append(
            f"{counted(len(fitting), 'other call still fits', 'other calls still fit')}."
        )
    elif fitting:
        sentences.append(f"Still fits: {wording.sites(fitting)}.")
    return " ".join(sentences)
