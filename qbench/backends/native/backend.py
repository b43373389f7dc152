"""The default backend."""

from importlib import import_module

from qbench.arrays import Floats, Ints
from qbench.backends.base import Backend, Network, PairFidelities
from qbench.backends.native.pairs import pair_fidelities, pair_workspace_bytes
from qbench.backends.native.program import compile_circuit
from qbench.backends.native.states import (
    cross_fidelities,
    own_fidelities,
    states,
    workspace_bytes,
)
from qbench.circuits.circuit import Circuit
from qbench.forecast import Cost
from qbench.resources import require_memory

_SECONDS_PER_AMPLITUDE_AND_LAYER = 5e-10
_SECONDS_PER_FLOP = 2e-11


def _require_memory(n_qubits: int, needed: int) -> None:
    remedy = "Add a reducer, such as `reducer: {name: pca, n_components: 8}`."
    require_memory(needed, f"simulating {n_qubits} qubits", remedy)


class Native(Backend):
    """qbench's own exact simulator."""

    label = "native (exact simulation)"

    def fidelities(self, circuit: Circuit, left: Floats, right: Floats | None = None) -> Floats:
        self.fidelities_cost(circuit, len(left), None if right is None else len(right))
        program = compile_circuit(circuit)
        if right is None:
            return own_fidelities(states(program, left))
        return cross_fidelities(states(program, left), states(program, right))

    def fidelities_cost(
        self, circuit: Circuit, left: int, right: int | None = None, shots: int | None = None
    ) -> Cost:
        n_qubits = circuit.n_qubits
        amplitudes = left + (right or 0) << n_qubits
        memory = workspace_bytes(n_qubits) + 24 * amplitudes
        _require_memory(n_qubits, memory)
        flops = 3 * left * (left if right is None else 2 * right) << n_qubits
        seconds = amplitudes * len(circuit.layers) * _SECONDS_PER_AMPLITUDE_AND_LAYER
        return Cost(
            seconds=seconds + flops * _SECONDS_PER_FLOP, memory_bytes=memory, qubits=n_qubits
        )

    def network(
        self, encoding: Circuit, angles: Floats, ansatz: Circuit, outcomes: Ints
    ) -> Network:
        return import_module("qbench.backends.native.network").NativeNetwork(
            encoding, angles, ansatz, outcomes
        )

    def network_cost(
        self, encoding: Circuit, ansatz: Circuit, rows: int, *, gradient: bool
    ) -> Cost:
        return import_module("qbench.backends.native.network").network_cost(
            encoding, ansatz, rows, gradient=gradient
        )

    def pair_fidelities(self, circuit: Circuit) -> PairFidelities:
        self.pair_fidelities_cost(circuit, 1)
        return pair_fidelities(compile_circuit(circuit), circuit.n_angles)

    def pair_fidelities_cost(self, circuit: Circuit, pairs: int) -> Cost:
        n_qubits = circuit.n_qubits
        memory = pair_workspace_bytes(n_qubits)
        _require_memory(n_qubits, memory)
        seconds = (4 * pairs << n_qubits) * len(circuit.layers) * _SECONDS_PER_AMPLITUDE_AND_LAYER
        return Cost(seconds=seconds, memory_bytes=memory, qubits=n_qubits)
