"""Does a quantum classifier beat a fairly tuned classical one on your cohort?"""

from importlib import import_module
from typing import Any

# Imported on first use, so that `qbench --help` loads neither numba nor scikit-learn.
_HOMES = {
    "NQE": "qbench.stages.embeddings.nqe",
    "QBM": "qbench.stages.classifiers.qbm",
    "QCNN": "qbench.stages.classifiers.qcnn",
    "QNN": "qbench.stages.classifiers.qnn",
    "QSVC": "qbench.stages.classifiers.qsvc",
    "QuantumKernel": "qbench.kernels.quantum",
    "approve_remote": "qbench.resources",
    "fit": "qbench.models.fit",
    "load_model": "qbench.models.final",
    "run": "qbench.api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'qbench' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
