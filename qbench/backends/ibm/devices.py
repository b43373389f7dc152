"""IBM's fake devices: the layout and one stored calibration of a real one, on this machine."""

from functools import cache
from typing import Any

from qbench.backends.common.extras import import_extra
from qbench.errors import UserError, unknown


def fake_name(name: str) -> str:
    """`manila`, `ibm_manila` and `fake_manila` are one snapshot."""
    return "fake_" + name.lower().removeprefix("fake_").removeprefix("ibmq_").removeprefix("ibm_")


@cache
def fake_device(name: str) -> Any:
    provider = import_extra("qiskit_ibm_runtime.fake_provider", "ibm", f"the device {name!r}")
    kinds = {getattr(kind, "backend_name", ""): kind for kind in vars(provider).values()}
    if name not in kinds:
        raise UserError(unknown("device", name, filter(None, kinds)))
    return kinds[name]()


def require_width(device: Any, n_qubits: int) -> None:
    if n_qubits > device.num_qubits:
        raise UserError(
            f"the circuit has {n_qubits} qubits, and {device.name} has {device.num_qubits}."
            " Add a reducer, or name a larger device."
        )
