"""What will conflict or break when branches meet."""
