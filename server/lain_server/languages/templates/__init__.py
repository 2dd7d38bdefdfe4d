"""Jinja, Django, ERB, Haml, Slim, Jbuilder and Angular templates."""

from lain_server.languages.templates.language import Templates

LANGUAGE = Templates()
