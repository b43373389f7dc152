"""Libraries that only some installations have."""

from importlib import import_module
from typing import Any

from qbench.errors import UserError


def import_extra(module: str, extra: str, user: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        command = f"pip install 'qbench-qml[{extra}]'"
        raise UserError(f"{user} needs an extra. Install it: {command}") from error
