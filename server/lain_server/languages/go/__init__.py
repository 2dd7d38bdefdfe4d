"""Go."""

from lain_server.languages.go.language import Go

LANGUAGE = Go()
