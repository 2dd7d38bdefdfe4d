import pytest
from playwright.sync_api import expect

from tests.board.browsing import chromium, find_chromium
from tests.board.scene import SHOP
from tests.support.needs import missing

expect.set_options(timeout=30_000)


@pytest.fixture
def repo(repo):
    repo.commit(SHOP)
    return repo


# Playwright runs an event loop in this thread, which other folders' tests must not find.
@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        missing("Chromium is not installed")
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    """Fails the test if a script throws, or the page tries what its policy forbids."""
    faults = []
    with browser.new_context(viewport={"width": 1360, "height": 800}) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Content Security" in said.text and faults.append(said))
        yield page
    assert faults == []


@pytest.fixture
def board(coordinator, page):
    """The page as `lain board` opens it."""
    page.goto(f"{coordinator.url}/#token={coordinator.token}")
    expect(page.locator("#connection")).to_have_text("Live")
    return page
