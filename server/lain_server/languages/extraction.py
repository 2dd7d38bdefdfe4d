"""From a file's bytes to its packed facts."""

import codecs
import hashlib
import re
from collections.abc import Callable

from lain_server.common.errors import LainError
from lain_server.languages.decoding import normalized
from lain_server.languages.dispatching.patterns import dialect_named
from lain_server.languages.dispatching.quoting import quoted_keys
from lain_server.languages.embedded.code import Code
from lain_server.languages.embedded.components import Astro, Svelte, Vue, mdx_code
from lain_server.languages.embedded.notebooks import notebook_code
from lain_server.languages.expressions import Attr, Opaque
from lain_server.languages.facts import FILE, READ_AS, FileFacts, Reference
from lain_server.languages.registry import (
    extension_of,
    is_indexed,
    language_name,
    language_of,
    script_extension,
)
from lain_server.languages.symbols import Packed, pack, skipped
from lain_server.languages.templates.names import inline_references

Reader = Callable[[bytes, str], FileFacts]
Rereaders = dict[str, Reader]

_MINIFIED_LINE = 1000
"""The mean length of a line beyond which no person wrote the file."""
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_COMPONENTS = {"vue": Vue, "svelte": Svelte, "astro": Astro}


def digest_of(source: bytes) -> str:
    return hashlib.sha256(source).hexdigest()[:32]


def extract(path: str, source: bytes, rereaders: Rereaders | None = None) -> Packed:
    """Depends only on the bytes and the extension. A grammar may crash or hang: see `workers`.

    A caller that will see the same files again keeps `rereaders` between its calls.
    """
    if b"\0" in source[:8000] and not source.startswith(_WIDE_MARKS):
        return skipped("it is binary")
    try:
        code = code_in(path, source)
        name = f".{code.extension}"
        if is_indexed(name) and _is_minified(code.text):
            return skipped("it is minified")
        language = language_of(name)
        read: Reader = language.extract
        if rereaders is not None and not code.lines:
            read = rereaders[name] = rereaders.get(name) or language.rereader()
        facts = read(code.text, code.extension)
        _complete(facts, code, extension_of(path))
        dialect = dialect_named(language_name(path) or "")
        return pack(facts, quoted_keys(code.text, dialect) if dialect else ())
    except RecursionError:
        return skipped("it is nested too deeply")
    except LainError as error:
        return skipped(str(error))


def code_in(path: str, source: bytes) -> Code:
    """All of a source file, or the code of a component or a notebook."""
    source, extension = normalized(source), extension_of(path)
    if extension in _COMPONENTS:
        return _COMPONENTS[extension](source.decode()).code()
    if extension == "mdx":
        return mdx_code(source.decode())
    if extension == "ipynb":
        return notebook_code(source)
    return Code(source, extension or script_extension(source))


def is_code(path: str, *versions: bytes | None) -> bool:
    """`is_indexed`, or a script with a shebang in each version that exists."""
    scripts = [script_extension(each) for each in versions if each is not None]
    return is_indexed(path) or (not extension_of(path) and bool(scripts) and all(scripts))


def _is_minified(text: bytes) -> bool:
    return len(text) > 5 * _MINIFIED_LINE and len(text) > _MINIFIED_LINE * text.count(b"\n")


def _complete(facts: FileFacts, code: Code, extension: str) -> None:
    """Add what the language's own reader cannot know of the file around its code."""
    if not extension:
        facts.notes[READ_AS] = [code.extension]
    elif extension == "ts" and b"@Component" in code.text:
        facts.references += list(inline_references(code.text, facts))
    elif extension in ("svelte", "vue"):
        facts.references += _implied(facts, extension)
    if code.lines:
        _move_lines(facts, code)
    for line, text in code.unread:
        facts.error_line = facts.error_line or line
        facts.unparsed_words = sorted({*facts.unparsed_words, *re.findall(r"\w+", text)})


def _implied(facts: FileFacts, extension: str) -> list[Reference]:
    """Svelte's `$cart` reads the store `cart`. A bare name in Vue may be one of its `methods`."""
    bare = [each for each in facts.references if each.expr == each.name]
    if extension == "svelte":
        stores = [each for each in bare if re.match(r"\$\w", each.name)]
        return [Reference(each.name[1:], each.name[1:], each.line, each.scope) for each in stores]
    members = {e.name for e in facts.definitions if e.kind == "method"}
    members -= {e.name for e in facts.definitions if e.owner == FILE}
    return [
        Reference(e.name, Attr(Opaque(""), e.name), e.line, e.scope, e.kind, e.arguments)
        for e in bare
        if e.name in members
    ]


def _move_lines(facts: FileFacts, code: Code) -> None:
    def moved(line: int) -> int:
        return line and code.lines[min(line, len(code.lines)) - 1]

    for each in facts.definitions:
        each.line, each.end_line = moved(each.line), moved(each.end_line)
        each.start_line = moved(each.start_line)
    for reference in facts.references:
        reference.line = moved(reference.line)
    for demand in facts.demands:
        demand.line = moved(demand.line)
    for imported in facts.imports:
        imported.line = moved(imported.line)
    facts.error_line = moved(facts.error_line)
