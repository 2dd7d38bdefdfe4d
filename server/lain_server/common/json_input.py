"""Decode JSON as clients really send it."""

import codecs
import json
import re
from typing import Any

import msgspec

from lain_server.common.errors import LainError
from lain_server.common.limits import MAX_JSON_DEPTH

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_TOO_DEEP = f"The JSON is nested more than {MAX_JSON_DEPTH} levels deep."


def decode_json(body: bytes) -> Any:
    body = body.removeprefix(codecs.BOM_UTF8)
    try:
        try:
            value = msgspec.json.decode(body)
        except (msgspec.DecodeError, UnicodeError):
            # JavaScript cuts strings in the middle of an emoji, and msgspec refuses the half.
            text = json.dumps(json.loads(body.decode(errors="replace")), ensure_ascii=False)
            value = json.loads(_LONE_SURROGATE.sub("\ufffd", text))
    except RecursionError:
        raise LainError(_TOO_DEEP) from None
    except ValueError as error:
        raise LainError(f"The body is not JSON: {error}.") from None
    if body.count(b"{") + body.count(b"[") > MAX_JSON_DEPTH and _is_too_deep(value):
        raise LainError(_TOO_DEEP)
    return value


def _is_too_deep(value: object) -> bool:
    level: list[Any] = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        nested = [each for each in level if isinstance(each, dict | list)]
        if not nested:
            return False
        level = [c for each in nested for c in (each.values() if isinstance(each, dict) else each)]
    return True
