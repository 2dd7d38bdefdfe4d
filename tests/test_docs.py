import re

import pytest

from lain_server.common.settings import PARSERS, Settings
from tests.support.reference import DOCS, PAGES

ROOT = DOCS.parent
MANUAL = [ROOT / "README.md", ROOT / "hooks/claude-code/README.md", *sorted(DOCS.rglob("*.md"))]


@pytest.mark.parametrize("name", PAGES)
def test_the_reference_says_what_the_code_does(name):
    assert (DOCS / name).read_text() == PAGES[name](), "run scripts/reference"


def test_every_setting_is_documented_with_its_default():
    rows = re.findall(r"^\| `LAIN_(\w+)` \| `?(.+?)`? \|", (DOCS / "settings.md").read_text(), re.M)
    documented = {name.lower(): default for name, default in rows}
    for name, parse in PARSERS.items():
        default = documented.pop(name)
        assert parse("" if default == "none" else default) == getattr(Settings(), name)
    folders = (ROOT / folder for folder in ("server", "cli", "hooks"))
    source = "".join(file.read_text() for folder in folders for file in folder.rglob("*.py"))
    assert [name for name in documented if f"LAIN_{name.upper()}" not in source] == []


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if heading:
            titles = re.findall(r"^#+ (.+)", target.read_text(), re.M)
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
