"""The page at `GET /`: plain HTML, CSS and ES modules, served as they are."""
