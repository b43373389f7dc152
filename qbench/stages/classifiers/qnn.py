from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from qbench.circuits.ansatz import Ansatz, layered
from qbench.circuits.circuit import Circuit
from qbench.circuits.layouts import Entanglement
from qbench.circuits.pauli import Reps
from qbench.stages.classifiers.variational import SHARED_PARAMETERS, VariationalClassifier


@dataclass(eq=False, repr=False)
class QNN(VariationalClassifier):
    __doc__ = f"""A variational quantum classifier (Havlíček et al. 2019).

A row is scaled as for `qsvc` and encoded by the feature map. An ansatz U(θ) follows, and each
outcome c has the chance ⟨ψ(x)|U(θ)† Π_c U(θ)|ψ(x)⟩. Training minimises the cross-entropy.

Parameters
----------
ansatz : `real_amplitudes` has layers of RY gates, and `efficient_su2` of RY and RZ
ansatz_reps : layers of CX gates, each between two layers of rotations
ansatz_entanglement : which qubits the CX gates join
readout : the `parity` of all qubits, or the first `qubit`; more classes take more bits
{SHARED_PARAMETERS}"""

    ansatz: Ansatz = "real_amplitudes"
    ansatz_reps: Reps = 3
    ansatz_entanglement: Entanglement = "reverse_linear"
    readout: Literal["parity", "qubit"] = "parity"

    def ansatz_circuit(self, n_qubits: int) -> Circuit:
        return layered(self.ansatz, n_qubits, self.ansatz_reps, self.ansatz_entanglement)

    def parities(self, n_qubits: int, n_bits: int) -> Sequence[Sequence[int]]:
        read = n_qubits if self.readout == "parity" else n_bits
        return [range(bit, read, n_bits) for bit in range(n_bits)]

    def default_grid(self) -> dict[str, Any]:
        return super().default_grid() | {"ansatz_reps": [2, 4]}
