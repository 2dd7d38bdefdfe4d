"""A PowerShell command line, respelled so that the bash analysis can follow it.

Only the cmdlets that touch files are known. Any other is an unknown program, and so opaque.
"""

import re
import shlex

_TOKEN = re.compile(r"""'(?:[^']|'')*'|"(?:[^"`]|`.)*"|&&|\|\||>>|[;|>\n]|[^\s;|>'"]+""", re.DOTALL)
_SEPARATORS = {"&&", "||", ";", "|", "\n"}
_PROGRAMS = {
    **dict.fromkeys(["set-content", "out-file", "clear-content", "tee-object"], "truncate"),
    **dict.fromkeys(["add-content", "ac"], "tee -a"),
    **dict.fromkeys(["remove-item", "ri", "del", "erase", "rd", "rm", "rmdir"], "rm -r"),
    **dict.fromkeys(["copy-item", "cpi", "copy", "cp"], "cp"),
    **dict.fromkeys(["move-item", "mi", "move", "mv", "rename-item", "ren"], "mv"),
    **dict.fromkeys(["get-content", "gc", "type"], "cat"),
    **dict.fromkeys(["set-location", "sl", "push-location"], "cd"),
    **dict.fromkeys(["get-childitem", "gci", "dir", "select-string", "test-path"], "ls"),
}
_PATH_PARAMETERS = ("-path", "-literalpath", "-filepath", "-destination", "-newname")
_SWITCHES = ("-force", "-recurse", "-nonewline", "-append", "-raw", "-passthru", "-verbose")
_TAKE_ONE_PATH = ("truncate", "tee -a")


def as_bash(command: str) -> str:
    parts: list[str] = []
    words: list[str] = []
    for token in [*_TOKEN.findall(command), ";"]:
        if token in _SEPARATORS:
            parts += [_respelled(words), token] if words else []
            words = []
        else:
            words.append(token)
    return " ".join(parts)


def _respelled(words: list[str]) -> str:
    program = _PROGRAMS.get(words[0].lower())
    lowered = [word.lower() for word in words]
    if program is None:
        return " ".join(map(_word, words[words[0] == "&" :])) or ":"
    if "-whatif" in lowered:
        return ":"
    named, positional = [], []
    for before, word, low in zip(lowered, words[1:], lowered[1:], strict=False):
        if before in _PATH_PARAMETERS:
            named.append((before in ("-destination", "-newname"), word))
        elif not low.startswith("-") and (
            not before.startswith("-") or before.startswith(_SWITCHES)
        ):
            positional.append(word)
    paths = [word for is_last, word in named if not is_last] + positional
    paths += [word for is_last, word in named if is_last]
    paths = [
        each for word in paths for each in ([word] if word[0] in "'\"" else word.split(",")) if each
    ]
    if program in _TAKE_ONE_PATH:
        program, paths = "tee -a" if "-append" in lowered else program, paths[:1]
    return " ".join([program, *map(_word, paths)])


def _word(token: str) -> str:
    if token.startswith("'"):
        return shlex.quote(token[1:-1].replace("''", "'").replace("\\", "/"))
    return token.replace("\\", "/").replace("`", "")
