"""What programs do with their arguments. Each module is one table, joined in `catalog`."""
