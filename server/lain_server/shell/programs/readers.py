"""Programs that only read, unless an option names an output file."""

import os
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, fields, replace

from lain_server.shell.call import Call, Program, each
from lain_server.shell.options import parse_options
from lain_server.shell.programs.git_state import note_lain_commit
from lain_server.shell.words import UNKNOWN

_LOOKERS = """
    : [ alias break cal cksum cloc cmp column comm continue date declare df diff dig dirs du
    exit export expr false file free getconf groups hash help hexdump history
    hostname id jobs kill less local locale ls lsof man md5 md5sum more netstat nproc od pgrep
    printenv ps readlink readonly realpath return rg ag ack seq set sha1sum sha256sum shasum
    shopt sleep ss stat strings test tput tree true type typeset ulimit umask uname uptime wait
    wc whereis which who whoami yes chown chgrp rmdir basename dirname tr tokei shellcheck
"""
LOOKERS = frozenset([*_LOOKERS.split(), "grep"])
"""They change no file's content and print none as it is, so their globs need no matching."""


@dataclass(frozen=True, slots=True)
class _Printer:
    valued: str = ""
    output: str = ""
    """The options that name a file to write."""

    def __call__(self, call: Call) -> None:
        options = parse_options(call.arguments, f"{self.valued} {self.output}")
        call.prints(options.operands)
        for word in options.values(self.output):
            sorts_itself = call.path(word) in call.stdout.files
            call.writes(word, "edit" if sorts_itself else "overwrite")


def _look(_call: Call) -> None:
    """Nothing to record."""


def _cat(call: Call) -> None:
    call.prints(parse_options(call.arguments).operands)
    if not call.arguments:
        call.stdout.text = call.stdin.text


def _grep(call: Call) -> None:
    call.stdout.shown += call.consumes(parse_options(call.arguments).operands) or call.stdin.shown


def _echo(call: Call) -> None:
    text = " ".join(call.arguments)
    call.stdout.text = UNKNOWN if text.startswith("-") else text + "\n"


def _printf(call: Call) -> None:
    template, *values = [word.replace("\\n", "\n") for word in call.arguments] or [""]
    if "\\" not in template and template.count("%") == template.count("%s") == bool(values):
        call.stdout.text = "".join(template.replace("%s", value) for value in values or [""])


def _pwd(call: Call) -> None:
    call.stdout.text = call.folder


def _uniq(call: Call) -> None:
    operands = parse_options(call.arguments, "-f -s -w").operands
    call.prints(operands[:1])
    for word in operands[1:2]:
        call.writes(word, "overwrite")


def _mkdir(call: Call) -> None:
    for word in parse_options(call.arguments, "-m --mode").operands:
        folder = call.path(word)
        while folder not in call.shell.made_folders:
            call.shell.made_folders.add(folder)
            folder = os.path.dirname(folder)


def _chmod(call: Call) -> None:
    """git keeps whether a file can be run."""
    for word in [it for it in call.arguments if not it.startswith("--") and it not in ("-R", "-v")][
        1:
    ]:
        if not call.is_folder(word):
            call.writes(word, "edit")


def _run_in_a_copy(call: Call, words: Sequence[str], *, is_own: bool) -> None:
    """It reads and writes no file of the checkout, so only the tests that it runs count."""
    effects = call.effects
    others = {
        it.name: copy(getattr(effects, it.name)) for it in fields(effects) if it.name != "tests"
    }
    known = len(effects.tests)
    call.run(words)
    runs = effects.tests[known:] if is_own else []
    effects.tests[known:] = [replace(run, in_copy=True) for run in runs]
    for name, value in others.items():
        setattr(effects, name, value)


def _lain(call: Call) -> None:
    call.effects.runs_lain = True
    match call.arguments:
        case ["trace", *rest]:
            call.run(parse_options(rest, in_order=True).operands)
        case ["run", *rest]:
            options = parse_options(rest, "--agent --with --merge", in_order=True)
            _run_in_a_copy(call, options.operands, is_own=not options.has("--agent"))
        case ["commit", *_]:
            note_lain_commit(call)
        case ["smoke", *_]:
            call.may_write_anything()


PROGRAMS: dict[str, Program] = {
    **each(_LOOKERS, _look),
    **each("head tail", _Printer("-n -c --lines --bytes")),
    **each("nl tac rev bat batcat expand fold paste jq", _Printer()),
    "cut": _Printer("-d -f -c -b"),
    **each("grep egrep fgrep rg ag ack", _grep),
    "sort": _Printer("-k -t -S -T", output="-o --output"),
    "iconv": _Printer("-f -t", output="-o --output"),
    "cat": _cat,
    "echo": _echo,
    "printf": _printf,
    "pwd": _pwd,
    "uniq": _uniq,
    "mkdir": _mkdir,
    "chmod": _chmod,
    "lain": _lain,
}
