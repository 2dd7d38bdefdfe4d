"""Link the code that sends a key to the code that handles it, where no static edge does."""
