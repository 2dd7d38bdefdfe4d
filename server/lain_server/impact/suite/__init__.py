"""Which tests a change needs, and the command that runs them."""
