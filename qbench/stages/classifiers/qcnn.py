from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from qbench.circuits.ansatz import convolutional
from qbench.circuits.circuit import Circuit
from qbench.stages.classifiers.variational import SHARED_PARAMETERS, VariationalClassifier


@dataclass(eq=False, repr=False)
class QCNN(VariationalClassifier):
    __doc__ = f"""A quantum convolutional network (Hur et al. 2024), on any number of qubits.

After the feature map, each level puts one shared two-qubit gate of 15 weights on every pair of
neighbours in a ring, then keeps every other qubit. The output is ⟨Z⟩ of the last one left. Rows are
scaled, and the weights trained, as for `qnn`.

Parameters
----------
{SHARED_PARAMETERS}"""

    def ansatz_circuit(self, n_qubits: int) -> Circuit:
        return convolutional(n_qubits)[0]

    def parities(self, n_qubits: int, n_bits: int) -> Sequence[Sequence[int]]:
        return [(qubit,) for qubit in convolutional(n_qubits)[1][:n_bits]]

    def default_grid(self) -> dict[str, Any]:
        repeats = self.feature_map in ("z", "zz", "pauli")
        return super().default_grid() | ({"reps": [1, 2]} if repeats else {})
