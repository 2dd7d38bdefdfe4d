"""The story that `lain demo` tells, and the scratch stage that it plays on."""
