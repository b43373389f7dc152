"""A variational network on the dense engine. Its rows are encoded once, whatever the weights."""

from collections.abc import Callable

import numpy as np

from qbench.arrays import Floats, Ints
from qbench.backends.base import Network
from qbench.backends.native.dense import blocks_of
from qbench.backends.native.lanes import BYTES, WIDTH, allocate, conjugate, load, store
from qbench.backends.native.network_passes import Passes, Settings, rotate, unrotate
from qbench.backends.native.network_plan import plan_of
from qbench.backends.native.passes import clear
from qbench.backends.native.program import compile_circuit
from qbench.backends.native.states import states
from qbench.circuits.circuit import Circuit
from qbench.forecast import Cost
from qbench.jit import compiled
from qbench.resources import allowance, in_threads, require_memory

_UPDATES_WORTH_A_THREAD = 1 << 19  # an update is one gate on one amplitude of one row
_SECONDS_PER_UPDATE = 1.2e-10
_SECONDS_PER_CALL = 1e-5
_CACHED_QUBITS = 13  # beyond this, passes wait for memory and take up to four times as long


@compiled
def _forward(
    passes: Passes,
    settings: Settings,
    outcomes: Ints,
    encoded: Floats,
    rows: Ints,
    start: int,
    stop: int,
    finals: Floats,
    probabilities: Floats,
) -> None:
    size = len(outcomes)
    sums = np.empty((probabilities.shape[1], 2, WIDTH))
    for block in range(start, stop):
        first, state = block * WIDTH, finals[block * size : (block + 1) * size]
        for lane in range(WIDTH):
            row = rows[min(first + lane, len(rows) - 1)]
            for i in range(size):
                state[i, 0, lane], state[i, 1, lane] = encoded[0, row, i], encoded[1, row, i]
        rotate(passes, settings, state)
        clear(sums)
        for i in range(size):
            amplitude = load(state, i)
            store(sums, outcomes[i], load(sums, outcomes[i]) + conjugate(amplitude) * amplitude)
        for lane in range(min(WIDTH, len(rows) - first)):
            for outcome in range(len(sums)):
                probabilities[first + lane, outcome] = sums[outcome, 0, lane]


@compiled
def _backward(
    passes: Passes,
    settings: Settings,
    outcomes: Ints,
    by_probability: Floats,
    start: int,
    stop: int,
    finals: Floats,
    costate: Floats,
    by_block: Floats,
) -> None:
    size = len(outcomes)
    slopes = np.empty((by_probability.shape[1], 2, WIDTH))
    gradient = np.empty((by_block.shape[1], 2, WIDTH))
    for block in range(start, stop):
        first, state = block * WIDTH, finals[block * size : (block + 1) * size]
        clear(slopes)
        for lane in range(min(WIDTH, len(by_probability) - first)):
            for outcome in range(len(slopes)):
                slopes[outcome, 0, lane] = by_probability[first + lane, outcome]
        for i in range(size):
            store(costate, i, load(state, i) * load(slopes, outcomes[i]))
        clear(gradient)
        unrotate(passes, settings, state, costate, gradient)
        for entry in range(len(gradient)):
            for lane in range(WIDTH):
                by_block[block, entry, 0] += gradient[entry, 0, lane]
                by_block[block, entry, 1] += gradient[entry, 1, lane]


class NativeNetwork(Network):
    def __init__(self, encoding: Circuit, angles: Floats, ansatz: Circuit, outcomes: Ints) -> None:
        network_cost(encoding, ansatz, len(angles), gradient=False)
        self._plan = plan_of(ansatz)
        self._encoded = states(compile_circuit(encoding), angles)
        self._all_rows = np.arange(len(angles))
        self._n_outcomes = int(outcomes.max()) + 1
        self._outcomes = np.empty(len(outcomes), np.int64)
        self._outcomes[self._plan.places()] = outcomes
        self._finals = allocate(0)

    def probabilities(self, weights: Floats, rows: Ints | None = None) -> Floats:
        return self.differentiate(weights, rows)[0]

    def differentiate(
        self, weights: Floats, rows: Ints | None = None
    ) -> tuple[Floats, Callable[[Floats], Floats]]:
        # Indexing checks the bounds, which compiled code does not.
        rows = self._all_rows if rows is None else self._all_rows[rows]
        size, blocks = len(self._outcomes), blocks_of(len(rows))
        if len(self._finals) < blocks * size:
            self._finals = allocate(blocks * size)
        updates = len(rows) * size * self._plan.work
        threads = min(allowance().threads, updates // _UPDATES_WORTH_A_THREAD)
        settings = self._plan.settings(np.asarray(weights, np.float64))
        ansatz = self._plan.passes, settings, self._outcomes
        probabilities = np.empty((len(rows), self._n_outcomes))

        def forward(start: int, stop: int) -> None:
            _forward(*ansatz, self._encoded, rows, start, stop, self._finals, probabilities)

        def pullback(by_probability: Floats) -> Floats:
            slopes = np.ascontiguousarray(by_probability, np.float64)
            # Summed block by block, so that the threads' shares cannot change the rounding.
            by_block = np.zeros((blocks, self._plan.n_slopes, 2))

            def backward(start: int, stop: int) -> None:
                _backward(*ansatz, slopes, start, stop, self._finals, allocate(size), by_block)

            in_threads(backward, blocks, threads=threads)
            return self._plan.gradient(settings, by_block.sum(axis=0))

        in_threads(forward, blocks, threads=threads)
        return probabilities, pullback


def network_cost(encoding: Circuit, ansatz: Circuit, rows: int, *, gradient: bool) -> Cost:
    n_qubits = encoding.n_qubits
    # The encoded states, the final ones, and at most one costate for each block of those.
    memory = (
        2 * blocks_of(rows) + min(blocks_of(rows), allowance().threads) + 2
    ) * BYTES << n_qubits
    require_memory(
        memory,
        f"a network of {n_qubits} qubits on {rows:,} rows",
        "Add a reducer, such as `reducer: {name: pca, n_components: 8}`.",
    )
    slowdown = 2 ** min(2, max(0, n_qubits - _CACHED_QUBITS) / 2)
    updates = slowdown * (WIDTH * blocks_of(rows) * plan_of(ansatz).work << n_qubits)
    seconds = (_SECONDS_PER_CALL + updates * _SECONDS_PER_UPDATE) * (3.5 if gradient else 1)
    return Cost(seconds=seconds, memory_bytes=memory, qubits=n_qubits)
