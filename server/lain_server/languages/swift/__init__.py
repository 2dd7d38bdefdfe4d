"""Swift."""

from lain_server.languages.swift.language import Swift

LANGUAGE = Swift()
