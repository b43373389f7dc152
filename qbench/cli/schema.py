"""`qbench schema`."""

import json

import typer


def command() -> None:
    """Print a JSON Schema of configs, which gives editors completion."""
    from qbench.config.schema import config_schema

    typer.echo(json.dumps(config_schema(), indent=1))
