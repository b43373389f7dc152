"""Fingerprints of the code on which a result depends."""

import hashlib
import re
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from qbench import registry
from qbench.digest import digest
from qbench.evaluation.model import Model

_LIBRARIES = (
    "qbench-qml", "numpy", "scipy", "numba", "scikit-learn", "imbalanced-learn", "xgboost",
    "xgboost-cpu", "qiskit", "qiskit-aer", "qiskit-machine-learning", "qiskit-ibm-runtime",
    "pennylane", "pennylane-lightning", "dimod", "dwave-samplers", "dwave-system",
)  # fmt: skip
_CODE_SUFFIXES = (".py", ".so", ".pyd")
# These change what is read or shown, never what a task computes from its data.
_AROUND_TASKS = {"cli", "config", "data", "models", "report", "runner", "api.py", "reference.py"}
_WITHIN_TASKS = Path("runner/work.py")


def _versions_of(names: tuple[str, ...]) -> dict[str, str]:
    found = {}
    for name in names:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found


@cache
def versions() -> dict[str, str]:
    return {"python": sys.version.split()[0]} | _versions_of(_LIBRARIES)


@cache
def _package_digest(package: str) -> str:
    """Of all its code, since a stage may call anything in its own package."""
    module = sys.modules[package]
    files = {
        file.relative_to(root): file
        for root in map(Path, getattr(module, "__path__", []))
        for file in root.rglob("*")
        if file.suffix in _CODE_SUFFIXES and file.is_file()
    }
    if package == "qbench":
        kept = (n for n in files if n.parts[0] not in _AROUND_TASKS or n == _WITHIN_TASKS)
        files = {name: files[name] for name in kept}
    elif not files and (only := getattr(module, "__file__", None)):
        files = {Path(package): Path(only)}
    return digest(
        {n.as_posix(): hashlib.sha256(f.read_bytes()).hexdigest() for n, f in files.items()}
    )


@cache
def _entry_digest(kind: str, name: str) -> str:
    """Of the packages that hold a registered name, and for a plugin of those that it requires."""
    entry = registry.entries(kind)[name]
    modules = {"qbench", entry.module, registry.load(kind, name).__module__}
    packages = sorted({module.partition(".")[0] for module in modules})
    required = (entry.dist.requires or ()) if entry.dist else ()
    libraries = tuple(
        re.split(r"[^\w.-]", line)[0] for line in required if "extra" not in line.partition(";")[2]
    )
    return digest(entry.value, list(map(_package_digest, packages)), _versions_of(libraries))


def code_digest(model: Model) -> str:
    used = {(stage.kind, stage.name) for stage in model.stages} | model.components()
    return digest(versions(), [_entry_digest(*each) for each in sorted(used)])
