"""Python."""

from lain_server.languages.python.language import Python

LANGUAGE = Python()
