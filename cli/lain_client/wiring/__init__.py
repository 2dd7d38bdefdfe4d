"""What `lain setup` writes into each client's settings, and takes out again."""
