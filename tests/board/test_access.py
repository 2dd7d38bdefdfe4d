import pytest
from playwright.sync_api import expect

from tests.board.scene import at_work
from tests.support.coordinator import Coordinator
from tests.support.window import Window

KEY = "open sesame+/="
BEARER = {"Authorization": f"Bearer {KEY}"}


@pytest.fixture
def keyed(tmp_path, repo):
    with Coordinator(tmp_path / "home", repo.root, LAIN_API_KEYS=KEY) as running:
        yield running


def test_the_token_leaves_the_address_and_still_serves_after_a_reload(board, coordinator):
    coordinator.register("alice")("claim_files", files=["a.py"])
    assert board.url == f"{coordinator.url}/"

    board.reload()
    board.get_by_role("button", name="Release").click()
    board.get_by_role("dialog").get_by_role("button", name="Release").click()

    expect(board.locator("#timeline")).to_contain_text("alice lost a.py")
    events = coordinator.call("get_audit_log")
    assert coordinator.token not in f"{coordinator.log}{events}{board.content()}"


def test_a_link_pasted_into_an_open_board_is_taken_up(coordinator, page):
    coordinator.register("alice")("claim_files", files=["a.py"])
    page.goto(coordinator.url)
    expect(page.locator("#agents")).to_contain_text("alice")

    with page.expect_event("load"):
        page.evaluate("token => { location.hash = `token=${token}` }", coordinator.token)

    page.get_by_role("button", name="Release").click()
    expect(page.get_by_role("dialog")).to_contain_text("Release this claim?")


def test_a_browser_without_a_key_is_asked_for_one(keyed, page):
    assert page.goto(keyed.url).status == 401
    page.get_by_label("Key").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That key was not accepted.")

    page.get_by_label("Key").fill(KEY)
    page.keyboard.press("Enter")

    expect(page.locator("#connection")).to_have_text("Live")
    keyed.raw("register_agent", {"name": "alice"}, headers=BEARER)
    expect(page.locator("#agents")).to_contain_text("alice")


def test_a_link_with_the_key_opens_the_board_at_once(keyed, page):
    page.goto(f"{keyed.url}/#key=open+sesame%2B%2F%3D")
    expect(page.locator("#checkout")).to_contain_text("10 files indexed")
    assert page.url == f"{keyed.url}/"


def test_a_key_shows_diffs_and_tasks_but_cannot_undo(tmp_path, repo, page):
    with Coordinator(tmp_path / "home", repo.root) as lain:
        alice = at_work(Window(lain, repo, "alice"), "Add one")
        alice.edit("shop/cart.py", "return", "return 1 +")
    with Coordinator(tmp_path / "home", repo.root, LAIN_API_KEYS=KEY) as keyed:
        page.goto(f"{keyed.url}/#key=open+sesame%2B%2F%3D")
        page.get_by_role("button", name="Review the change").click()
        expect(page.locator("#review .line.added")).to_contain_text("return 1 +")
        expect(page.locator("#review")).to_contain_text("Add one")
        page.get_by_role("button", name="Undo the change").click()
        expect(page.get_by_role("dialog")).to_contain_text("without the local token")


def test_the_cookie_that_a_key_buys_opens_the_scripts_and_nothing_else(keyed):
    http = keyed.http
    assert (
        http.get("/board/main.js", headers={"cookie": "lain-board=é".encode()}).status_code == 401
    )
    assert http.post("/board/pass").status_code == 401

    http.post("/board/pass", headers=BEARER)

    assert http.get("/board/main.js").status_code == 200
    assert "needs a key" in http.get("/").json()["error"]
    assert http.get("/events").status_code == 401
    for route in ("/mcp", "/board/pass", "/hooks/claude-code", "/shutdown"):
        assert http.post(route).status_code == 401


def test_the_page_may_load_nothing_from_elsewhere_and_only_modules_are_served(coordinator):
    policy = coordinator.http.get("/").headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    for route in ("/board/page.py", "/board/..%2Fentry.js", "/board/nothing.js"):
        assert coordinator.http.get(route).status_code == 404
