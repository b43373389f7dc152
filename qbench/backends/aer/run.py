"""One Aer job for many rows of angles."""

from functools import lru_cache

import numpy as np
from qiskit import QuantumCircuit
from qiskit_aer import AerSimulator
from qiskit_aer.library import SaveStatevector, SaveUnitary

from qbench.arrays import Floats
from qbench.backends.qiskit.translate import for_simulation
from qbench.circuits.circuit import Circuit
from qbench.resources import allowance

_SAVE = {"statevector": SaveStatevector, "unitary": SaveUnitary}


@lru_cache
def _simulator(method: str, threads: int) -> AerSimulator:
    return AerSimulator(
        method=method,
        max_parallel_threads=threads,
        max_parallel_experiments=0,
        enable_truncation=False,
        runtime_parameter_bind_enable=True,
    )


def saved(circuit: QuantumCircuit, method: str, angles: Floats) -> np.ndarray:
    """What the circuit saves under the method's name, for each row."""
    binds = {parameter: angles[:, parameter.index].tolist() for parameter in circuit.parameters}
    job = _simulator(method, allowance().threads).run(
        circuit, parameter_binds=[binds] if binds else None, shots=1
    )
    if not (result := job.result()).success:
        raise RuntimeError(f"Aer failed: {result.status}")
    arrays = np.array([np.asarray(getattr(each.data, method)) for each in result.results])
    return np.broadcast_to(arrays, (len(angles), *arrays.shape[1:]))


@lru_cache(maxsize=64)
def _saving(circuit: Circuit, method: str) -> QuantumCircuit:
    translated = for_simulation(circuit).copy()
    translated.append(_SAVE[method](circuit.n_qubits), translated.qubits)
    return translated


def simulated(circuit: Circuit, method: str, angles: Floats) -> np.ndarray:
    """Each row's `statevector` or `unitary`."""
    return saved(_saving(circuit, method), method, angles)
