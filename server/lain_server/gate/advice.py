"""A file's analysis, as `advise` gives it to the model."""

from lain_server.common.limits import LATE_ANSWER_SECS
from lain_server.common.text import counted, plain
from lain_server.impact.survey import FileSurvey, survey_file
from lain_server.index.checkouts import Checkouts
from lain_server.index.graph import Graph
from lain_server.languages.registry import is_test_file
from lain_server.notices import wording
from lain_server.notices.reply import fitted
from lain_server.repo.locations import Location

_ADVICE_CHARS = 700


async def survey_in_spare_time(checkouts: Checkouts, place: Location, *, full: bool) -> None:
    """The graph remembers what this finds, so `analysis` is quick afterwards."""
    await checkouts.study(place.root, lambda graph: _static_survey(graph, place.path, full=full))


async def analysis(checkouts: Checkouts, place: Location, *, full: bool) -> str:
    """Without `full`, only the warning that a file with no static user is reached all the same."""

    def question(graph: Graph) -> FileSurvey | None:
        survey = _static_survey(graph, place.path, full=full)
        if survey and not survey.dependents and not is_test_file(place.path):
            return survey_file(graph, place.path, checks=True, with_tests=False)
        return survey

    # The same hook carries the edit's report, which matters more.
    survey = await checkouts.ask(
        place.root, question, LATE_ANSWER_SECS, urgent=True, gives_way=True
    )
    if survey is None:
        return ""
    path = plain(place.path)
    if survey.dependents and full:
        files = counted(len({row.filepath for row in survey.dependents}), "file")
        head = f"{path} is used by {files}: {wording.sites(survey.dependents, 5)}."
        tests = wording.tests_reaching("it", survey.tests, is_whole=survey.has_all_tests)
        return fitted(head, tests, "Keep those uses working.", _ADVICE_CHARS)
    if not survey.dependents and (signs := _other_signs(survey, full=full)):
        head = f"{path} has no static dependent, but it is not isolated."
        return fitted(head, signs, "Check those before you rely on this edit.", _ADVICE_CHARS)
    return ""


def _static_survey(graph: Graph, path: str, *, full: bool) -> FileSurvey | None:
    """None where nothing would be said, since finding all of a file's users can take seconds."""
    if not full and graph.is_file_used(path):
        return None
    return survey_file(graph, path, checks=False, with_tests=full)


def _other_signs(survey: FileSurvey, *, full: bool) -> list[str]:
    signs = {
        "Reached through dynamic dispatch from": wording.sites(survey.heuristic_callers),
        "Called at run time from": wording.sites(survey.runtime_callers),
        "Listed in docs/dynamic-boundaries.md under": wording.paths(
            list(dict.fromkeys(f"{each.section} (line {each.line})" for each in survey.boundaries))
        ),
    }
    if full:
        signs["Usually changes with"] = wording.paths([each.filepath for each in survey.partners])
        signs["Much used inside the file:"] = wording.paths([it.symbol for it in survey.anchors])
    return [f"{label} {found}." for label, found in signs.items() if found]
