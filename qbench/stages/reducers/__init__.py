"""Stages that leave fewer features: projections and selectors."""
