"""Works out what expressions stand for. All languages share it and steer it through hooks."""

from lain_server.languages.resolver.core import Resolver

__all__ = ["Resolver"]
