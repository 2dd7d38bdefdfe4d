"""Apply a pattern's selectors to a call. `languages.dispatching.patterns` gives their syntax."""

from msgspec.structs import replace

from lain_server.impact.dispatch.forms import Call, Form, Many, Name, Pair, Text, folded, label
from lain_server.impact.dispatch.keys import UNKNOWN, Key, keys_of
from lain_server.impact.dispatch.modules import module_names
from lain_server.impact.dispatch.names import decorated_by, values_of
from lain_server.impact.dispatch.targets import classes_in, targets_named, targets_of
from lain_server.index.graph import Graph
from lain_server.languages.dispatching.patterns import Pattern
from lain_server.languages.expressions import Instance, last_name
from lain_server.languages.symbols import Symbol


def selected_keys(graph: Graph, call: Call, selector: str, *, objects: bool = False) -> list[Key]:
    """Empty if the call has no such part."""
    for option in filter(None, selector.split("|")):
        if option.startswith("@"):
            subject = decorated_by(graph, call)
            keys = _keys_of_definition(graph, subject, option) if subject else []
        else:
            forms = select(graph, call, option)
            keys = [key for form in forms for key in keys_of(graph, form, objects=objects)]
        # Inside a value that cannot be read there may be no such part, so later options get a turn.
        if keys and not ("." in option and keys == [UNKNOWN] and _has_plain_option(selector)):
            return keys
    return []


def selected_targets(graph: Graph, call: Call, pattern: Pattern) -> list[Symbol]:
    if pattern.handler == "@":
        return list(filter(None, [decorated_by(graph, call)]))
    return [
        target
        for form in select(graph, call, pattern.handler)
        for target in (
            targets_named(graph, label(form))
            if pattern.by_name and isinstance(form, Text)
            else targets_of(graph, form)
        )
    ]


def select(graph: Graph, call: Call, selector: str) -> list[Form]:
    for option in filter(None, selector.split("|")):
        if option.startswith("="):
            return [Text((option[1:],))]
        if option == "#name":
            return [Text((call.name.lstrip("@"),))]
        if option == "#self":
            return [replace(call.callee, name="self", base=None)]
        forms: list[Form] = [call]
        for step in [option] if option.endswith("..") else option.split("."):
            forms = [inner for form in forms for inner in _step(graph, form, step, form is call)]
        if forms:
            return forms
    return []


def _has_plain_option(selector: str) -> bool:
    return "0" in selector.split("|")


def _step(graph: Graph, form: Form, step: str, is_first: bool) -> list[Form]:
    found: list[Form] = []
    for value in [form] if is_first else values_of(graph, form):
        if isinstance(value, Call):
            found += _part(value, value.arguments, step)
        elif isinstance(value, Many):
            found += _part(None, value.items, step)
        elif isinstance(value, Name) or value is None:
            found.append(None)
    return found


def _part(call: Call | None, items: tuple[Form, ...], step: str) -> list[Form]:
    positional = [each for each in items if not isinstance(each, Pair)]
    if step == "^":
        return [call.receiver] if call and call.receiver else []
    if step.startswith("<"):
        return list(call.callee.types[int(step[1:-1]) :][:1]) if call else []
    if step.endswith(".."):
        return list(positional[int(step[:-2]) :])
    if step.lstrip("-").isdigit():
        return list(positional[int(step) :][:1])
    wanted = folded(step)
    return [
        each.value for each in items if isinstance(each, Pair) and folded(label(each.key)) == wanted
    ]


def _keys_of_definition(graph: Graph, subject: Symbol, option: str) -> list[Key]:
    if option == "@name":
        modules = module_names(graph, subject.path)
        return [Key((subject.name,)), *(Key((f"{each}.{subject.name}",)) for each in modules)]
    if option != "@type":
        named = subject.owner if option == "@owner" else subject
        return [Key((named.qualified,), named.path)] if named and named.name else []
    declared = next((each.type for each in subject.definition.parameters or ()), None)
    classes = classes_in(graph, subject, declared)
    if not classes and isinstance(declared, Instance):
        return [Key((last_name(declared),), "")]
    return [Key((each.qualified,), each.path) for each in classes]
