"""The default backend."""

from collections.abc import Callable
from functools import lru_cache
from typing import Literal

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.backends.base import Backend, Network, PairFidelities
from qbench.backends.native.chain_engine import ChainEngine
from qbench.backends.native.dense_engine import DenseEngine, pass_seconds
from qbench.backends.native.engine import Engine
from qbench.backends.native.network import NativeNetwork, network_cost
from qbench.backends.native.pairs import pair_fidelities, pair_workspace_bytes
from qbench.backends.native.program import compile_circuit
from qbench.backends.native.tracks import chain_of
from qbench.circuits.circuit import Circuit
from qbench.errors import UserError
from qbench.forecast import Cost
from qbench.parameters import checked
from qbench.resources import allowance, require_memory

EngineChoice = Literal["auto", "dense", "chain"]

_REDUCER = "Add a reducer, such as `reducer: {name: pca, n_components: 8}`"
_NEIGHBOURS = "gates on two neighbouring qubits at most (`entanglement: linear`), and few `reps`"


@lru_cache(maxsize=64)
def _engines(circuit: Circuit, choice: EngineChoice, overlaps_only: bool) -> list[Engine]:
    chain = None if choice == "dense" else chain_of(circuit, overlaps_only=overlaps_only)
    if choice == "chain" and not chain:
        raise UserError(f"the chain engine needs {_NEIGHBOURS}. Use `engine: auto`.")
    engines: list[Engine] = [ChainEngine(circuit, chain)] if chain else []
    return engines if choice == "chain" else [DenseEngine(circuit), *engines]


class Native(Backend):
    """qbench's own exact simulator.

    Parameters
    ----------
    engine : for kernels; `auto` takes the quicker of those that fit in memory. Both are exact
    """

    label = "native (exact simulation)"

    def __init__(self, engine: EngineChoice = "auto") -> None:
        self.engine = checked(Native, "engine", engine)
        self.skips_known_states = engine == "auto"

    def fidelities(self, circuit: Circuit, left: Floats, right: Floats | None = None) -> Floats:
        engine, _ = self._for_fidelities(circuit, len(left), None if right is None else len(right))
        return engine.fidelities(left, right)

    def fidelities_cost(
        self, circuit: Circuit, left: int, right: int | None = None, shots: int | None = None
    ) -> Cost:
        return self._for_fidelities(circuit, left, right)[1]

    def bloch_vectors(self, circuit: Circuit, angles: Floats) -> Floats:
        sums = self._for_reduced_states(circuit, len(angles))[0].reduced_states(angles)
        by_row = np.moveaxis(sums, -1, 1).reshape(-1, circuit.n_qubits, 4)[: len(angles)]
        return by_row[..., :3] * [2, 2, 1]

    def bloch_vectors_cost(self, circuit: Circuit, rows: int, shots: int | None = None) -> Cost:
        return self._for_reduced_states(circuit, rows)[1]

    def network(
        self, encoding: Circuit, angles: Floats, ansatz: Circuit, outcomes: Ints
    ) -> Network:
        return NativeNetwork(encoding, angles, ansatz, outcomes)

    def network_cost(
        self, encoding: Circuit, ansatz: Circuit, rows: int, *, gradient: bool
    ) -> Cost:
        return network_cost(encoding, ansatz, rows, gradient=gradient)

    def pair_fidelities(self, circuit: Circuit) -> PairFidelities:
        self.pair_fidelities_cost(circuit, 1)
        return pair_fidelities(compile_circuit(circuit), circuit.n_angles)

    def pair_fidelities_cost(self, circuit: Circuit, pairs: int) -> Cost:
        n_qubits = circuit.n_qubits
        memory = pair_workspace_bytes(n_qubits)
        require_memory(memory, f"simulating {n_qubits:,} qubits", f"{_REDUCER}.")
        return Cost(seconds=4 * pairs * pass_seconds(circuit), memory_bytes=memory, qubits=n_qubits)

    def _for_fidelities(
        self, circuit: Circuit, left: int, right: int | None
    ) -> tuple[Engine, Cost]:
        return _for_fidelities(circuit, self.engine, left, right, allowance().memory_bytes)

    def _for_reduced_states(self, circuit: Circuit, rows: int) -> tuple[Engine, Cost]:
        engines = _engines(circuit, self.engine, False)
        return _cheapest(engines, lambda engine: engine.reduced_states_cost(rows))


@lru_cache(maxsize=64)
def _for_fidelities(
    circuit: Circuit, choice: EngineChoice, left: int, right: int | None, budget_bytes: int
) -> tuple[Engine, Cost]:
    """Remembered for each budget, since pricing a small matrix takes as long as computing it."""
    return _cheapest(_engines(circuit, choice, True), lambda engine: engine.cost(left, right))


def _cheapest(engines: list[Engine], price: Callable[[Engine], Cost]) -> tuple[Engine, Cost]:
    priced = [(engine, price(engine)) for engine in engines]
    least = min(cost.memory_bytes for _, cost in priced)
    remedy = f"{_REDUCER}, or suit the chain engine, which takes any width: it needs {_NEIGHBOURS}."
    require_memory(least, f"simulating {engines[0].circuit.n_qubits:,} qubits", remedy)
    fitting = [pair for pair in priced if pair[1].memory_bytes <= allowance().memory_bytes]
    return min(fitting, key=lambda pair: pair[1].seconds)
