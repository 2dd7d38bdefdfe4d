"""Programs that run another command."""

import re
from dataclasses import dataclass
from itertools import dropwhile

from lain_server.shell.call import Call, Program, each
from lain_server.shell.options import parse_options
from lain_server.shell.words import UNKNOWN

_ASSIGNMENT = re.compile(r"\w+=")
_UV_VALUED = "--with --python -p --project --package --extra --group --env-file --from"


@dataclass(frozen=True, slots=True)
class _Wrapper:
    valued: str = ""
    chdir: str = ""
    own_operands: int = 0
    subcommand: str = ""
    """The word that makes it a wrapper, as in `uv run`."""
    looks_with: str = ""

    def __call__(self, call: Call) -> None:
        valued = f"{self.valued} {self.chdir}"
        options = parse_options(call.arguments, valued, in_order=True)
        call = call.inside(options.value(self.chdir))
        if self.subcommand:
            if options.operands[:1] != [self.subcommand]:
                call.may_write_anything()
                return
            options = parse_options(options.operands[1:], valued, in_order=True)
            call = call.inside(options.value(self.chdir))
        if not options.has(self.looks_with):
            call.run(list(dropwhile(_ASSIGNMENT.match, options.operands[self.own_operands :])))


def _shell(call: Call) -> None:
    options = parse_options(call.arguments, "-o -O", in_order=True)
    if options.has("-n --version"):
        return
    if options.has("-c") and options.operands:
        script = options.operands[0]
    else:
        script = UNKNOWN if options.operands else call.stdin.text
    if UNKNOWN in script:
        call.may_write_anything()
    call.shell.run_script(script.replace(UNKNOWN, "${unknown}"), call, options.operands[2:])
    if options.operands and not options.has("-c"):
        call.run(options.operands)


def _python(call: Call) -> None:
    for at, word in enumerate(call.arguments):
        if word == "-m":
            call.run(call.arguments[at + 1 :])
            return
        if word in ("-V", "--version"):
            return
        if word.endswith(".py"):
            call.run(call.arguments[at:])
            return
        if word in ("-c", "-"):
            break
    call.may_write_anything()


def _xargs(call: Call) -> None:
    options = parse_options(
        call.arguments, "-I -n -P -d -L -s -a -E --max-args --max-procs", in_order=True
    )
    text = call.stdin.text
    known = not options.has("-a -d") and not re.search(r"['\"\\]", text)
    typed = text.splitlines() if options.has("-I") else text.split()
    items: list[str] = [*call.stdin.found] or (typed if known else [UNKNOWN])
    if marker := options.value("-I"):
        for item in items:
            part = UNKNOWN if call.stdin.found else item
            call.run(
                [item if it == marker else it.replace(marker, part) for it in options.operands]
            )
    elif options.operands:
        call.run([*options.operands, *items])


PROGRAMS: dict[str, Program] = {
    **each("nohup builtin exec setsid chronic unbuffer caffeinate", _Wrapper()),
    **each("sudo doas", _Wrapper("-u -g -p --user --group", chdir="-D --chdir")),
    **each("timeout gtimeout", _Wrapper("-k -s --kill-after --signal", own_operands=1)),
    **each("npx bunx pnpx", _Wrapper("-p --package")),
    **each("poetry pipenv pdm hatch pipx rye", _Wrapper(subcommand="run")),
    **each("bash sh zsh dash ksh", _shell),
    **each("python pypy", _python),
    "env": _Wrapper("-u --unset", chdir="-C --chdir"),
    "cross-env": _Wrapper(),
    "command": _Wrapper(looks_with="-v -V"),
    "time": _Wrapper("-f -o --format"),
    "nice": _Wrapper("-n --adjustment"),
    "ionice": _Wrapper("-c -n"),
    "stdbuf": _Wrapper("-i -o -e"),
    "flock": _Wrapper("-w -E --timeout", own_operands=1),
    "uv": _Wrapper(_UV_VALUED, chdir="--directory", subcommand="run"),
    "uvx": _Wrapper(_UV_VALUED),
    "coverage": _Wrapper("--source --rcfile --include --omit", subcommand="run"),
    "conda": _Wrapper("-n -p --name --prefix", chdir="--cwd", subcommand="run"),
    "bundle": _Wrapper(subcommand="exec"),
    "xargs": _xargs,
}
