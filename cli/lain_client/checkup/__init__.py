"""The checks that `lain doctor` makes."""
