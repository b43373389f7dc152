"""Plan tasks, execute them, and store their results."""
