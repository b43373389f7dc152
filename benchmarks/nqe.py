"""Training NQE as published, beside PennyLane with the whole loop jitted by JAX."""

from functools import partial

import numpy as np

from benchmarks import peers
from benchmarks.harness import Row, require_equal, timed
from qbench import NQE

PUBLISHED = {"optimizer": "sgd", "sampling": "uniform", "scale": "none", "random_state": 0}
_COMPARED_STEPS = 10  # training is chaotic, so rounding errors grow with the steps


def row(n, peer_steps, target):
    rng = np.random.default_rng(0)
    X, y = rng.random((200, n)), rng.integers(0, 2, 200)
    ours = timed(lambda: NQE(steps=1000, pairs=10, **PUBLISHED).fit(X, y).loss_curve_)
    start = peers.nqe_start(X, y, peer_steps, seed=0)
    theirs = timed(partial(peers.jax_nqe(n), *start), share=peer_steps / 1000)
    require_equal(ours.result[:_COMPARED_STEPS], theirs.result[1][:_COMPARED_STEPS])
    return Row(f"NQE, 1000 steps, {n} qubits", ours, {"PennyLane with JAX": theirs}, target)


def rows():
    yield row(4, 1000, 5)
    yield row(12, 30, 50)
