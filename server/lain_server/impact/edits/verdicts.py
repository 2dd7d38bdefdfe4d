"""What is said of one use."""

from collections.abc import Iterable
from typing import NamedTuple

from lain_server.index.edges import Use
from lain_server.languages.type_rules import Excuse


class Verdict(NamedTuple):
    fits: bool | None
    reason: str = ""
    about: Excuse = "call"


Finding = tuple[Use, Verdict]
FITS = Verdict(True)
UNRELATED = Verdict(True, "it never meant this definition")
URGENCY = {False: 0, None: 1, True: 2}


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=lambda each: URGENCY[each.fits], default=FITS)


def best(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=lambda each: URGENCY[each.fits], default=FITS)
