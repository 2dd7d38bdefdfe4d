"""Drive the real Claude Code client's interactive terminal, under a private tmux.

with open_terminal(binary, repo.root, env=settings) as window:
    window.turn("Change the rate.", read(file), edit(file, "20", "21"))
    window.submit("/rewind")
    window.wait_for("Rewind")
    window.press("Up")
    window.choose("Change the rate.")
    assert window.saw("text a hook sent to the model")

The model is the scripted one. Every wait is on a condition, and fails with the screen's text.
"""

import json
import shutil
import subprocess
import tempfile
import time
import uuid
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from tests.support.needs import missing
from tests.support.scripted_claude import MockModel, Run, scrubbed_environment

_PATIENCE_SECS = 120
_POINTER = "\N{HEAVY RIGHT-POINTING ANGLE QUOTATION MARK ORNAMENT}"


@contextmanager
def open_terminal(binary, cwd, *, args=(), env=None, subagents=None):
    """A window at its first prompt, which accepts edits and commands without asking."""
    if not shutil.which("tmux"):
        missing("tmux is not installed")
    with ExitStack() as stack:
        # A socket's path must be short, which pytest's folders are not.
        scratch = tempfile.TemporaryDirectory(prefix="claude-", ignore_cleanup_errors=True)
        home = Path(stack.enter_context(scratch))
        _skip_onboarding(home, cwd)
        model = stack.enter_context(MockModel([], subagents or {}).serving())
        # A suggestion for the next prompt is a request that would take a step of the script.
        own = {"CLAUDE_CODE_ENABLE_POINTER_SUGGESTION": "false", "SHELL": "/bin/bash"}
        terminal = Terminal(home, model, scrubbed_environment(home, model) | own | dict(env or {}))
        terminal.start(
            cwd, binary, "--permission-mode", "acceptEdits", "--allowedTools", "Bash", *args
        )
        stack.callback(terminal.close)
        terminal.wait_for("accept edits on")
        yield terminal


class Terminal:
    def __init__(self, home, model, environment):
        self.model, self._socket, self._environment = model, home / "tmux", environment

    def start(self, cwd, *command):
        size = "-x", 100, "-y", 200  # In a wider one, a side panel cuts through the text.
        pid = self._tmux("new-session", "-dP", "-F", "#{pane_pid}", *size, "-c", cwd, *command)
        self._client = psutil.Process(int(pid))

    def close(self):
        with suppress(psutil.NoSuchProcess):
            self._client.kill()
        with suppress(subprocess.CalledProcessError):  # The server ends with its only pane.
            self._tmux("kill-server")

    @property
    def screen(self):
        """What the person sees, with the lines that have scrolled away."""
        return self._tmux("capture-pane", "-pJ", "-S", "-")

    @property
    def run(self):
        """What the model has received so far."""
        return Run(list(self.model.requests), 0, "", "")

    def saw(self, text):
        return self.run.saw(text)

    def wait_until(self, condition, what):
        give_up = time.monotonic() + _PATIENCE_SECS
        while not condition():
            if self.model.errors:
                raise self.model.errors[0]
            assert time.monotonic() < give_up, f"waited in vain for {what}:\n{self.screen}"
            time.sleep(0.2)

    def wait_for(self, text):
        """Until the screen shows `text`, however it is wrapped."""
        self.wait_until(lambda: text in " ".join(self.screen.split()), repr(text))

    def press(self, *keys):
        self._tmux("send-keys", *keys)

    def choose(self, row):
        """Press Enter once the last pointer on the screen, a menu's or the prompt, is at `row`."""
        self.wait_until(lambda: self._pointed_at.startswith(row), f"the pointer at {row!r}")
        self.press("Enter")

    def submit(self, text):
        """Type at the prompt. An Enter that arrives with the text would be taken as pasted."""
        self._tmux("send-keys", "-l", text)
        self.choose(text)

    def turn(self, prompt, *steps):
        """Have the model play `steps`, and wait until the turn and its Stop hooks are over."""
        closing = f"Finished {uuid.uuid4().hex[:8]}."
        self.model.play(*steps, closing)
        self.submit(prompt)
        self.wait_for(closing)
        self.wait_until_idle()

    def wait_until_idle(self):
        self.wait_until(lambda: "esc to interrupt" not in self.screen, "the turn's end")

    @property
    def _pointed_at(self):
        return " ".join(self.screen.rpartition(_POINTER)[2].split())

    def _tmux(self, *arguments):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self._socket, *arguments]
        return subprocess.run(
            list(map(str, command)),
            env=self._environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            check=True,
        ).stdout


def _skip_onboarding(home, cwd):
    answers = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
        "projects": {str(cwd): {"hasTrustDialogAccepted": True}},
    }
    (home / ".claude").mkdir()
    (home / ".claude/.claude.json").write_text(json.dumps(answers))
