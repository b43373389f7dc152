"""Fingerprints of the code on which a result depends."""

import sys
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from qbench import registry
from qbench.digest import digest
from qbench.evaluation.model import Model

_LIBRARIES = (
    "qbench-qml", "numpy", "scipy", "numba", "scikit-learn", "imbalanced-learn", "xgboost",
    "xgboost-cpu", "qiskit", "qiskit-aer", "qiskit-machine-learning", "pennylane", "dimod",
    "dwave-samplers",
)  # fmt: skip
# These change what is read or shown, never what a task computes from its data.
_AROUND_TASKS = {"cli", "config", "data", "report", "runner"}


@cache
def versions() -> dict[str, str]:
    found = {"python": sys.version.split()[0]}
    for name in _LIBRARIES:
        try:
            found[name] = version(name)
        except PackageNotFoundError:
            continue
    return found


@cache
def _package_digest(package: str) -> str:
    """Of all its Python files, since a stage may call anything in its own package."""
    module = sys.modules[package]
    roots = [Path(root) for root in getattr(module, "__path__", [])]
    files = [file for root in roots for file in sorted(root.rglob("*.py"))]
    if package == "qbench":
        files = [f for f in files if f.relative_to(roots[0]).parts[0] not in _AROUND_TASKS]
    elif not roots and (only := getattr(module, "__file__", None)):
        files = [Path(only)]
    return digest([file.read_bytes().decode("latin-1") for file in files])


def code_digest(model: Model) -> str:
    used = {(stage.kind, stage.name) for stage in model.stages} | model.components()
    modules = {registry.load(kind, name).__module__ for kind, name in used}
    modules |= {registry.entries(kind)[name].module for kind, name in used}
    packages = {"qbench"} | {module.partition(".")[0] for module in modules}
    return digest(versions(), [_package_digest(package) for package in sorted(packages)])
