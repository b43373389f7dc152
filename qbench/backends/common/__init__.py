"""What the backends on other frameworks share."""
