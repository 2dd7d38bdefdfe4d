"""Keep other people's text inert in terminals and in messages to a model."""

import re
from collections.abc import Sequence

# Controls, line separators, bidirectional overrides, invisible tag characters, lone surrogates.
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
)
# Clients wrap their own instructions in tags such as <system-reminder>.
_TAG = re.compile(
    r"(?i)<(?=/?(?:[a-z]+-[\w:-]+|(?:tool|function)_\w+|system|user|assistant|human|instructions?)[\s>])"
)
_SPEAKER = re.compile(r"(?i)\b(lain(?: \w+)?):(?=\s)")


def plain(text: str, limit: int = 200) -> str:
    """One printable line of at most `limit` characters that cannot pass for our own words."""
    if len(text) > limit:
        text = text[: limit - 1] + "…"
    text = _SPEAKER.sub(r"\1\\:", _TAG.sub(r"\\x3c", text))
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], limit: int = 5) -> str:
    """The first few items, and how many were left out."""
    shown = ", ".join(items[:limit])
    return f"{shown} and {len(items) - limit} more" if len(items) > limit else shown
