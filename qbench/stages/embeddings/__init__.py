"""Stages that learn a representation from the labels."""
