"""The last stage of a pipeline."""
