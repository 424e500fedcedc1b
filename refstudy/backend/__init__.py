"""What runs in a project's own process: the commands' functions, which take and give plain data."""
