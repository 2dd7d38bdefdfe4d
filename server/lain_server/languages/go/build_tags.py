"""Whether two Go files can be in one build, by their names and `//go:build` lines."""

import re
from functools import lru_cache
from itertools import product

from lain_server.languages.symbols import SourceFile

CONSTRAINT = "go:build"

_UNIX = "aix android darwin dragonfly freebsd hurd illumos ios linux netbsd openbsd solaris"
_SYSTEMS = f"{_UNIX} js plan9 wasip1 windows zos".split()
_PROCESSORS = """386 amd64 arm arm64 loong64 mips mipsle mips64 mips64le ppc64 ppc64le riscv64 s390x
    wasm""".split()  # noqa: SIM905
_ALSO_COUNTS_AS = {"android": "linux", "ios": "darwin", "illumos": "solaris"}
_SUFFIX = re.compile(
    rf"(?:_({'|'.join(_SYSTEMS)}))?(?:_({'|'.join(_PROCESSORS)}))?(?:_test)?\.go$", re.IGNORECASE
)
_TOKEN = re.compile(r"[\w.]+|&&|\|\||[!()]")
_MAX_FREE_TAGS = 6
_MAX_TOKENS = 200


def build_together(one: SourceFile, other: SourceFile) -> bool:
    return _satisfiable(" && ".join(_conditions(one) + _conditions(other)))


def _conditions(file: SourceFile) -> list[str]:
    suffix = _SUFFIX.search(file.path)
    named = filter(None, suffix.groups() if suffix else ())
    return [*named, *(f"({line})" for line in file.facts.notes.get(CONSTRAINT, ()))]


@lru_cache(maxsize=1024)
def _satisfiable(condition: str) -> bool:
    tokens = _TOKEN.findall(condition)
    free = {each for each in tokens if each[0].isalnum()} - {"unix", *_SYSTEMS, *_PROCESSORS}
    if not tokens or len(free) > _MAX_FREE_TAGS or len(tokens) > _MAX_TOKENS:
        return True
    processors = ["", *set(_PROCESSORS).intersection(tokens)]
    for system, *others in product(_SYSTEMS, processors, *[("", tag) for tag in free]):
        tags = {system, _ALSO_COUNTS_AS.get(system, ""), *others}
        if _holds(tokens[::-1], tags | {"unix"} if system in _UNIX.split() else tags):
            return True
    return False


def _holds(pending: list[str], tags: set[str]) -> bool:
    """Consumes reversed tokens up to a closing bracket."""
    earlier, current, negated = False, True, False
    while pending and (token := pending.pop()) != ")":
        if token == "||":
            earlier, current = earlier or current, True
        elif token == "!":
            negated = not negated
        elif token != "&&":
            value = _holds(pending, tags) if token == "(" else token in tags
            current, negated = current and value != negated, False
    return earlier or current
