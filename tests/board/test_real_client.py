from playwright.sync_api import expect

from tests.claude.steps import edit, read
from tests.support.machine import Machine
from tests.support.npm_clients import npm_client
from tests.support.scripted_claude import Call, run_claude


def test_the_work_of_claude_codes_subagent_is_reviewed_and_undone_after_its_window_has_closed(
    board, coordinator, repo, tmp_path
):
    cart, refunds = repo / "shop/cart.py", repo / "shop/refunds.py"
    task = {"description": "Round", "prompt": "Round the subtotal.", "run_in_background": False}
    with Machine(tmp_path, repo.root) as machine:
        machine.use(coordinator).lain("setup")
        run_claude(
            npm_client("claude"),
            repo.root,
            [read(refunds), edit(refunds, "total(x)", "-total(x)"), Call("Agent", task)],
            args=["--permission-mode", "acceptEdits"],
            env=machine.settings | {"LAIN_AGENT_NAME": "alice"},
            prompt="Tidy the totals.",
            subagents={task["prompt"]: [read(cart), edit(cart, "n total(x)", "n int(x)"), "Done."]},
        )
        said = machine.lain("status").stdout
    assert all(part in said for part in ("ended", "2 files +2 -2", "Tidy the totals."))

    expect(board.locator("#agents")).to_contain_text("Tidy the totals.")
    expect(board.get_by_role("button", name="Review the change of alice: 2 files")).to_be_visible()
    board.locator(".family .family").get_by_role("button", name="Review").click()
    expect(board.locator("#review .line.added")).to_have_count(1)
    board.get_by_role("button", name="Undo the change of").click()
    board.get_by_role("dialog").get_by_role("button", name="Undo").click()

    expect(board.get_by_role("dialog")).to_contain_text("1 file changed")
    assert repo.git("diff", "--name-only") == "shop/refunds.py\n"
