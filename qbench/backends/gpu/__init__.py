"""State vectors on a GPU."""
