"""Gram matrices of the fully entangled `zz` map, with two repetitions."""

from functools import partial

import numpy as np

from benchmarks import peers
from benchmarks.harness import Row, require_equal, timed
from qbench import QuantumKernel

SIMULATORS = {
    "qulacs": peers.qulacs_states,
    "Aer": peers.aer_states,
    "lightning.qubit": peers.lightning_states,
    "default.qubit": peers.default_qubit_states,
}
# Qubits, rows, target. The last three sizes are ones that the engine was not tuned on.
SIZES = [(4, 210, 10), (12, 572, 25), (16, 200, 20), (7, 50, None), (9, 5000, None), (19, 24, None)]


def row(n, count, target):
    X = np.random.default_rng(0).uniform(0, 0.3, (count, n))
    ours = timed(partial(QuantumKernel("zz", 2, "full"), X))
    # Every simulator is tried on some rows, and the fastest then does the whole job.
    some = X[: max(2, min(250, 2**17 >> n))]
    trials = {
        name: timed(partial(states, some), budget_seconds=0) for name, states in SIMULATORS.items()
    }
    for trial in trials.values():
        require_equal(ours.result[: len(some), : len(some)], peers.gram(trial.result))
    name = min(trials, key=lambda name: trials[name].seconds)
    theirs = timed(lambda: peers.gram(SIMULATORS[name](X)))
    require_equal(ours.result, theirs.result)
    return Row(f"zz full, 2 reps, {n} qubits × {count:,} rows", ours, {name: theirs}, target)


def rows():
    return (row(*size) for size in SIZES)
