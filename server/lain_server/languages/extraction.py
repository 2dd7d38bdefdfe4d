"""From a file's bytes to its packed facts."""

import codecs
import hashlib

from lain_server.common.errors import LainError
from lain_server.languages.decoding import normalized
from lain_server.languages.registry import extension_of, language_of
from lain_server.languages.symbols import Packed, pack, skipped

_MINIFIED_LINE = 1000
"""The mean length of a line beyond which no person wrote the file."""
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


def digest_of(source: bytes) -> str:
    return hashlib.sha256(source).hexdigest()[:32]


def extract(path: str, source: bytes) -> Packed:
    """Depends only on the bytes and the extension. A grammar may crash or hang: see `workers`."""
    if b"\0" in source[:8000] and not source.startswith(_WIDE_MARKS):
        return skipped("it is binary")
    source = normalized(source)
    if len(source) > 5 * _MINIFIED_LINE and len(source) > _MINIFIED_LINE * source.count(b"\n"):
        return skipped("it is minified")
    try:
        return pack(language_of(path).extract(source, extension_of(path)))
    except RecursionError:
        return skipped("it is nested too deeply")
    except LainError as error:
        return skipped(str(error))
