"""Kotlin."""

from lain_server.languages.kotlin.language import Kotlin

LANGUAGE = Kotlin()
