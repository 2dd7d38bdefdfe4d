"""Where a command's input comes from, and where its output goes."""

from collections.abc import Sequence

from lain_server.shell.call import Call, Stream
from lain_server.shell.syntax import Redirect
from lain_server.shell.words import UNKNOWN, Expander


def redirect_input(call: Call, redirects: Sequence[Redirect], expander: Expander) -> Stream:
    stream = call.stdin
    for redirect in redirects:
        if not redirect.target or not redirect.operator.startswith("<"):
            continue
        literal = redirect.literal
        text = expander.script.text(redirect.target) if literal else expander.value(redirect.target)
        if redirect.operator == "<<<":
            stream = Stream(text + "\n")
        elif redirect.operator == "<<":
            stream = Stream(text)
        elif redirect.operator == "<<-":
            stream = Stream("\n".join(line.lstrip("\t") for line in text.split("\n")))
        else:
            files = [path for path in [call.path(text)] if path != UNKNOWN]
            stream = Stream(files=files, shown=files)
    return stream


def redirect_output(call: Call, redirects: Sequence[Redirect], expander: Expander) -> Stream:
    """Records the files that are written, and gives what is left for the pipe."""
    stream = call.stdout
    for redirect in redirects:
        if not redirect.target or ">" not in redirect.operator:
            continue
        for word in expander.fields(redirect.target)[:1]:
            if redirect.operator == ">&" and (word.isdigit() or word == "-"):
                continue
            takes_output = redirect.descriptor in ("", "1")
            if redirect.operator.endswith(">>"):
                call.writes(word, "append")
            else:
                call.writes(word, "overwrite", text=stream.text if takes_output else UNKNOWN)
            if takes_output:
                call.shell.derived_from[call.path(word)] = set(stream.files)
                stream = Stream("")
    return stream
