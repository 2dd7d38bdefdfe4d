"""The effects of one shell command. Paths are absolute, with links unresolved."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

How = Literal["edit", "append", "overwrite", "move", "delete"]
GitAction = Literal["discard", "stash", "stage", "unstage", "commit"]
StateAction = Literal[
    "switch",
    "rename",
    "commit",
    "merge",
    "amend",
    "move",
    "rebase",
    "delete",
    "push",
    "stash",
    "pop",
    "apply",
    "drop",
    "clear",
]
StateFlag = Literal[
    "creates", "detaches", "may be path", "keeps files", "keeps index", "forced", "by setting"
]
MERGE_BASE = "\0merge-base:"
"""With `a:b` after it, what `git merge-base a b` prints. Only git can make use of it."""
State = Literal["staged", "unstaged", "untracked", "ignored"]


@dataclass(frozen=True, slots=True)
class Write:
    path: str
    how: How
    """`edit` starts from the bytes that are there. `move` is the old name of a moved file."""
    below: Callable[[str], bool] | None = None
    """Set when `path` may be a folder: whether a file inside it is reached."""
    content: bytes | None = None
    """The new bytes of an overwritten file, when the command spells them out."""
    origin: str = ""
    """The file that is copied or moved here."""

    def reaches(self, file: str) -> bool:
        if self.below is None:
            return file == self.path
        return f"{file}/".startswith(self.path.rstrip("/") + "/") and self.below(file)


@dataclass(slots=True)
class GitOperation:
    """A git command that acts on uncommitted work."""

    subcommand: str
    action: GitAction
    folder: str
    states: frozenset[State]
    """The kinds of uncommitted file that it reaches."""
    pathspecs: tuple[str, ...] = ()
    """As typed, relative to `folder`. None at all means the whole checkout."""
    may_name_revision: bool = False
    """Only git can tell whether the first pathspec is really a branch or a commit."""
    enters_new_folders: bool = True
    excluded: tuple[str, ...] = ()
    message: str = ""
    amends: bool = False
    submodules: Literal["no", "by setting", "too", "only"] = "no"
    autostash: Literal["no", "yes", "by setting"] = "no"
    """It stashes for the length of a merge or a rebase."""
    rebases: bool | None = None
    """None where the configuration decides."""
    settings: tuple[str, ...] = ()
    """The values of `git -c`."""


@dataclass(slots=True)
class StateChange:
    """A command that acts on a branch, on commits or on the stash stack."""

    command: str
    action: StateAction
    folder: str
    target: str = ""
    """The revision or the stash entry, as typed. A rebase has its upstream here."""
    branch: str = ""
    """The one that it makes, moves or deletes, if that is not the current one."""
    remote: str = ""
    flags: set[StateFlag] = field(default_factory=set)
    settings: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class TestRun:
    runner: str
    folder: str
    paths: tuple[str, ...] = ()
    """Files and folders. None at all means the whole suite under `folder`."""
    filtered: bool = False
    """It picks tests by name, so only some of those in `paths` run."""
    names: tuple[str, ...] = ()
    """The classes or targets that it picks, which are named after their files. May hold `*`."""
    in_copy: bool = False
    """`lain run` runs it, on one agent's change alone."""
    only_for: str = ""
    """That agent, once it is known."""


@dataclass(frozen=True, slots=True)
class Launch:
    """A program that imports a project's code, or that chooses where it is imported from."""

    program: str
    """An absolute path, or a name to look up."""
    folder: str
    searches_folder: bool
    """It puts `folder` first on the import path, as `python -m` does."""


@dataclass(frozen=True, slots=True)
class TypeCheck:
    family: str
    """Of the languages that it checks. Empty for a task that may check any."""
    folder: str


@dataclass(slots=True)
class Effects:
    writes: list[Write] = field(default_factory=list)
    reads: list[str] = field(default_factory=list)
    """Files that the command may print, whole or in part."""
    git: list[GitOperation] = field(default_factory=list)
    state: list[StateChange] = field(default_factory=list)
    moved_trees: list[str] = field(default_factory=list)
    """Where git brings in committed content, which is nobody's uncommitted work."""
    merges: bool = False
    """Some of that may be left uncommitted, as by a conflict or a popped stash."""
    opaque_in: list[str] = field(default_factory=list)
    """Where a program runs that may write anything."""
    tests: list[TestRun] = field(default_factory=list)
    type_checks: list[TypeCheck] = field(default_factory=list)
    launches: list[Launch] = field(default_factory=list)
    runs_lain: bool = False

    @property
    def opaque(self) -> bool:
        return bool(self.opaque_in)

    @property
    def reads_only(self) -> bool:
        return not (self.writes or self.git or self.state or self.moved_trees or self.opaque_in)
