"""Java."""

from lain_server.languages.java.language import Java

LANGUAGE = Java()
