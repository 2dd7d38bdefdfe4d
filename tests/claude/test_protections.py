"""Break alerts, the shell guard and the finish check, under the real client."""

from tests.claude.steps import answer, bash, edit, failed, last_request, read, write
from tests.support.scripted_claude import Call


def test_a_break_alert_reaches_the_model_whose_uncommitted_call_was_broken(wired, claude, repo):
    pricing, alices = repo / "pricing.py", []
    change = edit(pricing, "total(items)", "total(items, currency)")
    bobs = claude(
        write(repo / "invoice.py", "from pricing import total\n\nDUE = total([1])\n"),
        lambda: alices.append(claude(read(pricing), change, LAIN_AGENT_NAME="alice")),
        read(repo / "lonely.py"),
        read(repo / "checkout.py"),
        LAIN_AGENT_NAME="bob",
    )
    assert last_request(bobs).count("break alert") == 1
    assert all(map(bobs.saw, ["alice", "added `currency`", "invoice.py:3"]))
    assert alices[0].saw("bob has uncommitted work")


def test_the_shell_guard_stops_commands_that_would_take_a_peers_work(wired, claude, repo):
    file, bobs = repo / "pricing.py", []
    look, sed, reset = map(
        bash, ["cat pricing.py", "sed -i s/21/99/ pricing.py", "git reset --hard"]
    )
    claude(
        read(file),
        edit(file, "0.20", "0.21"),
        lambda: bobs.append(claude(look, sed, reset, LAIN_AGENT_NAME="bob")),
        LAIN_AGENT_NAME="alice",
        LAIN_HOLD="turn",
    )
    assert [failed(bobs[0], call) for call in (look, sed, reset)] == [False, True, True]
    assert "alice" in answer(bobs[0], reset)
    assert "pricing.py" in answer(bobs[0], reset)
    assert "0.21" in file.read_text()


def test_the_finish_check_sends_a_model_back_to_a_broken_caller_once(wired, claude, repo):
    file = repo / "pricing.py"
    run = claude(read(file), edit(file, "total(items)", "total(items, currency)"), "All done.")
    turns = [request["messages"] for request in run.requests if request.get("tools")]
    assert len(turns) == 4
    assert "checkout.py:5" in str(turns[3][len(turns[2]) :])


def test_the_finish_check_is_silent_once_the_caller_is_mended(wired, claude, repo):
    pricing, checkout = repo / "pricing.py", repo / "checkout.py"
    run = claude(
        [read(pricing), read(checkout)],
        edit(pricing, "total(items)", "total(items, currency)"),
        edit(checkout, "total(cart)", "total(cart, 'EUR')"),
        "All done.",
    )
    assert len([request for request in run.requests if request.get("tools")]) == 4


def test_a_subagent_is_sent_back_to_the_caller_that_it_broke(wired, claude, repo):
    file = repo / "pricing.py"
    task = {"description": "Currency", "prompt": "Add a currency.", "run_in_background": False}
    steps = [read(file), edit(file, "total(items)", "total(items, currency)"), "All done."]
    run = claude(Call("Agent", task), subagents={"Add a currency.": steps})
    turns = [r["messages"] for r in run.requests if "Add a currency." in str(r["messages"][0])]
    assert len(turns) == 4
    assert "checkout.py:5" in str(turns[3][len(turns[2]) :])
