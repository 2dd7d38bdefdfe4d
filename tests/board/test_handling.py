"""Releasing, the keyboard, themes and small screens."""

from playwright.sync_api import expect

from tests.board.scene import busy_hour


def holders(coordinator):
    return [row["name"] for file in coordinator.call("list_occupancy") for row in file["holders"]]


def test_a_release_is_confirmed_first_and_takes_only_that_holders_claim(board, coordinator):
    for name in ("alice", "bob"):
        coordinator.register(name)("claim_files", files=[{"path": "a.py", "symbols": [name]}])
    release = board.get_by_role("button", name="Release a.py from alice")

    release.click()
    board.get_by_role("button", name="Cancel").click()
    assert holders(coordinator) == ["alice", "bob"]

    release.click()
    board.get_by_role("dialog").get_by_role("button", name="Release").click()
    expect(board.locator("#timeline")).to_contain_text("alice lost a.py")
    assert holders(coordinator) == ["bob"]


def test_without_the_token_the_page_says_how_to_get_it(coordinator, page):
    coordinator.register("alice")("claim_files", files=["a.py"])
    page.goto(coordinator.url)

    page.get_by_role("button", name="Release").click()

    expect(page.get_by_role("dialog")).to_contain_text("Run lain board")
    assert holders(coordinator) == ["alice"]


def test_a_claim_that_went_while_the_question_was_open_is_reported(board, coordinator):
    alice = coordinator.register("alice")
    alice("claim_files", files=["a.py"])
    board.get_by_role("button", name="Release").click()
    alice("release_files", files=["a.py"])

    board.get_by_role("dialog").get_by_role("button", name="Release").click()

    expect(board.get_by_role("dialog")).to_contain_text("alice no longer holds a.py")


def test_the_keyboard_reaches_files_and_the_drawing_and_keeps_its_place(board, coordinator):
    alice = coordinator.register("alice")
    alice("claim_files", files=["shop/cart.py", "shop/pricing.py"])
    pricing = board.locator("#files").get_by_role("button", name="shop/pricing.py")
    expect(pricing).to_be_visible()
    board.keyboard.type("jj")

    alice("claim_files", files=["a.py"])
    alice("release_files", files=["shop/cart.py"])
    expect(board.locator("#files tbody th")).to_have_text(["a.py", "shop/pricing.py"])
    expect(pricing).to_be_focused()

    board.keyboard.press("Enter")
    expect(board.locator("svg .root")).to_contain_text("shop/pricing.py")
    board.keyboard.type("jj\n")
    expect(board.locator("svg .root")).to_contain_text("shop/cart.py")
    board.keyboard.press("Escape")
    expect(board.locator("#radius")).to_be_hidden()
    expect(pricing).to_be_focused()

    board.keyboard.type("/pric")
    expect(board.locator("#files tbody th")).to_have_text(["shop/pricing.py"])


def test_the_theme_follows_the_system_until_one_is_chosen(board):
    light, dark = "rgb(244, 245, 247)", "rgb(17, 20, 24)"
    body = board.locator("body")
    expect(body).to_have_css("background-color", light)
    board.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", dark)

    board.get_by_role("button", name="Light theme").click()
    board.reload()

    expect(body).to_have_css("background-color", light)


def test_nothing_is_cut_off_on_a_narrow_screen(board, coordinator, window):
    busy_hour(coordinator, window)
    coordinator.register("n" * 80)("claim_files", files=["deep/" * 30 + "file.py"])
    expect(board.locator("#files")).to_contain_text("deep/")
    board.set_viewport_size({"width": 340, "height": 700})
    board.locator("#files").get_by_role("button", name="shop/pricing.py").click()
    expect(board.locator("svg .node")).to_have_count(8)

    too_wide = "all => all.filter(e => e.scrollWidth > e.clientWidth).map(e => e.id)"
    assert board.locator("html, section").evaluate_all(too_wide) == []
