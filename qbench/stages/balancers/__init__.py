"""Stages that even out the classes of the training rows."""
