"""Programs that change files in place."""

import os
import re

from lain_server.shell.call import Call, Program, each
from lain_server.shell.options import Options, parse_options
from lain_server.shell.words import UNKNOWN

_SED_SCRIPT = "-e -f --expression --file"
_BSD_SUFFIX = re.compile(r"|\.[\w.~-]*")
_SED_WRITES = re.compile(r"(?:^|[;{\n/\d$])[gpI ]*[wW] +\S")
_AWK_WRITES = re.compile(r"\bsystem\s*\(|\bprintf?\b[^;{}]{0,200}[>|]|\|\s*getline")
_PATCHED_FILE = re.compile(r"^--- ([^\t\n]+).*\n\+\+\+ ([^\t\n]+)", re.MULTILINE)
_MAX_PATCH_LENGTH = 1024 * 1024


def _edit_all(call: Call, words: list[str]) -> None:
    for word in words:
        call.writes(word, "edit")


def _sed(call: Call) -> None:
    words = list(call.arguments)
    for at, word in enumerate(words[:-1]):
        if re.fullmatch(r"-[nEr]*[iI]", word) and _BSD_SUFFIX.fullmatch(words[at + 1]):
            del words[at + 1]
            break
    options = parse_options(words, f"{_SED_SCRIPT} -l", attached="-i -I")
    scripts, files = _script_and_files(options, _SED_SCRIPT)
    if options.has("-i -I --in-place"):
        _edit_all(call, files)
    else:
        call.prints(files)
    if any(_SED_WRITES.search(script) for script in scripts):
        call.may_write_anything()


def _script_and_files(options: Options, script_options: str) -> tuple[list[str], list[str]]:
    if options.has(script_options):
        return options.values(script_options), options.operands
    return options.operands[:1], options.operands[1:]


def _awk(call: Call) -> None:
    options = parse_options(call.arguments, "-F -v -f -i --include")
    scripts, operands = _script_and_files(options, "-f")
    files = [word for word in operands if "=" not in word]
    if "inplace" in options.values("-i --include"):
        _edit_all(call, files)
    else:
        call.prints(files)
    if options.has("-f") or any(_AWK_WRITES.search(script) for script in scripts):
        call.may_write_anything()


def _perl(call: Call) -> None:
    options = parse_options(call.arguments, "-e -E", attached="-i -I -M -m -F -r")
    if options.has("-i"):
        _edit_all(call, _script_and_files(options, "-e -E")[1])
    else:
        call.may_write_anything()


def _yq(call: Call) -> None:
    options = parse_options(call.arguments, "-o -p -I")
    files = [word for word in options.operands if word not in ("e", "eval")][1:]
    if options.has("-i --inplace --in-place"):
        _edit_all(call, files)
    else:
        call.prints(files)


def _sd(call: Call) -> None:
    options = parse_options(call.arguments, "-f -n --flags")
    if not options.has("-p --preview"):
        _edit_all(call, options.operands[2:])


def _editor(call: Call) -> None:
    operands = parse_options(call.arguments, "-c -u -S --cmd").operands
    _edit_all(call, [word for word in operands if not word.startswith(("+", "-"))])


def _patch(call: Call) -> None:
    options = parse_options(call.arguments, "-p -i -d -o -r --strip --input --directory --output")
    if options.has("--dry-run --check"):
        return
    call = call.inside(options.value("-d --directory"))
    if named := options.values("-o --output") or options.operands[:1]:
        _edit_all(call, named)
    else:
        apply_patch(call, options.values("-i --input"), options.value("-p --strip") or "0")


def apply_patch(call: Call, patch_files: list[str], strip: str) -> None:
    """Record the files named by a unified diff, which is in `patch_files` or on stdin."""
    paths = [call.path(word) for word in patch_files if word != "-"] or call.stdin.files
    text = "".join(_patch_text(call, path) for path in paths[:20]) if paths else call.stdin.text
    pairs = _PATCHED_FILE.findall(text)
    if not pairs or not re.fullmatch("[0-9]{1,2}", strip) or "\nrename from " in text:
        call.may_write_anything()
        return
    for old, new in pairs:
        name = (old if new == "/dev/null" else new).split("/", int(strip))[-1]
        call.writes(UNKNOWN if '"' in name else name, "delete" if new == "/dev/null" else "edit")


def _patch_text(call: Call, path: str) -> str:
    for write in reversed(call.effects.writes):
        if write.path == path:
            return (write.content or b"").decode(errors="replace")
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, errors="replace", encoding="utf-8") as stream:
            return stream.read(_MAX_PATCH_LENGTH)
    except OSError:
        return ""


PROGRAMS: dict[str, Program] = {
    **each("sed gsed", _sed),
    **each("awk gawk mawk", _awk),
    **each("perl ruby", _perl),
    **each("ed ex vi vim nvim nano dos2unix unix2dos", _editor),
    "yq": _yq,
    "sd": _sd,
    "patch": _patch,
}
