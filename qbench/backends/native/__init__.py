"""Our own exact simulator."""
