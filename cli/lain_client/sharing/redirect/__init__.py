"""A folder for PYTHONPATH, which sends imports from the checkout to its scratch copy."""
