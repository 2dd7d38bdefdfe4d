"""The link table: every link of one large tree, worked out once and kept on disk.

It never changes. Any tree that is near it uses it, except where `coverage` says that a difference
between the two may matter.
"""
