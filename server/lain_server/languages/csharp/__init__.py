"""C#."""

from lain_server.languages.csharp.language import CSharp

LANGUAGE = CSharp()
