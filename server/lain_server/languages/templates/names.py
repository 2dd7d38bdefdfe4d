"""The names in a template. Nothing says what its variables hold, so each is only a name."""

import re
from collections.abc import Iterator

from lain_server.languages.expressions import Attr, Builtin, Expr, Opaque, last_name
from lain_server.languages.facts import FILE, Definition, FileFacts, Reference

RUBY = frozenset({"erb", "rhtml", "haml", "slim", "jbuilder"})
HELPER = "|"
"""The receiver of a filter, a tag or a function that Jinja or Django calls."""

_QUOTED = r"""(?:"[^"]*+"|'[^']*+')"""
_COMMENTS = (
    r"\{#[\s\S]*?(?:#\}|\Z)|\{%-?\s*(?P<raw>comment|raw|verbatim)\b[\s\S]*?(?:end(?P=raw)|\Z)"
)
_PIECES = {
    "html": re.compile(
        rf"(?=\{{[#%])(?!\{{#\w)(?:{_COMMENTS})"
        rf"|\{{\{{(?P<shown>(?:(?!\{{\{{|\}}\}})[\s\S])*+)(?P<shown_end>\}}\}})?"
        rf"|\{{%(?P<tag>(?:(?!\{{%|%\}})[\s\S])*+)(?P<tag_end>%\}})?"
        rf"""|(?<=\s)(?:\[[^\s=]+\]|\([^\s=]+\)|\*\w+)\s*=\s*(?=["'])(?P<bound>{_QUOTED})"""
        r"|@(?:(?:else )?if|for|switch|case|defer|let)\b(?P<flow>[^{;@<]*+)"
    ),
    "erb": re.compile(r"<%(?![#%])(?P<ruby>(?:(?!<%|%>)[\s\S])*+)(?P<ruby_end>%>)?"),
    "haml": re.compile(r"#\{(?P<inner>[^}\n]*+)|^[ \t]*+[%\w.#-]*?[=({-](?!#)(?P<line>.*)", re.M),
    "jbuilder": re.compile(r"^[ \t]*+(?!#)(?P<line>.+)", re.MULTILINE),
}
_PIECES |= {"rhtml": _PIECES["erb"], "slim": _PIECES["haml"]}
_TOKEN = re.compile(
    r"""'[^'\n]*+'|"(?:[^"\n#]|#(?!\{))*+"|(?P<mark>[?&!]?\.(?:\s*+)|::|&:|(?<!\|)\|\s*+|[@:$]|)"""
    r"(?<![\w])(?P<name>[^\W\d]\w*+)(?P<after>[?!](?![.=])|\s*+=(?!=)|:(?!:)|)"
)
_INLINE = re.compile(rf"\b(template\s*:\s*)(`[^`]*+`|{_QUOTED})")
_UNCLOSED_CHARACTERS = 200


def template_facts(source: bytes, extension: str) -> FileFacts:
    text = source.decode(errors="replace")
    facts = FileFacts([Definition("", "file", FILE, "", 1, 1, text.count("\n") + 1, (0, 0))])
    is_ruby = extension in RUBY
    for line, code, form in _code_in(text, extension if is_ruby else "html"):
        if form == "unclosed":
            facts.error_line = facts.error_line or line
            facts.unparsed_words += re.findall(r"\w+", code)
        facts.references += _references(code, line, form, is_ruby=is_ruby)
    return facts


def inline_references(source: bytes, facts: FileFacts) -> Iterator[Reference]:
    """For the `template:` of Angular components. A bare name is a member of the component."""
    text = source.decode(errors="replace")
    own = {each.name for each in facts.definitions}
    for found in _INLINE.finditer(text):
        start = text.count("\n", 0, found.end(1))
        below = (e for e in facts.definitions if e.kind == "class" and e.line > start)
        if component := next(below, None):
            for each in template_facts(found[2][1:-1].encode(), "html").references:
                base = last_name(each.expr.base) if isinstance(each.expr, Attr) else component.name
                if base != HELPER and (
                    base != component.name or component.bases or each.name in own
                ):
                    yield Reference(
                        each.name, Attr(Opaque(base), each.name), start + each.line, FILE
                    )


def _code_in(text: str, syntax: str) -> Iterator[tuple[int, str, str]]:
    """Each piece of code, after its line and before the name of its form."""
    line, counted = 1, 0
    for found in _PIECES[syntax].finditer(text):
        groups = found.groupdict()
        for form, code in groups.items():
            if code is None or form == "raw" or form.endswith("_end"):
                continue
            line += text.count("\n", counted, found.start(form))
            counted = found.start(form)
            if groups.get(f"{form}_end", "") is None:
                yield line, code[:_UNCLOSED_CHARACTERS], "unclosed"
            else:
                yield line, code[1:-1] if form == "bound" else code, form


def _references(code: str, line: int, form: str, *, is_ruby: bool) -> Iterator[Reference]:
    before, counted = "", 0
    for found in _TOKEN.finditer(code):
        name, mark, after = found["name"], found["mark"], found["after"]
        if not name:
            before = ""
            continue
        line += code.count("\n", counted, found.start("name"))
        counted = found.start("name")
        name += after if is_ruby and after in ("?", "!") else ""
        is_tag = form == "tag" and not code[: found.start()].strip("-+ \t\n")
        is_called = code.startswith("(", found.end("name"))
        expr: Expr = name
        if "." in mark or mark in ("::", "&:"):
            expr = Attr(Builtin(before), name)
        elif not is_ruby and (is_tag or "|" in mark):
            expr = Attr(Builtin(HELPER), name)
        before = found["name"]
        is_label = after == ":" if is_ruby else after.endswith("=") and form != "bound"
        if isinstance(expr, Attr) or not (is_label or (is_ruby and mark in ("@", ":", "$"))):
            yield Reference(name, expr, line, FILE, "call" if is_called else "value")
