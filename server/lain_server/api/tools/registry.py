"""Declare a tool once; MCP, the bare call and commands all go through `run_tool`."""

import inspect
import logging
import re
from collections.abc import Awaitable, Callable, Mapping
from types import ModuleType
from typing import Any, TypeVar, get_type_hints

import msgspec

from lain_server.api.tools.call import Arguments, Call
from lain_server.common.errors import LainError
from lain_server.common.text import plain

Handler = TypeVar("Handler", bound=Callable[[Call, Any], Awaitable[object]])
log = logging.getLogger(__name__)
_KEPT_IN_A_SUMMARY = ("verdict", "next_step", "nextCursor")


class Answer(msgspec.Struct, frozen=True):
    """Prose for a model beside structured fields. Any other result is sent as JSON text."""

    prose: str
    fields: object


class Tool(msgspec.Struct, frozen=True):
    name: str
    description: str
    arguments: type[Arguments]
    handler: Callable[[Call, Any], Awaitable[object]]
    listed: bool
    read_only: bool
    destructive: bool

    def input_schema(self) -> dict[str, Any]:
        _, components = msgspec.json.schema_components([self.arguments])
        schema: dict[str, Any] = components.pop(self.arguments.__name__)
        for noise in ("title", "description"):
            schema.pop(noise, None)
        return schema | {"$defs": components} if components else schema


TOOLS: dict[str, Tool] = {}


def tool(
    *, listed: bool = True, read_only: bool | None = None, destructive: bool | None = None
) -> Callable[[Handler], Handler]:
    """Register `async def name(call, arguments)`. Its docstring is what a model reads.

    A tool that is not `listed` serves a command, and takes no room in a model's context.
    Clients decide by a listed one's hints whether to ask the user, so those have no default.
    `destructive` is for a tool that can take something away, and not only add.
    """
    if listed and (read_only is None or (not read_only and destructive is None)):
        raise TypeError("A listed tool must declare read_only, and destructive if it writes.")
    hints = read_only is not False, bool(destructive)

    def register(handler: Handler) -> Handler:
        name, description = handler.__name__, " ".join((inspect.getdoc(handler) or "").split())
        parameter = list(inspect.signature(handler).parameters)[1]
        arguments = get_type_hints(handler)[parameter]
        TOOLS[name] = Tool(name, description, arguments, handler, listed, *hints)
        return handler

    return register


def tools_in(*modules: ModuleType) -> set[str]:
    names = {module.__name__ for module in modules}
    return {name for name, declared in TOOLS.items() if declared.handler.__module__ in names}


async def run_tool(name: str, raw: Mapping[str, Any], call: Call) -> dict[str, Any]:
    """An MCP `CallToolResult`, after whatever the tool changed has been committed."""
    try:
        if name not in TOOLS:
            raise LainError(f"There is no tool named '{plain(name, 60)}'. Tools: {_listed()}.")
        declared = TOOLS[name]
        call.arguments = _parsed(declared, raw)
        result = await declared.handler(call, call.arguments)
        call.place_newcomer()
        notices = call.take_notices()
        call.commit(required=not declared.read_only)
        if not declared.read_only:
            await call.lain.team.catch_up()
    except LainError as error:
        call.commit(required=False)
        return _failure(str(error))
    except Exception:
        log.exception("the tool %s failed", name)
        return _failure(f"{name} failed inside lain. The details are in the coordinator's log.")
    return _success(result, notices, short=call.wants_summary)


def _parsed(declared: Tool, raw: Mapping[str, Any]) -> Arguments:
    given = {name: value for name, value in raw.items() if value is not None}
    try:
        return msgspec.convert(given, declared.arguments, strict=False)
    except UnicodeError:
        raise LainError(f"An argument of {declared.name} is not valid Unicode text.") from None
    except msgspec.ValidationError as error:
        problem, _, where = plain(str(error), 300).partition(" - at `$.")
        if missing := re.fullmatch(r"Object missing required field (`.*`)", problem):
            inside = f" in `{where}" if where else ""
            raise LainError(f"{declared.name} needs the argument {missing[1]}{inside}.") from None
        raise LainError(f"The argument `{where} of {declared.name} is wrong: {problem}.") from None


def _success(result: object, notices: list[str], *, short: bool) -> dict[str, Any]:
    """Some clients show a model the structured part alone, so that must say all that matters."""
    if isinstance(result, Answer):
        text, fields = result.prose, _summary(result) if short else result.fields
    else:
        text, fields = msgspec.json.encode(result).decode(), result
    if notices and isinstance(fields, dict):
        fields = fields | {"notices": notices}
    content = [{"type": "text", "text": each} for each in (text, *notices)]
    structured = {} if isinstance(fields, list) else {"structuredContent": fields}
    return {"content": content, "isError": False, **structured}


def _summary(answer: Answer) -> dict[str, object]:
    fields = answer.fields if isinstance(answer.fields, dict) else {}
    kept = {name: fields[name] for name in _KEPT_IN_A_SUMMARY if fields.get(name)}
    return {"summary": answer.prose.removesuffix(str(kept.get("next_step", ""))).rstrip(), **kept}


def _failure(sentence: str) -> dict[str, Any]:
    text = sentence.encode(errors="backslashreplace").decode()
    return {"content": [{"type": "text", "text": text}], "isError": True}


def _listed() -> str:
    return ", ".join(name for name, declared in TOOLS.items() if declared.listed)
