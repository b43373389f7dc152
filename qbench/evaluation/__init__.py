"""Splits, grid search, metrics and statistics."""
