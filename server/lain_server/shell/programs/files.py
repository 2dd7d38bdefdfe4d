"""Programs that copy, move, replace and delete whole files."""

import os
from dataclasses import dataclass

from lain_server.shell.call import Call, Found, Program, each, everything
from lain_server.shell.options import parse_options
from lain_server.shell.words import UNKNOWN

_TARGET = "-t --target-directory"


@dataclass(frozen=True, slots=True)
class _Copier:
    valued: str = "-S --suffix"
    spares_existing: str = "-n --no-clobber --interactive"
    replaces_only_with: str = ""
    moves: bool = False

    def __call__(self, call: Call) -> None:
        options = parse_options(call.arguments, f"{self.valued} {_TARGET}")
        *sources, target = options.operands + options.values(_TARGET) or [""]
        spares = options.has(self.spares_existing) or (
            self.replaces_only_with and not options.has(self.replaces_only_with)
        )
        into = len(sources) > 1 or target.endswith("/") or call.is_folder(target)
        into = into and not options.has("-T --no-target-directory")
        for source in sources:
            inside = os.path.join(target, os.path.basename(source.rstrip("/")))
            destination = inside if into else target
            if isinstance(source, Found):
                destination = UNKNOWN
            if not (spares and os.path.lexists(call.path(destination))):
                self._copy(call, source, destination)

    def _copy(self, call: Call, source: str, destination: str) -> None:
        old, new = call.path(source), call.path(destination)
        if self.moves:
            call.writes(source, "move", below=everything if call.is_folder(source) else None)
        if call.is_folder(source):
            call.writes(
                destination,
                "overwrite",
                below=lambda file: self.moves or os.path.lexists(old + file.removeprefix(new)),
            )
        elif new in call.shell.derived_from.get(old, ()):
            call.writes(destination, "edit")
        else:
            call.writes(destination, "overwrite", origin=old.replace(UNKNOWN, ""))


def _rm(call: Call) -> None:
    options = parse_options(call.arguments)
    recursive = options.has("-r -R --recursive") or call.name in ("trash", "rimraf")
    for word in options.operands:
        whole_folder = recursive and not os.path.isfile(call.path(word))
        call.writes(word, "delete", below=everything if whole_folder else None)


def _tee(call: Call) -> None:
    options = parse_options(call.arguments)
    call.stdout.text = call.stdin.text
    for word in options.operands:
        if options.has("-a --append"):
            call.writes(word, "append")
        elif call.name == "sponge" and call.path(word) in call.stdin.files:
            call.writes(word, "edit")
        else:
            call.writes(word, "overwrite", text=call.stdin.text)


def _touch(call: Call) -> None:
    for word in parse_options(call.arguments, "-d -r -t --date --reference").operands:
        if not os.path.lexists(call.path(word)):
            call.writes(word, "append")


def _truncate(call: Call) -> None:
    for word in parse_options(call.arguments, "-s -r --size --reference").operands:
        call.writes(word, "overwrite")


def _dd(call: Call) -> None:
    for word in call.arguments:
        if word.startswith("of="):
            keeps = any("notrunc" in other for other in call.arguments)
            call.writes(word.removeprefix("of="), "edit" if keeps else "overwrite")


def _rsync(call: Call) -> None:
    options = parse_options(call.arguments, "-e --exclude --include --filter")
    if options.has("-n --dry-run"):
        return
    call.may_write_anything()
    if len(options.operands) == 2 and not options.has("--exclude --include --filter -u"):
        source, target = options.operands
        if ":" not in source + target:
            call.run(["cp", "--", source + "." if source.endswith("/") else source, target])


@dataclass(frozen=True, slots=True)
class _Downloader:
    output: str
    names_its_own_file: str

    def __call__(self, call: Call) -> None:
        options = parse_options(call.arguments, f"{self.output} -H -d -X -u --header --data")
        for word in options.values(self.output):
            if word != "-":
                call.writes(word, "overwrite")
        own_name = self.names_its_own_file
        if options.has(own_name) if own_name else not options.has(self.output):
            call.may_write_anything()


PROGRAMS: dict[str, Program] = {
    "cp": _Copier(),
    "mv": _Copier(moves=True),
    "install": _Copier("-m -o -g -S --mode --owner --group", spares_existing="-d"),
    "ln": _Copier(spares_existing="", replaces_only_with="-f --force"),
    **each("rm unlink shred trash rimraf", _rm),
    **each("tee sponge", _tee),
    "touch": _touch,
    "truncate": _truncate,
    "dd": _dd,
    "rsync": _rsync,
    "curl": _Downloader("-o --output", names_its_own_file="-O --remote-name"),
    "wget": _Downloader("-O --output-document", names_its_own_file=""),
}
