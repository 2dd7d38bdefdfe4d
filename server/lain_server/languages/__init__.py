"""One folder or module per language, behind one Protocol."""
