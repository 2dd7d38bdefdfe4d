"""The methods of the standard library's base classes, as the coordinator's own Python has them."""

import importlib
import inspect
from functools import lru_cache
from typing import Any, get_origin

from lain_server.languages.facts import Parameter, ParameterKind
from lain_server.languages.type_rules import LibraryMethod

_MODULES = frozenset(
    """argparse ast asyncio builtins cmd codecs collections collections.abc configparser contextlib
    datetime enum html.parser http.client http.server importlib.abc io json logging
    logging.handlers numbers os pathlib queue socketserver string textwrap threading typing
    unittest urllib.request""".split()  # noqa: SIM905
)
"""Only these are ever imported, whatever a repository names."""
_KINDS: dict[object, ParameterKind] = {
    inspect.Parameter.POSITIONAL_ONLY: "positional",
    inspect.Parameter.POSITIONAL_OR_KEYWORD: "either",
    inspect.Parameter.VAR_POSITIONAL: "variadic",
    inspect.Parameter.KEYWORD_ONLY: "keyword",
    inspect.Parameter.VAR_KEYWORD: "keywords",
}


@lru_cache(1024)
def standard_method(base: str, name: str) -> LibraryMethod | None:
    module, _, class_name = base.rpartition(".")
    if (module := module or "builtins") not in _MODULES:
        return None
    named = getattr(importlib.import_module(module), class_name, None)
    type_ = get_origin(named) or named
    method = inspect.getattr_static(type_, name, None) if isinstance(type_, type) else None
    if not callable(method) or isinstance(method, staticmethod) or hasattr(object, name):
        return None
    try:
        _, *declared = inspect.signature(method).parameters.values()
    except ValueError:  # written in C, with no signature
        return None
    return LibraryMethod(
        tuple(map(_parameter, declared)),
        is_async=inspect.iscoroutinefunction(method),
        required=getattr(method, "__isabstractmethod__", False),
    )


def _parameter(declared: inspect.Parameter) -> Parameter:
    kind = _KINDS[declared.kind]
    is_optional = declared.default is not declared.empty or kind in ("variadic", "keywords")
    return Parameter(declared.name, kind, is_optional)


def lacks_member(base: str, name: str) -> bool:
    """Whether a base surely gives none of this name. Other classes may set it on each object."""
    module, _, class_name = base.rpartition(".")
    if base == "typing.NamedTuple":
        return not hasattr(tuple, name) and not name.startswith("_")
    if (module := module or "builtins") not in ("builtins", "collections.abc", "typing"):
        return False
    named = getattr(importlib.import_module(module), class_name, None)
    type_ = get_origin(named) or named
    return isinstance(type_, type) and type_ not in (Any, type) and not hasattr(type_, name)
