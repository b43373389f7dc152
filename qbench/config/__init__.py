"""From YAML to a validated, frozen Experiment."""
