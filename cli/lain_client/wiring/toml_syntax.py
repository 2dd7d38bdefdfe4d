"""TOML settings files, written back with their comments and layout."""

import tomlkit

from lain_client.wiring.plan import Document


def parse(text: str) -> Document:
    try:
        return tomlkit.parse(text)
    except tomlkit.exceptions.TOMLKitError as error:
        raise ValueError(str(error)) from None


def render(document: Document, like: str) -> str:
    return tomlkit.dumps(document)
