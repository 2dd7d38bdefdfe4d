"""Agents, a person and git at work on a few real files, in a seeded order, under lain's hooks."""

import os
import random
import string
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from math import inf

from tests.simulation.oracle import GIT, PERSON, File, Line, Verdict, ordered, text_of
from tests.support.in_process import InProcess
from tests.support.repo import Repo
from tests.support.window import said_in

REPEATED = ["return None", "}", "", "", "count += 1", "log('done')"]
_QUIET = {"LAIN_GATE": "off", "LAIN_BREAK_ALERTS": "off", "LAIN_FINISH_CHECK": "off"}
_WEIGHTS = {
    "read": 16,
    "read_part": 8,
    "print_part": 4,
    "edit": 18,
    "write": 14,
    "shell_write": 4,
    "sed": 3,
    "script": 4,
    "format": 1.5,
    "commit": 3,
    "stash": 1.5,
    "discard": 0.7,
    "subagent": 2,
    "clear": 0.7,
    "compact": 1,
    "leave": 0.7,
    "kill": 0.7,
    "save": 4,
    "merge": 1,
}
_NEEDS_OTHERS = ("subagent", "leave", "save", "merge")


@dataclass(eq=False)
class Agent:
    name: str
    started_at: int
    parent: "Agent | None" = None
    copies: dict = field(default_factory=dict)
    """The version of each file that it would write from."""
    warned: set = field(default_factory=set)
    """Where it has been denied, so that its next try counts as the repeat that goes through."""
    inherited: set = field(default_factory=set)

    @property
    def own(self):
        return {self.name, *self.inherited}


class World:
    def __init__(self, folder, seed, agents):
        self.random, self.seed, self.step = random.Random(seed), seed, 0
        self.counts, self.faults, self.story, self.everyone = Counter(), [], [], []
        self.is_alone, self._heard, self._calls = agents == 1, [], 0
        self.files = [
            File(
                f"file{number}.cfg",
                [self._line(Fraction(at)) for at in range(self.random.randint(8, 24))],
            )
            for number in range(3)
        ]
        self.repo = Repo.create(
            folder / "repo", {it.path: text_of(it.now).encode() for it in self.files}
        )
        self.coordinator, self.agents, self._wanted = InProcess(folder / "home"), [], agents

    def play(self, actions, ending=lambda world: None):
        names = [it for it in _WEIGHTS if not (self.is_alone and it in _NEEDS_OTHERS)]
        with self.coordinator:
            for _ in range(actions):
                while sum(agent.parent is None for agent in self.agents) < self._wanted:
                    self._join()
                self._tick()
                (name,) = self.random.choices(names, [_WEIGHTS[it] for it in names])
                agent, file = self.random.choice(self.agents), self.random.choice(self.files)
                self.story.append(f"{self.step} {agent.name} {name} {file.path}")
                getattr(self, name)(agent, file)
                self.counts["actions"] += 1
                assert all(
                    (self.repo / it.path).read_text() == text_of(it.now) for it in self.files
                )
                if heard := [text for _, text in self._heard if "overwrote" in text]:
                    self.fault("false notice", heard[0])
                self._heard.clear()
            ending(self)
        assert "Traceback" not in self.coordinator.log, self.coordinator.log
        return self

    # Reads

    def read(self, agent, file):
        text = text_of(file.now)
        self._report_read(agent, file, text, 1, text.count("\n") + 1)
        file.show(agent.name)
        agent.copies[file] = dict(file.now)
        agent.warned.discard((file, False))

    def read_part(self, agent, file, by_command=False):
        lines = ordered(file.now)
        start = self.random.randrange(len(lines))
        part = lines[start : start + self.random.randint(2, 10)]
        first = text_of({it: file.now[it] for it in lines[:start]}).count("\n") + 1
        text = text_of({it: file.now[it] for it in part})
        if by_command:
            command = f"cat -n {file.path} | sed -n {first},{first + text.count(chr(10)) - 1}p"
            numbered = "".join(f"{n:6}\t{it}\n" for n, it in enumerate(text.splitlines(), first))
            call = self._call("Bash", command=command)
            self._hook(agent, "PreToolUse", **call)
            self._hook(agent, "PostToolUse", **call, tool_response={"stdout": numbered})
        else:
            self._report_read(
                agent, file, text[:-1] if part[-1].text else text, first, text.count("\n")
            )
        # A line's number tells that it is the first. Only the Read tool tells that it is the last.
        is_last = part[-1] is lines[-1] and (not by_command or part == lines)
        self._learn(
            agent, file, part[0].place if start else -inf, inf if is_last else part[-1].place
        )

    def print_part(self, agent, file):
        self.read_part(agent, file, by_command=True)

    # Writes by agents

    def edit(self, agent, file):
        written, lines = self._mutated(file, file.now), ordered(file.now)
        places = [it.place for it in file.now.keys() ^ written.keys()]
        before = text_of(file.now)
        for margin in range(1, len(lines) + 2):
            low = min([*places, *[it.place for it in lines if it.place < min(places)][-margin:]])
            high = max([*places, *[it.place for it in lines if it.place > max(places)][:margin]])
            old, new = (text_of(_within(it, low, high)) for it in (file.now, written))
            if old.strip() and before.find(old) == before.rfind(old):
                break
        call = self._call(
            "Edit", file_path=str(self.repo / file.path), old_string=old, new_string=new
        )
        if old == new or not old.strip():
            return
        quoted = ordered(_within(file.now, low, high))
        if self._is_let_through(agent, file, call, Verdict()):
            self._learn(agent, file, quoted[0].place, quoted[-1].place)
            self._land(agent, file, call, written, Verdict())
            agent.copies[file] = _spliced(agent.copies[file], file.now, low, high)

    def write(self, agent, file, by_command=False):
        written = self._mutated(file, agent.copies.get(file, file.head))
        if by_command:
            call = self._call("Bash", command=f"cat > {file.path} <<'END'\n{text_of(written)}END")
        else:
            call = self._call(
                "Write", file_path=str(self.repo / file.path), content=text_of(written)
            )
        verdict = file.judge_from_view(agent.name, agent.started_at, written)
        if not self._is_let_through(agent, file, call, verdict):
            return self.read(agent, file) if self.random.random() < 0.7 else None
        self._land(agent, file, call, written, verdict, may_be_overtaken=not by_command)
        agent.copies[file] = written

    def shell_write(self, agent, file):
        self.write(agent, file, by_command=True)

    def sed(self, agent, file):
        written = self._mutated(file, file.now, ("alter", "delete"))
        is_unseen = file.is_unseen_by(agent.name, agent.started_at)
        verdict = file.judge_without_view(agent.own, written, lambda line: not is_unseen(line))
        self._run(agent, f"sed -i -f changes.sed {file.path}", {file: written}, verdict)

    def script(self, agent, file):
        written = self._viewless_change(file)
        self._run(
            agent, "python change.py", {file: written}, file.judge_without_view(agent.own, written)
        )

    def format(self, agent, _):
        style = self.random.randrange(3)
        self._run(
            agent, "make format", {it: dict.fromkeys(it.now, style) for it in self.files}, Verdict()
        )

    # git

    def commit(self, agent, _):
        call = self._call("Bash", command="git commit -qam work --allow-empty")
        by_agent = self.is_alone or self.random.random() < 0.5
        if by_agent and (denial := self._hook(agent, "PreToolUse", **call).denial):
            if self.is_alone:
                self.fault("needless denial", denial)
            self._hook(agent, "PreToolUse", **call)
        self.repo.git("commit", "-qam", "work", "--allow-empty")
        if by_agent:
            self._hook(agent, "PostToolUse", **call, tool_response={})
        for file in self.files:
            file.commit()

    def stash(self, agent, _):
        """Someone reads while the work is away, and then it is popped."""
        if all(text_of(file.now) == text_of(file.head) for file in self.files):
            return
        by = agent if self.is_alone or self.random.random() < 0.6 else None
        work = {file: file.now for file in self.files if text_of(file.now) != text_of(file.head)}
        self._git(by, "stash", "-q")
        for file in work:
            file.now = dict(file.head)
        for _ in range(self.random.randrange(3)):
            self.read(self.random.choice(self.agents), self.random.choice(self.files))
        self._git(by, "stash", "pop", "-q")
        for file, version in work.items():
            for line in file.now.keys() ^ version.keys() if by else ():
                if line.actor == by.name:
                    file.known.setdefault(by.name, {})[line] = line in version
                line.doubtful |= line.flips > 1
            file.now = version
            file.exact_view.pop(by and by.name, None)
            file.past += [(self.step, file.head), (self.step, version)]

    def merge(self, agent, file):
        if text_of(file.now) != text_of(file.head):
            return
        written = self._mutated(file, file.now)
        blob = self.repo.git("hash-object", "-w", "--stdin", stdin=text_of(written)).strip()
        entries = [
            row for row in self.repo.git("ls-tree", "HEAD").splitlines() if file.path not in row
        ]
        listing = "\n".join([*entries, f"100644 blob {blob}\t{file.path}"])
        tree = self.repo.git("mktree", stdin=listing).strip()
        commit = self.repo.git("commit-tree", tree, "-p", "HEAD", "-m", "upstream").strip()
        by = agent if self.random.random() < 0.5 else None
        self._git(by, "merge", "-q", commit)
        for line in file.now.keys() ^ written.keys() if by else ():
            line.doubtful |= line.actor == by.name or not file.known.get(by.name)
        file.change(GIT, self.step, written)
        file.commit()

    def discard(self, agent, file):
        verdict = file.judge_without_view(agent.own, file.head)
        call = self._call("Bash", command=f"git checkout -- {file.path}")
        if self._is_let_through(agent, file, call, verdict):
            self.repo.git("checkout", "--", file.path)
            file.change(agent.name, self.step, file.head)
            self._hook(agent, "PostToolUse", **call, tool_response={})
            self._expect(verdict)

    # The person

    def save(self, _agent, file, may_wait=True):
        written = self._viewless_change(file)
        verdict = file.judge_without_view({PERSON}, written)
        self._put(file, PERSON, written)
        self.counts["harmless writes"] += not (verdict.loses or verdict.undecided)
        self._expect(verdict)
        if not may_wait or self.random.random() < 0.5:
            self._poll()

    # Sessions

    def subagent(self, agent, _):
        if agent.parent:
            self._hook(agent, "SubagentStop", stop_hook_active=True)
            self.agents.remove(agent)
            agent.parent.inherited.add(agent.name)
        else:
            self._join(agent)

    def clear(self, agent, _, source="clear"):
        if not agent.parent:
            self._hook(agent, "SessionStart", source=source)
            for file in self.files:
                file.forget(agent.name)
            agent.warned.clear()
            agent.copies = agent.copies if source == "compact" else {}

    def compact(self, agent, file):
        self.clear(agent, file, "compact")

    def leave(self, agent, _):
        if not agent.parent:
            self._hook(agent, "SessionEnd")
            self.agents = [each for each in self.agents if agent not in (each, each.parent)]

    def kill(self, *_):
        self.coordinator.restart()

    # How calls are made and judged

    def _is_let_through(self, agent, file, call, verdict):
        is_git = call["tool_input"].get("command", "").startswith("git")
        denial = self._hook(agent, "PreToolUse", **call).denial
        self._count(verdict)
        if verdict.loses and not denial and (file, is_git) not in agent.warned:
            self.fault("not denied", call["tool_input"])
        elif denial and (self.is_alone or not (verdict.loses or verdict.undecided)):
            self.fault("needless denial", denial)
        if denial and self.random.random() < 0.25:
            denial = self._hook(agent, "PreToolUse", **call).denial
        elif denial:
            refused = call | {"tool_response": denial}
            self._hook(agent, "PostToolBatch", tool_calls=[refused])
            agent.warned.add((file, is_git))
        return not denial

    def _land(self, agent, file, call, written, verdict, may_be_overtaken=False):
        """Between a call's two hooks, anything may happen."""
        luck = self.random.random()
        if luck < 0.02:
            self.kill()
        elif luck < 0.05 and may_be_overtaken and not self.is_alone:
            self._put(file, PERSON, self._mutated(file, file.now, ("insert",), repeats=0))
            verdict = file.judge_from_view(agent.name, agent.started_at, written)
            self._count(verdict)
        original = text_of(file.now)
        self._put(file, agent.name, written, agent.started_at)
        if call["tool_name"] != "Edit":
            file.show(agent.name)
        if 0.05 < luck < 0.07:
            self.kill()
        elif 0.07 < luck < 0.15:
            self.read(self.random.choice(self.agents), file)
        formats_at = self.random.choices(["never", "before", "after"], [8, 1, 1])[0]
        formats_at = "never" if call["tool_name"] == "Bash" else formats_at
        self._format_hook(file, formats_at == "before")
        response = {} if call["tool_name"] == "Bash" else {"originalFile": original}
        self._hook(agent, "PostToolUse", **call, tool_response=response)
        self._format_hook(file, formats_at == "after")
        self._hook(agent, "PostToolBatch", tool_calls=[call | {"tool_response": "done"}])
        self._expect(verdict)

    def _format_hook(self, file, runs):
        if runs:
            file.now = dict.fromkeys(file.now, self.random.randint(1, 2))
            (self.repo / file.path).write_text(text_of(file.now))

    def _run(self, agent, command, versions, verdict):
        call = self._call("Bash", command=command)
        if denial := self._hook(agent, "PreToolUse", **call).denial:
            return self.fault("needless denial", denial)
        self._count(verdict)
        for file, written in versions.items():
            self._put(file, agent.name, written, agent.started_at)
        if self.random.random() < 0.03:
            self.kill()
        self._hook(agent, "PostToolUse", **call, tool_response={})
        self._expect(verdict)

    def _git(self, agent, *words):
        call = self._call("Bash", command=" ".join(["git", *words]))
        if agent and (denial := self._hook(agent, "PreToolUse", **call).denial):
            if self.is_alone:
                self.fault("needless denial", denial)
            self._hook(agent, "PreToolUse", **call)
        self.repo.git(*words)
        if agent:
            self._hook(agent, "PostToolUse", **call, tool_response={})

    def _expect(self, verdict):
        """A loss is told to the person and to each victim that is still there."""
        if not verdict.loses and (self.is_alone or not verdict.undecided):
            return
        self._poll()
        told = {reader for reader, text in self._heard if "overwrote" in text}
        heirs = {it.name for it in self.agents if verdict.victims & it.own}
        if verdict.loses and (untold := {PERSON, *heirs} - told):
            kind = "silent loss" if PERSON in untold else "author not told"
            self.fault(kind, f"{sorted(untold)} heard nothing")
        self._heard.clear()

    def _count(self, verdict):
        kind = "losing" if verdict.loses else "undecided" if verdict.undecided else "harmless"
        self.counts[f"{kind} writes"] += 1

    def fault(self, kind, detail):
        self.counts[kind] += 1
        self.faults.append(f"seed {self.seed}, {self.story[-1]}: {kind}: {detail}")

    def _poll(self):
        for agent in self.agents:
            while self._hook(agent, "PostToolBatch", tool_calls=[]).context:
                pass

    def _hook(self, agent, event, **fields):
        window = agent.parent or agent
        payload = {"session_id": window.name, "cwd": str(self.repo.root), "hook_event_name": event}
        payload |= {"agent_id": agent.name} if agent.parent else {}
        said = said_in(*self.coordinator.hook(payload | fields, _QUIET))
        self._heard += [(agent.name, said.text), (PERSON, said.notice)]
        return said

    def _call(self, tool, **given):
        self._calls += 1
        return {"tool_name": tool, "tool_input": given, "tool_use_id": f"call{self._calls}"}

    def _report_read(self, agent, file, text, first, count):
        total = text_of(file.now).count("\n") + 1
        shown = {"content": text, "startLine": first, "numLines": count, "totalLines": total}
        call = self._call("Read", file_path=str(self.repo / file.path))
        self._hook(agent, "PostToolUse", **call, tool_response={"type": "text", "file": shown})

    def _learn(self, agent, file, low, high):
        file.show(agent.name, low, high)
        agent.copies[file] = _spliced(agent.copies.get(file, file.head), file.now, low, high)

    def _put(self, file, actor, written, started_at=0):
        (self.repo / file.path).write_text(text_of(written))
        os.utime(self.repo / file.path, (now := self.coordinator.lain.clock(), now))
        file.change(actor, self.step, written, started_at)

    def _join(self, parent=None):
        self._poll()
        self._tick()
        self.agents.append(agent := Agent(f"agent{self.step}", self.step, parent))
        self.everyone.append(agent)
        self._hook(agent, "SubagentStart" if parent else "SessionStart", source="startup")

    def _tick(self):
        self.step += 1
        self.coordinator.advance(0.1)

    # Changes

    def _viewless_change(self, file):
        if self.random.random() < 0.15:  # A rewind, or an editor's stale buffer.
            return dict(self.random.choice(file.past[-4:])[1])
        return self._mutated(file, file.now)

    def _mutated(
        self,
        file,
        version,
        kinds=("insert", "insert", "alter", "replace", "delete", "move"),
        repeats=0.3,
    ):
        version, lines = dict(version), ordered(version)
        kind = (
            self.random.choice(kinds)
            if 6 < len(lines) < 30
            else "insert"
            if len(lines) <= 6
            else "delete"
        )
        kind = kinds[0] if len(kinds) == 1 else kind
        start = self.random.randrange(len(lines))
        block = lines[start : start + self.random.randint(1, 3)]
        if kind in ("alter", "replace"):
            old, style = block[0], version.pop(block[0])
            is_alike = kind == "alter" and "'" in old.text
            text = old.text.replace("'", f"'{self._word(1)}", 1) if is_alike else self._text(0)
            version[Line(text, old.place, forerunner=old if is_alike else None)] = style
        if kind in ("delete", "move"):
            for line in block:
                del version[line]
        if kind in ("insert", "move"):
            places = sorted({line.place for line in file.every_line})
            low = self.random.choice([places[0] - 1, *(line.place for line in version)])
            high = next((place for place in places if place > low), low + 1)
            for line in block:
                low = (low + high) / 2
                source = line if kind == "move" else None
                text = line.text if source else self._text(repeats)
                version[Line(text, low, moved_from=source)] = 0
        return version

    def _line(self, place):
        return Line(self._text(0.3), place)

    def _text(self, repeats):
        if self.random.random() < repeats:
            return self.random.choice(REPEATED)
        name, value = self._word(7), self._word(8)
        return self.random.choice([f"{name} = '{value}'", f"{name}('{value}', {self._word(4)})"])

    def _word(self, length):
        return "".join(self.random.choices(string.ascii_lowercase, k=length))


def _within(version, low, high):
    return {line: style for line, style in version.items() if low <= line.place <= high}


def _spliced(copy, now, low, high):
    outside = {line: style for line, style in copy.items() if not low <= line.place <= high}
    return outside | _within(now, low, high)
