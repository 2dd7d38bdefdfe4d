"""Review, undo, recovery and the forecast, in a browser."""

import re
import signal
import subprocess

import pytest
from playwright.sync_api import expect

from tests.board.scene import HANDLERS, SHOP, at_work, leave, left_behind
from tests.support.coordinator import Coordinator, ToolError, unwrap
from tests.support.repo import GIT_ENV

THEMES = pytest.mark.parametrize("theme", ["light", "dark"])
# Each visible text whose contrast with what is painted behind it is under WCAG's 4.5.
FAINT_TEXT = """() => {
  const paint = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const lightness = (colours) => {
    for (const colour of colours) {
      paint.fillStyle = colour;
      paint.fillRect(0, 0, 1, 1);
    }
    const [r, g, b] = [...paint.getImageData(0, 0, 1, 1).data].map((value) => value / 255)
      .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (e) =>
    e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : [];
  const hasText = (e) => [...e.childNodes].some((node) => node.data?.trim());
  return [...document.querySelectorAll("body *:not(svg *)")]
    .filter((e) => hasText(e) && e.checkVisibility())
    .map((e) => [e.textContent, lightness(behind(e)) / lightness([getComputedStyle(e).color])])
    .filter(([, ratio]) => Math.max(ratio, 1 / ratio) < 4.5);
}"""


@pytest.fixture
def coordinator(in_process):
    return in_process


def tab_to(page, control):
    expect(control).to_be_visible()
    for _ in range(80):
        if control.evaluate("it => it === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail("Tab does not reach it")


def press(page, name, within="body"):
    """By the keyboard alone."""
    tab_to(page, page.locator(within).get_by_role("button", name=name))
    page.keyboard.press("Enter")


def lines(panel, kind):
    return panel.locator(f".line.{kind} .text")


@THEMES
def test_what_ended_agents_left_is_reviewed_recovered_and_undone_by_keyboard(
    board, repo, window, theme
):
    board.emulate_media(color_scheme=theme)
    left_behind(window)
    agents, attention, review, file, dialog = map(
        board.locator, ["#agents", "#attention", "#review", "#radius", "dialog"]
    )
    expect(agents).to_contain_text(re.compile("0 live.*3 ended"))
    expect(agents.locator("li", has_text="alice").first).to_contain_text(
        re.compile(r"alice.*ended.*Charge tax on orders.*2 files \+2 \u22121.*main")
    )
    expect(attention).to_contain_text("No longer fits: shop/mail/receipt.py:5")
    expect(attention).to_contain_text("bob overwrote 1 line by alice in shop/jobs/cleanup.py")

    press(board, "Bring back the lost lines of alice")
    expect(lines(dialog, "added")).to_have_text(["DAYS = 30", "", ""])
    assert board.evaluate(FAINT_TEXT) == []
    press(board, "Bring back", "dialog")
    expect(dialog).to_contain_text("1 file changed")
    assert (repo / "shop/jobs/cleanup.py").read_text() == (
        "DAYS = 30\n\n\ndef sweep():\n    return 1\n"
    )
    board.keyboard.press("Escape")
    expect(attention).not_to_contain_text("overwrote")

    board.keyboard.press("a")
    expect(agents.locator("button.change").first).to_be_focused()
    press(board, "Review the change of alice:")
    expect(lines(review, "added")).to_have_text(
        ["def invoice_for(x, tax):", "DAYS = 30", "", "", "FOOTER = 'Tax included'"]
    )
    board.keyboard.type("jj\n")
    expect(file.locator(".author").filter(has_text=re.compile("."))).to_have_text(["alice", "bob"])
    assert board.evaluate(FAINT_TEXT) == []
    board.keyboard.press("Escape")

    press(board, "Undo the change of alice")
    expect(lines(dialog, "added")).to_have_text(["def invoice_for(x):"])
    press(board, "Undo", "dialog")
    expect(dialog).to_contain_text("3 files changed")
    assert repo.git("status", "--porcelain") == " M shop/jobs/cleanup.py\n"
    assert (repo / "shop/jobs/cleanup.py").read_text() == "def sweep():\n    return 1\n"
    board.keyboard.press("Escape")
    expect(attention).to_be_empty()
    expect(agents.locator("h3")).to_have_text(["bob"])


def test_a_stale_preview_is_refused_and_the_commands_on_the_page_run(
    board, coordinator, repo, window
):
    def run(command):
        env = window().env | GIT_ENV
        del env["CLAUDE_CODE_SESSION_ID"]
        subprocess.run(["bash", "-c", command], cwd=repo.root, env=env, check=True)

    board.context.grant_permissions(["clipboard-read", "clipboard-write"])
    alice = at_work(window("it's $(alice)"), "Say `hi` to <b>O'Neil</b>")
    alice.edit("shop/cart.py", "return", "return 1 +")
    window("bob").edit("shop/refunds.py", "return", "return 2 +")
    dialog = board.get_by_role("dialog")
    board.get_by_role("button", name="Review the change of it's").click()
    board.get_by_role("button", name="Undo the change of").click()
    expect(lines(dialog, "removed")).to_have_text(["    return 1 + total(x)"])

    alice.edit("shop/cart.py", "1 +", "len('<i>x</i>') +")
    edited = (repo / "shop/cart.py").read_text()
    dialog.get_by_role("button", name="Undo").click()
    expect(dialog).to_contain_text("changed since that preview")
    assert (repo / "shop/cart.py").read_text() == edited

    dialog.get_by_role("button", name="Preview again").click()
    expect(lines(dialog, "removed")).to_have_text(["    return len('<i>x</i>') + total(x)"])
    expect(board.locator("b, i")).to_have_count(0)
    dialog.get_by_role("button", name="Undo").click()
    expect(dialog).to_contain_text("To reverse that")
    assert (repo / "shop/cart.py").read_text() == SHOP["shop/cart.py"]
    run(dialog.locator("code").inner_text())
    assert (repo / "shop/cart.py").read_text() == edited

    board.keyboard.press("Escape")
    board.get_by_role("button", name="Copy command").click()
    run(board.evaluate("navigator.clipboard.readText()"))
    assert repo.git("log", "-1", "--format=%s") == "Say `hi` to <b>O'Neil</b>\n"
    assert repo.git("status", "--porcelain") == " M shop/refunds.py\n"
    expect(board.locator("#review")).to_contain_text("Nothing of this agent's is uncommitted")


@THEMES
def test_the_forecast_draws_branches_against_each_other(board, repo, window, theme):
    board.emulate_media(color_scheme=theme)
    rounding, coupons, tax = (window(n, repo=repo.worktree(n)) for n in ("round", "coupons", "tax"))
    rounding.edit("shop/cart.py", "return total(x)", "return round(total(x))")
    coupons.edit("shop/cart.py", "return total(x)", "return total(x) - 5")
    coupons.write("shop/coupons.py", "from shop.jobs.cleanup import sweep\n\nsweep()\n")
    tax.edit("shop/jobs/cleanup.py", "sweep()", "sweep(days)")
    leave(tax)
    expect(board.locator("#agents")).to_contain_text("1 ended")

    board.keyboard.press("f")
    findings = board.locator("#findings li")
    expect(board.locator("#forecast tbody tr")).to_have_count(3)
    expect(findings).to_have_count(2)
    press(board, re.compile("(tax and coupons|coupons and tax): 1 finding"))
    expect(findings).to_have_text([re.compile(r"Break.*shop/coupons.py:3")])
    assert board.evaluate(FAINT_TEXT) == []

    press(board, "shop/coupons.py:3", "#findings")
    expect(board.locator("#radius .heading")).to_contain_text("in repo-coupons")
    expect(lines(board.locator("#radius"), "added")).to_contain_text(["sweep()"])


def test_a_long_change_is_counted_filtered_and_drawn_in_parts(board, repo, window):
    repo.commit(dict(list(HANDLERS.items())[:87]))
    alice, review = window("alice", LAIN_GATE="off"), board.locator("#review")
    for name, count in [("huge", 2500), ("long1", 1800), ("long2", 1800)]:
        alice.write(f"z/{name}.txt", "".join(f"{name} {line}\n" for line in range(count)))
    alice.bash("sed -i.bak s/KeyError/LookupError/ shop/*/*s.py && rm shop/*/*.bak")

    board.get_by_role("button", name="Review the change of alice: 90 files").click()
    expect(review.locator("article")).to_have_count(90)
    expect(review.locator("article", has_text="huge.txt")).to_contain_text("too large to draw")
    board.locator("#find").fill("long2")
    expect(review.locator("article")).to_have_count(1)
    review.get_by_role("button", name="The lines of z/long2.txt").click()
    expect(review.locator(".line")).to_have_count(1800)

    timeline = board.locator("#timeline li")
    expect(timeline).to_have_text([re.compile("alice edited z/long2.txt")])
    board.locator("#find").fill("")
    expect(timeline).to_have_count(80)
    board.get_by_role("button", name="Show older").click()
    expect(timeline.last).to_contain_text("alice joined")
    window("bob").edit("shop/cart.py", "return", "return 1 +")
    expect(timeline.first).to_contain_text("bob edited")
    expect(timeline.last).to_contain_text("alice joined")
    board.get_by_label("Timeline of one agent").select_option(label="bob")
    expect(timeline).to_have_count(2)
    board.get_by_label("Timeline of one file").fill("cart")
    expect(timeline).to_have_text([re.compile("bob edited shop/cart.py")])


def test_another_worktree_is_tagged_opens_there_and_may_be_removed(board, repo, window):
    side = repo.worktree("side")
    window("bob", repo=side).edit("shop/cart.py", "return total(x)", "return total(x) + 1")
    window("alice").edit("shop/pricing.py", "total(items)", "total(items, tax)")
    attention, file = board.locator("#attention"), board.locator("#radius")
    expect(attention).to_contain_text("shop/cart.py:5 in repo-side: main changed the signature")

    attention.get_by_role("button", name="shop/pricing.py").click()
    expect(file.locator(".node.occupied", has_text="bob")).to_contain_text("in repo-side")
    attention.locator("li", has_text="On merging").get_by_role("button", name="cart.py").click()
    expect(lines(file, "added")).to_have_text(["    return total(x) + 1"])

    menu, third = board.get_by_label("Checkout", exact=True), repo.worktree("third")
    window("carol", repo=third).read("shop/cart.py")
    menu.select_option(label="repo-side")
    expect(board).to_have_title(re.compile("repo-side"))
    repo.git("worktree", "remove", "--force", side.root)
    expect(attention).to_contain_text("repo-side was removed. This is repo-third.")
    expect(menu).to_have_value(str(third.root))


def test_two_alerts_a_conflict_and_a_long_name_are_all_readable(board, window):
    board.set_viewport_size({"width": 1280, "height": 800})
    alice, bob = window("a-window-whose-name-goes-on-" * 2 + "and-on"), window("b" * 80)
    bob.edit("shop/cart.py", "return total(x)", "return total(x) + 1")
    bob.edit("shop/mail/receipt.py", "invoice_for(x)", "invoice_for(x) + 1")
    alice.edit("shop/pricing.py", "total(items)", "total(items, tax)")
    alice.edit("shop/invoice.py", "invoice_for(x)", "invoice_for(x, tax)")
    alice.call("claim_files", files=["shop/pricing.py"])
    bob.begin_edit("shop/pricing.py")
    expect(board.locator("#attention .badge")).to_have_text(["Break", "Break", "Conflict"])

    cut_off = """all => all.filter(e => e.scrollWidth > e.clientWidth + 1
        || (e.matches("html, #attention") && e.scrollHeight > e.clientHeight))
        .map(e => e.outerHTML)"""
    assert board.locator("html, section, td, th, h3").evaluate_all(cut_off) == []


def test_without_the_token_or_a_key_there_are_no_diffs_and_no_tasks(
    coordinator, repo, window, page
):
    left_behind(window)
    page.goto(coordinator.url)
    page.get_by_role("button", name="Review the change of bob").click()
    expect(page.locator("#review")).to_contain_text("only with the local token or a key")
    assert "Charge tax" not in page.content()

    report = unwrap(coordinator.raw("get_board", headers={}))
    assert "Charge tax" not in str(report)
    [loss], author = report["losses"], {"author": report["changes"][0]["agent_id"]}
    lost = {"root": str(repo.root), "victim": loss["victim_id"], "paths": [loss["path"]]}
    fingerprint = {"fingerprint": coordinator.call("preview_recovery", **lost)["fingerprint"]}
    for tool, given in [
        ("review_change", author),
        ("review_file", {"path": loss["path"]}),
        ("preview_undo", author),
        ("confirm_undo", author | fingerprint),
        ("preview_recovery", lost),
        ("confirm_recovery", lost | fingerprint),
        ("dismiss_loss", lost),
    ]:
        with pytest.raises(ToolError, match="without the local token"):
            unwrap(coordinator.raw(tool, given, headers={}))


def test_a_coordinator_that_hangs_is_called_offline_within_ten_seconds(tmp_path, repo, page):
    with Coordinator(tmp_path / "own", repo.root) as lain:
        page.clock.install(time=0)
        page.goto(lain.url)
        expect(page.locator("#checkout")).to_contain_text("10 files indexed")
        page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 1)
        lain.process.send_signal(signal.SIGSTOP)

        for _ in range(20):
            page.clock.run_for(500)
        expect(page.locator("#connection")).to_have_text("Offline")

        lain.process.send_signal(signal.SIGCONT)
        page.clock.resume()
        expect(page.locator("#connection")).to_have_text("Live")
