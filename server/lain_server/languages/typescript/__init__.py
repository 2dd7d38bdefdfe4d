"""TypeScript and JavaScript."""

from lain_server.languages.typescript.language import TypeScript

LANGUAGE = TypeScript()
