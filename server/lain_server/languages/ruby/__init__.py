"""Ruby."""

from lain_server.languages.ruby.language import Ruby

LANGUAGE = Ruby()
