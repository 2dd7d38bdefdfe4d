"""C and C++."""

from lain_server.languages.c.language import C

LANGUAGE = C()
