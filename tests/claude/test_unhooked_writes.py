"""Changes that reach a file behind lain's hooks, under the real client."""

import json
import re
import shlex
import sys

import pytest

from tests.claude.steps import answer, bash, edit, failed, last_request, read, write
from tests.support.machine import LAIN

FORMATTER = """
import json, pathlib, sys, time
file = pathlib.Path(json.load(sys.stdin)["tool_input"]["file_path"])
time.sleep(float(sys.argv[1]))
file.write_text(file.read_text().replace("'", '"'))
"""


@pytest.mark.parametrize("formatter_secs", [0, 1])
def test_scenario_29_a_line_that_a_formatter_hook_rewrote_is_still_protected(
    wired, claude, repo, formatter_secs
):
    """The client runs the two hooks side by side, so either may come first."""
    command = shlex.join([sys.executable, "-S", "-c", FORMATTER, str(formatter_secs)])
    hook = {"matcher": "Edit|Write", "hooks": [{"type": "command", "command": command}]}
    formatting = ["--settings", json.dumps({"hooks": {"PostToolUse": [hook]}})]
    file, bobs = repo / "pricing.py", []
    stale = write(file, file.read_text().replace("0.20", "0.21"))
    addition = edit(file, "def total", "CURRENCY = 'EUR'\n\n\ndef total")
    alices = claude(
        read(file),
        lambda: bobs.append(claude(read(file), addition, args=formatting, LAIN_AGENT_NAME="bob")),
        # After an edit of its own, the client takes the whole file as read.
        edit(file, "0.20", "0.21"),
        stale,
        LAIN_AGENT_NAME="alice",
    )
    assert failed(alices, stale)
    assert "by bob" in answer(alices, stale)
    assert '+CURRENCY = \\"EUR\\"' in answer(alices, stale)
    assert 'CURRENCY = "EUR"' in file.read_text()
    assert not bobs[0].saw("overwrote")


def test_scenario_37_a_rewind_in_another_window_is_told_and_can_be_put_right(wired, terminal, repo):
    file = repo / "pricing.py"
    original, alice, bob = (
        file.read_text(),
        *(terminal(LAIN_AGENT_NAME=name) for name in ("alice", "bob")),
    )
    alice.turn("Raise the tax.", read(file), edit(file, "0.20", "0.21"))
    bob.turn("Round the total.", read(file), edit(file, "sum(items)", "round(sum(items))"))

    alice.submit("/rewind")
    alice.wait_for("(current)")
    alice.press("Up")
    alice.choose("Raise the tax.")
    alice.choose("1. Restore code and conversation")
    alice.wait_until(lambda: file.read_text() == original, "the rewind")

    bob.turn("Carry on.", read(repo / "lonely.py"))
    assert bob.saw("overwrote your change to pricing.py")
    bob.wait_for("overwrote bob's change to pricing.py")
    way_back = re.search(r"`(lain restore .*?)`", last_request(bob.run))[1]
    bob.turn("Bring it back.", bash(f"{LAIN.parent}/{way_back}"))
    assert file.read_text() == original.replace("sum(items)", "round(sum(items))")
