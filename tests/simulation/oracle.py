"""What really happened to each line, and so whether a write loses work.

It imports nothing of lain's. The simulator makes every change on these lines, so their identity
is known and never inferred from a diff. Where the bytes alone could have come about in another
way, as among repeated lines, nobody who sees only bytes can know, and no verdict is given.
"""

from dataclasses import dataclass, field
from fractions import Fraction
from operator import attrgetter

PERSON, GIT = "a person", "git"


@dataclass(eq=False)
class Line:
    text: str
    place: Fraction
    """Orders every line that a file ever had. A rewritten line takes its forerunner's place."""
    actor: str = GIT
    """Who last added or removed it."""
    changed_at: int = 0
    flips: int = 0
    built_on: frozenset = frozenset()
    forerunner: "Line | None" = None
    """The line that it is a light rewrite of."""
    moved_from: "Line | None" = None
    first_author: str = GIT
    doubtful: bool = False
    overwritten: bool = False
    """It was removed unseen, so to bring it back may be to mend that."""
    put_back: bool = False
    """Its last flip may only have restored someone's work, and then it is still theirs."""

    def __post_init__(self):
        self.order = float(self.place), self.place  # Fractions alone are slow to compare.
        self._hash = hash(self.place)  # Not its address, so that a seed always plays alike.

    def __hash__(self):
        return self._hash

    def render(self, style):
        text = self.text.replace("'", '"') if style else self.text
        if style == 2 and text.endswith(")") and ", " in text:
            head, _, arguments = text[:-1].partition("(")
            return f"{head}(\n" + "".join(f"    {it},\n" for it in arguments.split(", ")) + ")\n"
        return text + "\n"


def ordered(version):
    """A version is a dict from each of its lines to that line's style."""
    return sorted(version, key=attrgetter("order"))


def text_of(version):
    return "".join(line.render(version[line]) for line in ordered(version))


@dataclass
class Verdict:
    victims: set = field(default_factory=set)
    """Who surely loses work, where that is known."""
    loses: bool = False
    undecided: bool = False

    def __or__(self, other):
        return Verdict(
            self.victims | other.victims,
            self.loses or other.loses,
            self.undecided or other.undecided,
        )


class File:
    def __init__(self, path, lines):
        self.path, self.every_line = path, list(lines)
        self.now = dict.fromkeys(lines, 0)
        self.head, self.past = dict(self.now), [(0, dict(self.now))]
        self.known, self.flips_in_head = {}, {}
        """For each agent, whether it last saw each line there or gone."""
        self.exact_view = {}
        """The whole version that an agent last saw, while it has seen nothing since."""

    def commit(self):
        self.head = dict(self.now)
        self.flips_in_head = {line: line.flips for line in self.every_line}

    def show(self, agent, low=None, high=None):
        known = self.known.setdefault(agent, {})
        for line in self.every_line:
            if low is None or low <= line.place <= high:
                known[line] = line in self.now
        self.exact_view[agent] = dict(self.now) if low is None else None

    def forget(self, agent):
        self.known.pop(agent, None)
        self.exact_view.pop(agent, None)

    def judge_from_view(self, agent, started_at, written):
        """For a whole file that an agent writes."""
        verdict, known = Verdict(), self.known.get(agent, {})
        unseen = {line for line in self.every_line if self._is_unseen(line, agent, started_at)}
        undone = [line for line in self._flipped(written) if line in unseen and line.text]
        shaky = _shaky(self.now, written)
        there_at_start = _texts([version for at, version in self.past if at <= started_at][-1])
        for line in undone:
            is_plain = line in known or line.flips <= 1 or self._is_uncommitted(line)
            is_plain &= line in known or not line.overwritten
            is_back = line not in known and line in self.head and line.text in there_at_start
            if line.doubtful or line in shaky or not is_plain or (is_back and line in self.now):
                verdict.undecided = True
            else:
                verdict.loses = True
                is_unique = sum(it.text == line.text for it in self.every_line) == 1
                verdict.victims |= {line.actor} if line.flips <= 1 and is_unique else set()
        if self._moves_a_deleted_line(written, unseen):
            return verdict | Verdict(undecided=True)
        view = self.exact_view.get(agent)
        if view is not None:  # The bytes alone decide, whichever line is which.
            if _texts(view) == _texts(self.now):
                return Verdict()
            if _lies_between(_texts(view), _texts(self.now), _texts(written)):
                return Verdict(undecided=bool(undone) or self._echoes(written, unseen))
            verdict.loses |= (
                bool(undone)
                and not any(line.doubtful for line in view if line not in written)
                and _texts(view, 1) != _texts(self.now, 1)
                and not (_lies_between(_texts(view, 1), _texts(self.now, 1), _texts(written, 1)))
            )
        touches_doubt = any(it.doubtful or it in shaky for it in self._flipped(written))
        is_behind = any(it.text for it in unseen) or view is None
        verdict.undecided |= (touches_doubt and is_behind) or self._echoes(written, unseen)
        return verdict

    def judge_without_view(self, own, written, spares=lambda line: False):
        """For a person or a script. `own` are the writer's names."""
        verdict, shaky = Verdict(), _shaky(self.now, written) | _shaky(self.head, self.now)
        successors = {line.forerunner for line in written if line not in self.now}
        moved = {line.text for line in written if line not in self.now}
        is_return = any(_texts(written) == _texts(version) for _, version in self.past)
        for line in self._flipped(written):
            owners = ({line.actor, *line.built_on}) - {GIT} - own
            is_clear = not (line.doubtful or line in shaky or line.flips > 1 or line.built_on)
            if not is_clear or (line.moved_from and line.first_author in own):
                verdict.undecided = True
            elif not line.text or not owners or spares(line):
                continue
            elif not self._is_uncommitted(line):
                verdict.undecided |= is_return or line in written
            elif line in self.now and (line in successors or line.text in moved):
                verdict.undecided |= is_return or line not in successors
            elif line.text == "}" or (line in self.now and line.text in _texts(self.head)):
                verdict.undecided = True
            else:
                verdict.loses = True
                verdict.victims |= set() if line.moved_from else owners  # It may stay its author's.
        verdict.undecided |= self._echoes(written, self.every_line)
        return verdict

    def is_unseen_by(self, agent, started_at):
        return lambda line: self._is_unseen(line, agent, started_at)

    def change(self, actor, at, written, started_at=0):
        known, shaky = self.known.setdefault(actor, {}), _shaky(self.now, written)
        fresh = [line for line in written if line not in self.every_line]
        for line in self.every_line:
            is_echo = line not in self.now and any(self._is_echo(it, line) for it in fresh)
            line.doubtful |= is_echo
        for line in [it for it in written if it.flips == 0 and it not in self.every_line]:
            line.doubtful = any(
                self._is_echo(line, it) for it in self.every_line if it not in self.now
            )
            line.doubtful |= line.moved_from is not None and line.moved_from not in self.now
            line.first_author = line.moved_from.first_author if line.moved_from else actor
            line.actor, line.changed_at, line.flips = actor, at, 1
            known[line] = True
            if (old := line.forerunner) and old in self.now:
                known[line] = not self._is_unseen(old, actor, started_at)
                line.doubtful |= old.doubtful or old.flips > 1
                if old not in self.head:
                    line.built_on = frozenset({old.actor, *old.built_on} - {actor})
        for line in self._flipped(written):
            line.overwritten = line in self.now and self._is_unseen(line, actor, started_at)
            line.put_back = line in written or (actor in (PERSON, line.actor) and line.flips > 1)
            line.actor, line.changed_at, line.flips = actor, at, line.flips + 1
            known[line] = line in written
        self.every_line += [line for line in written if line not in self.every_line]
        for line in shaky:
            line.doubtful = True
        self.exact_view[actor] = None
        self.now = dict(written)
        self.past.append((at, self.now))

    def _is_unseen(self, line, agent, started_at):
        known = self.known.get(agent, {})
        if line in known:
            return known[line] != (line in self.now)
        if line.actor == agent and not line.built_on:
            return False
        return self._is_uncommitted(line) or line.changed_at > started_at

    def _moves_a_deleted_line(self, written, unseen):
        """It undoes the deletion, yet a three-way merge of the bytes finds nothing amiss."""
        sources = {line.moved_from for line in written if line not in self.every_line}
        return any(it.text not in _texts(self.now) for it in sources & unseen if it.text)

    def _is_uncommitted(self, line):
        return (line in self.now) != (line in self.head)

    def _flipped(self, written):
        return [line for line in self.every_line if (line in self.now) != (line in written)]

    def _echoes(self, written, among):
        """A new line may be a removed one typed again."""
        gone = [line for line in among if line not in self.now and line not in written]
        fresh = [line for line in written if line not in self.every_line]
        return any(self._is_echo(new, old) for new in fresh for old in gone)

    def _is_echo(self, new, old):
        if new.text[:4] != old.text[:4] or new in self.every_line:
            return False
        low, high = sorted([new.place, old.place])
        between = [it for it in self.now if low < it.place < high and it.text not in ("", new.text)]
        return len(between) <= 2


def _shaky(version, written):
    """The lines whose fate some shortest diff of the bytes would tell differently."""
    old, new = ordered(version), ordered(written)
    ahead = _common_lengths(_texts(version), _texts(written))
    behind = _common_lengths(_texts(version)[::-1], _texts(written)[::-1])
    n, m, shaky = len(old), len(new), set()
    best = ahead[n][m]
    for i, a in enumerate(old):
        for j, b in enumerate(new):
            if a.text != b.text:
                continue
            if (ahead[i][j] + 1 + behind[n - 1 - i][m - 1 - j] == best) != (a is b):
                shaky |= {a, b}
        if a in written and any(
            ahead[i][j] + behind[n - 1 - i][m - j] == best for j in range(m + 1)
        ):
            shaky.add(a)
    return shaky


def _texts(version, shortest=0):
    return [line.text for line in ordered(version) if len(line.text) >= shortest]


def _common_lengths(old, new):
    rows = [[0] * (len(new) + 1)]
    for a in old:
        above, row = rows[-1], [0]
        for j, b in enumerate(new):
            row.append(above[j] + 1 if a == b else max(above[j + 1], row[j]))
        rows.append(row)
    return rows


def _lies_between(first, middle, last):
    def distance(old, new):
        return len(old) + len(new) - 2 * _common_lengths(old, new)[-1][-1]

    return distance(first, middle) + distance(middle, last) == distance(first, last)
