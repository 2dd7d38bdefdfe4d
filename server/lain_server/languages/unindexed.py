"""The caveat for templates, which hold code that no language reads."""

import re
from functools import partial

from lain_server.common.text import listed, plain
from lain_server.languages.project import Project

_SHOWN = 3


def in_templates(
    project: Project, names: list[str], endings: tuple[str, ...], code: re.Pattern[str]
) -> list[str]:
    """Names the files with these endings in which a match of `code` has one of `names`."""

    def words(path: str) -> set[str]:
        return set(re.findall(r"\w+", " ".join(code.findall(project.text(path)))))

    def gather() -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in project.others():
            if path.endswith(endings):
                for word in project.memo.get(("template", path), partial(words, path)):
                    found.setdefault(word, []).append(path)
        return found

    by_word = project.memo.get(("templates", endings), gather)
    paths = sorted({plain(path) for name in names for path in by_word.get(name, ())})
    return (
        [f"Templates, which are not indexed, mention it: {listed(paths, _SHOWN)}."] if paths else []
    )
