"""PennyLane and its devices."""
