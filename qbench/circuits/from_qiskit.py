"""A feature map of the user's own, from a Qiskit circuit."""

from collections import deque
from copy import deepcopy
from typing import TYPE_CHECKING

from qbench.errors import UserError

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

_BASIS = ["h", "x", "sx", "rx", "ry", "rz", "p", "u", "cx", "cz", "measure", "reset"]
# A fit asks ten times. Circuits have no hash, and their owner may change them.
_recent: deque[tuple["QuantumCircuit", str]] = deque(maxlen=8)


def qasm_source(circuit: "QuantumCircuit") -> str:
    """The circuit as OpenQASM 3, with inputs in the order of `circuit.parameters`."""
    for known, source in list(_recent):
        if known == circuit:
            return source
    source = _translated(circuit)
    _recent.append((deepcopy(circuit), source))
    return source


def _translated(circuit: "QuantumCircuit") -> str:
    from qiskit import QuantumCircuit, qasm3, transpile
    from qiskit.exceptions import QiskitError

    if not isinstance(circuit, QuantumCircuit):
        raise UserError(f"feature_map should be a name or a Qiskit circuit, not {circuit!r}.")
    try:
        # Unless told otherwise, the transpiler may borrow idle qubits, which it takes to be |0⟩.
        plain = transpile(
            circuit, basis_gates=_BASIS, optimization_level=0, qubits_initially_zero=False
        )
        # A copy without the layout of any earlier transpiling, which would name physical qubits.
        return qasm3.dumps(
            QuantumCircuit(plain.num_qubits, plain.num_clbits).compose(plain),
            disable_constants=True,
        )
    except QiskitError as error:
        raise UserError(f"the Qiskit circuit is no feature map: {error.message}") from None
