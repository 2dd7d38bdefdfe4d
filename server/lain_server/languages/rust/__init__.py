"""Rust."""

from lain_server.languages.rust.language import Rust

LANGUAGE = Rust()
