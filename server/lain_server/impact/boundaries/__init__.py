"""The repository's hand-kept list of places where code is reached without a static edge."""
