"""Samplers of binary quadratic models: a classical control, two simulations, and D-Wave."""
