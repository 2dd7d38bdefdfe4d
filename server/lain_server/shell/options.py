"""Split a program's arguments as getopt does, but without knowing every option."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(slots=True)
class Options:
    given: dict[str, list[str]] = field(default_factory=dict)
    operands: list[str] = field(default_factory=list)
    dashes_at: int | None = None
    """How many operands came before `--`."""

    def has(self, names: str) -> bool:
        return any(name in self.given for name in names.split())

    def values(self, names: str) -> list[str]:
        return [value for name in names.split() for value in self.given.get(name, ())]

    def value(self, names: str) -> str:
        return "".join(self.values(names)[-1:])


def parse_options(
    arguments: Sequence[str], valued: str = "", *, attached: str = "", in_order: bool = False
) -> Options:
    """`valued` options take a value, and `attached` ones take it only from the same word.

    With `in_order` the first operand ends the options, as for a program that runs another.
    """
    takes_value, takes_rest = valued.split(), attached.split()
    options, words = Options(), iter(arguments)
    for word in words:
        if word == "--":
            options.dashes_at = len(options.operands)
            options.operands += words
        elif word == "-" or not word.startswith("-"):
            options.operands += [word, *words] if in_order else [word]
        elif word.startswith("--") or word.partition("=")[0] in takes_value:
            name, equals, value = word.partition("=")
            if not equals and name in takes_value:
                value = next(words, "")
            options.given.setdefault(name, []).append(value)
        else:
            for end, letter in enumerate(word[1:], 2):
                values = options.given.setdefault(f"-{letter}", [])
                if f"-{letter}" in takes_value:
                    values.append(word[end:] or next(words, ""))
                    break
                if f"-{letter}" in takes_rest:
                    values.append(word[end:])
                    break
    return options
