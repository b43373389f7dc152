"""Noise models: a channel after each gate, and a chance of misreading each qubit."""

from functools import lru_cache
from typing import Any

import numpy as np
from qiskit.quantum_info import SuperOp
from qiskit_aer.noise import amplitude_damping_error, depolarizing_error
from qiskit_aer.noise.device import basic_device_gate_errors, basic_device_readout_errors

from qbench.arrays import Floats
from qbench.backends.ibm.devices import fake_device


class Noise:
    device: Any = None  # what circuits are first transpiled for, or None

    def channel(self, gate: str, qubits: tuple[int, ...]) -> SuperOp | None:
        raise NotImplementedError

    def confusion(self, qubit: int) -> Floats:
        """The chance of each reading (column) in each state (row)."""
        raise NotImplementedError


class RateNoise(Noise):
    def __init__(self, one_qubit: float, two_qubit: float, damping: float, readout: float) -> None:
        decay = SuperOp(amplitude_damping_error(damping))
        self._channels = {
            1: SuperOp(depolarizing_error(one_qubit, 1)).compose(decay),
            2: SuperOp(depolarizing_error(two_qubit, 2)).compose(decay.tensor(decay)),
        }
        self._confusion = np.array([[1 - readout, readout], [readout, 1 - readout]])

    def channel(self, gate: str, qubits: tuple[int, ...]) -> SuperOp:
        return self._channels[len(qubits)]

    def confusion(self, qubit: int) -> Floats:
        return self._confusion


class DeviceNoise(Noise):
    """The errors that Aer derives from a device's calibration."""

    def __init__(self, device: Any) -> None:
        self.device = device
        gate_errors = basic_device_gate_errors(target=device.target)
        self._errors = {(gate, tuple(qubits)): error for gate, qubits, error in gate_errors}
        self._misreadings = {
            qubit: error.probabilities
            for (qubit,), error in basic_device_readout_errors(target=device.target)
        }

    def channel(self, gate: str, qubits: tuple[int, ...]) -> SuperOp | None:
        error = self._errors.get((gate, qubits))
        return None if error is None else SuperOp(error)

    def confusion(self, qubit: int) -> Floats:
        return self._misreadings.get(qubit, np.eye(2))


rate_noise = lru_cache(maxsize=16)(RateNoise)


@lru_cache(maxsize=4)
def device_noise(name: str) -> DeviceNoise:
    return DeviceNoise(fake_device(name))
