"""Kernels between rows of features."""
