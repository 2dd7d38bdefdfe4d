"""Code that resembles a snippet, by the identifiers that both use."""
