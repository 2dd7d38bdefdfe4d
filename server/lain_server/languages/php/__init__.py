"""PHP."""

from lain_server.languages.php.language import Php

LANGUAGE = Php()
