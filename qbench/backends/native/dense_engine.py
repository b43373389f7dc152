"""The dense engine's kernels: whole states, then their overlaps."""

from qbench.arrays import Floats, Ints
from qbench.backends.native import overlaps, states
from qbench.backends.native.engine import Engine
from qbench.backends.native.lanes import WIDTH
from qbench.backends.native.program import compile_circuit
from qbench.circuits.circuit import Circuit
from qbench.forecast import Cost

_SECONDS_PER_AMPLITUDE_AND_LAYER = 5e-10
_SECONDS_PER_FLOP = 2e-11
_CACHED_QUBITS = 16  # beyond this, passes wait for memory and take about twice as long


def pass_seconds(circuit: Circuit) -> float:
    """To take one state through a circuit. Finite at any width, so that it can be compared."""
    amplitudes = 2.0 ** min(circuit.n_qubits, 500) * (1 + (circuit.n_qubits > _CACHED_QUBITS))
    return amplitudes * len(circuit.layers) * _SECONDS_PER_AMPLITUDE_AND_LAYER


class DenseEngine(Engine):
    """Any circuit, in time and memory that double with each qubit."""

    def __init__(self, circuit: Circuit) -> None:
        super().__init__(circuit)
        self.row_bytes = 16 << circuit.n_qubits
        self.workspace_bytes = WIDTH * self.row_bytes  # the table of phases
        self.row_seconds = pass_seconds(circuit)
        self.pair_seconds = 6 * 2.0 ** min(circuit.n_qubits, 500) * _SECONDS_PER_FLOP

    def blocks(self, angles: Floats) -> Floats:
        return states.states_in_lanes(compile_circuit(self.circuit), angles)

    def fill(self, left: Floats, right: Floats, tiles: Ints, out: Floats, side: int) -> None:
        overlaps.fill(1 << self.circuit.n_qubits, left, right, tiles, out, side)

    def reduced_states(self, angles: Floats) -> Floats:
        return states.reduced_states(compile_circuit(self.circuit), angles)

    def reduced_states_cost(self, rows: int) -> Cost:
        seconds = 2 * (rows + WIDTH) * self.row_seconds
        return Cost(
            seconds=seconds, memory_bytes=2 * self.workspace_bytes, qubits=self.circuit.n_qubits
        )
