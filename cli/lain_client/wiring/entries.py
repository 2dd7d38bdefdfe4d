"""Add and remove lain's entries in a settings document, around everyone else's."""

from collections.abc import Callable, Mapping, MutableMapping
from copy import deepcopy
from typing import Any

from lain_client.wiring.plan import Document

Hook = Mapping[str, Any]
Groups = Mapping[str, list[dict[str, Any]]]
"""For each event, its `{"matcher": ..., "hooks": [...]}` groups."""


def table_at(document: Document, *keys: str) -> Document:
    """The table at `keys`, made if it is missing."""
    for key in keys:
        if document.get(key) is None:
            document[key] = {}
        document = document[key]
        if not isinstance(document, MutableMapping):
            raise ValueError(f'"{key}" must be an object')
    return document


def list_at(document: Document, *keys: str) -> list[Any]:
    table, key = table_at(document, *keys[:-1]), keys[-1]
    if table.get(key) is None:
        table[key] = []
    items = table[key]
    if not isinstance(items, list):
        raise ValueError(f'"{key}" must be a list')
    return items


def value_at(document: object, *keys: str) -> Any:
    for key in keys:
        document = document.get(key) if isinstance(document, Mapping) else None
    return document


def include(document: Document, *keys: str, item: str) -> None:
    if item not in (items := list_at(document, *keys)):
        items.append(item)


def exclude(document: Document, *keys: str, item: str) -> None:
    items = value_at(document, *keys)
    if isinstance(items, list) and item in items:
        items.remove(item)
        if not items:
            discard(document, *keys)


def discard(document: Document, *keys: str) -> None:
    """Delete the value at `keys`, and the tables that this leaves empty."""
    table = value_at(document, *keys[:-1])
    if isinstance(table, MutableMapping) and keys[-1] in table:
        del table[keys[-1]]
        if not table and len(keys) > 1:
            discard(document, *keys[:-1])


def set_hooks(document: Document, wanted: Groups, is_ours: Callable[[Hook], bool]) -> None:
    """Make lain's hooks exactly `wanted`. Those that are already right keep their place."""
    for event in dict.fromkeys([*wanted, *_events(document)]):
        ours = own_groups(document, event, is_ours)
        if ours == wanted.get(event, []):
            continue
        groups = list_at(document, "hooks", event)
        for group in ours:
            group["hooks"] = [hook for hook in group["hooks"] if not _is(hook, is_ours)]
            if not group["hooks"]:
                groups.remove(group)
        groups.extend(deepcopy(wanted.get(event, [])))
        if not groups:
            discard(document, "hooks", event)


def own_groups(document: Document, event: str, is_ours: Callable[[Hook], bool]) -> list[Any]:
    return [
        group
        for group in _items(value_at(document, "hooks", event))
        if any(_is(hook, is_ours) for hook in _items(value_at(group, "hooks")))
    ]


def _is(hook: object, is_ours: Callable[[Hook], bool]) -> bool:
    return isinstance(hook, Mapping) and is_ours(hook)


def _events(document: Document) -> list[str]:
    hooks = document.get("hooks")
    return list(hooks) if isinstance(hooks, Mapping) else []


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
