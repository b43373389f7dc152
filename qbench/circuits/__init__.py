"""Circuits, described once for every backend."""
