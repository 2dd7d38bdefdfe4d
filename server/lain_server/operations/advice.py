"""A file's analysis, as `advise` gives it to the model."""

from lain_server.common.text import counted, plain
from lain_server.impact.survey import FileSurvey, survey_file
from lain_server.index.graph import Graph
from lain_server.languages.registry import is_test_file
from lain_server.notices import wording
from lain_server.notices.reply import fitted
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.deferring import LATE_ANSWER_SECS
from lain_server.repo.locations import Location

_ADVICE_CHARS = 700


async def survey_in_spare_time(lain: Coordinator, place: Location) -> None:
    """The graph remembers what this finds, so `analysis` is quick afterwards."""
    await lain.checkouts.study(
        place.root, lambda graph: survey_file(graph, place.path, checks=False)
    )


async def analysis(lain: Coordinator, place: Location) -> str:
    def question(graph: Graph) -> FileSurvey:
        survey = survey_file(graph, place.path, checks=False)
        needs_checks = not survey.dependents and not is_test_file(place.path)
        return survey_file(graph, place.path, checks=True) if needs_checks else survey

    survey, path = (
        await lain.checkouts.ask(place.root, question, LATE_ANSWER_SECS),
        plain(place.path),
    )
    if survey.dependents:
        files = counted(len({row.filepath for row in survey.dependents}), "file")
        head = f"lain: {path} is used by {files}: {wording.sites(survey.dependents, 5)}."
        tests = [f"Tests that reach it: {wording.paths(survey.tests)}."] if survey.tests else []
        return fitted(head, tests, "Keep those uses working.", _ADVICE_CHARS)
    if signs := _other_signs(survey):
        head = f"lain: {path} has no static dependent, but it is not isolated."
        return fitted(head, signs, "Check those before you rely on this edit.", _ADVICE_CHARS)
    return ""


def _other_signs(survey: FileSurvey) -> list[str]:
    signs = {
        "Reached through dynamic dispatch from": wording.sites(survey.heuristic_callers),
        "Called at run time from": wording.sites(survey.runtime_callers),
        "Listed in docs/dynamic-boundaries.md under": wording.paths(
            list(dict.fromkeys(f"{each.section} (line {each.line})" for each in survey.boundaries))
        ),
        "Usually changes with": wording.paths([each.filepath for each in survey.partners]),
        "Much used inside the file:": wording.paths([each.symbol for each in survey.anchors]),
    }
    return [f"{label} {found}." for label, found in signs.items() if found]
