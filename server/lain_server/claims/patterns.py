"""Whether two paths, folders or globs can name one file."""

import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Literal

Shape = Literal["file", "folder", "glob"]
_Segments = tuple[tuple[str, ...], ...]
"""Each path segment as tokens: `*`, `?`, `[class]`, or `=` followed by one plain character."""

_ANY_DEPTH = ("*", "*")
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_CLASS_OR_CHARACTER = re.compile(r"\[[^\]]+\]|.", re.S)
_MAX_ALTERNATIVES = 32


def looks_like_glob(path: str) -> bool:
    return any(mark in path for mark in "*?[{")


def overlap(left: str, left_shape: Shape, right: str, right_shape: Shape) -> bool:
    if left == right:
        return True
    if "glob" not in (left_shape, right_shape):
        return _contains(left, right) or _contains(right, left)
    return any(
        _meet(ours, theirs, _ANY_DEPTH, _segments_meet)
        for ours in _readings(left, left_shape)
        for theirs in _readings(right, right_shape)
    )


def _contains(folder: str, path: str) -> bool:
    return folder == "." or path.startswith(folder + "/")


@lru_cache(maxsize=4096)
def _readings(path: str, shape: Shape) -> list[_Segments]:
    if shape != "glob":
        parts = [] if path == "." else path.split("/")
        literal = tuple(tuple(f"={character}" for character in part) for part in parts)
        return [(*literal, _ANY_DEPTH) if shape == "folder" else literal]
    # Brackets are both a character class and a common part of names, as in `app/[id]/**`.
    return list(
        {
            tuple(tuple(map(_token, split(part))) for part in alternative.split("/"))
            for alternative in _alternatives(path)
            for split in (list, _CLASS_OR_CHARACTER.findall)
        }
    )


def _token(text: str) -> str:
    return text if text in "*?" or len(text) > 1 else f"={text}"


def _alternatives(pattern: str) -> list[str]:
    pending, done = [pattern], []
    while pending:
        text = pending.pop()
        if not (match := _BRACES.search(text)):
            done.append(text)
            continue
        choices = match[1].split(",")
        if len(done) + len(pending) + len(choices) > _MAX_ALTERNATIVES:
            choices = ["*"]  # Wider than asked for, which errs towards a conflict.
        pending += [text[: match.start()] + choice + text[match.end() :] for choice in choices]
    return done


def _segments_meet(left: Sequence[str], right: Sequence[str]) -> bool:
    return _meet(left, right, "*", _tokens_meet)


def _tokens_meet(left: Sequence[str], right: Sequence[str]) -> bool:
    if left[0] == right[0] == "=":
        return left == right
    if "=" in (left[0], right[0]):
        character, wildcard = (left, right) if left[0] == "=" else (right, left)
        return fnmatchcase(character[1], "".join(wildcard))
    return True


def _meet(
    left: Sequence[Sequence[str]],
    right: Sequence[Sequence[str]],
    star: Sequence[str],
    items_meet: Callable[[Sequence[str], Sequence[str]], bool],
) -> bool:
    """Whether some sequence matches both patterns, where `star` stands for any run of items."""
    pending, seen = [(0, 0)], set()
    while pending:
        at = i, j = pending.pop()
        if at in seen:
            continue
        seen.add(at)
        ours, theirs = left[i : i + 1], right[j : j + 1]
        if not ours and not theirs:
            return True
        if star in (*ours, *theirs):
            pending += [(i + 1, j)] * len(ours) + [(i, j + 1)] * len(theirs)
        elif ours and theirs and items_meet(ours[0], theirs[0]):
            pending.append((i + 1, j + 1))
    return False
