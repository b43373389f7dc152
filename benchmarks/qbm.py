"""A Boltzmann machine's fit beside scikit-learn's `BernoulliRBM` and beside bare neal calls."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from neal import Neal as NealSampler
from scipy.special import expit
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.neural_network import BernoulliRBM
from sklearn.preprocessing import minmax_scale

from benchmarks.harness import Row, require_equal, timed
from qbench import QBM
from qbench.arrays import Floats, Ints
from qbench.backends.annealers.neal import Neal, thermal_settings


def _reconstruction_error(visible: Floats, weights: Floats, down: Floats, up: Floats) -> float:
    return np.square(expit(expit(visible @ weights + up) @ weights.T + down) - visible).mean()


def _against_scikit_learn(work: str, X: Floats, y: Ints, note: str = "", **settings: Any) -> Row:
    """The same units, rate, updates, vectors in a batch, and samples for each update."""
    order = np.random.default_rng(0).permutation(len(y))
    X, y = minmax_scale(X[order]), y[order]
    vectors = settings["batch_size"] * settings.get("bits", 1)
    ours = QBM(reads=vectors, schedule="constant", class_weight=None, random_state=0, **settings)
    visible = np.column_stack([X, np.eye(y.max() + 1)[y]])
    if ours.bits:
        spread = np.random.default_rng(0).random((len(y), ours.bits, visible.shape[1]))
        visible = (spread < visible[:, None]).reshape(-1, visible.shape[1]).astype(float)
    theirs = BernoulliRBM(
        ours.hidden,
        learning_rate=ours.learning_rate,
        batch_size=vectors,
        n_iter=ours.epochs,
        random_state=0,
    )
    timings = timed(lambda: ours.fit(X, y)), timed(lambda: theirs.fit(visible))
    # Two random trainings cannot be equal, but they must learn equally well.
    machine = ours.machine_
    require_equal(
        _reconstruction_error(visible, machine[1:, 1:], machine[1:, 0], machine[0, 1:]),
        _reconstruction_error(
            visible, theirs.components_.T, theirs.intercept_visible_, theirs.intercept_hidden_
        ),
        tolerance=0.03,
    )
    return Row(work, timings[0], {"BernoulliRBM": timings[1]}, target=2, note=note)


class _Recorder(Neal):
    """Keeps each call, so that the sampler alone can be timed on the same problems."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: list[tuple[Any, int, int, Any]] = []

    def thermal(self, bqm: Any, reads: int, seed: int) -> Any:
        self.calls.append((bqm, reads, seed, super().thermal(bqm, reads, seed)))
        return self.calls[-1][-1]


def _against_bare_neal(X: Floats, y: Ints) -> Row:
    recorder, sampler = _Recorder(), NealSampler()
    QBM(backend=recorder, random_state=0).fit(X, y)
    settings = thermal_settings(recorder.sweeps)

    def bare() -> list[Any]:
        calls = recorder.calls
        return [sampler.sample(b, num_reads=n, seed=seed, **settings) for b, n, seed, _ in calls]

    ours = timed(lambda: QBM(backend="neal", random_state=0).fit(X, y), budget_seconds=3)
    theirs = timed(bare, budget_seconds=3)
    require_equal(theirs.result[-1].record.sample, recorder.calls[-1][-1].record.sample)
    work, note = "QBM fit on neal, 12 + 8 units, 300 updates", "the ratio is the sampler's share"
    return Row(work, ours, {"bare neal calls": theirs}, target=0.8, note=note)


def rows() -> Iterator[Row]:
    X, y = load_breast_cancer(return_X_y=True)
    X, y = X[:320, :10], y[:320]
    small = {"hidden": 8, "learning_rate": 0.25, "batch_size": 32, "epochs": 30}
    yield _against_scikit_learn("QBM fit, 12 + 8 units, 300 updates of 32 rows", X, y, **small)
    study = {"hidden": 3, "learning_rate": 0.25, "batch_size": 1, "bits": 1000, "epochs": 10}
    work = "QBM fit, 12 + 3 units, 800 updates of 1000 bit vectors"
    yield _against_scikit_learn(work, X[:80], y[:80], **study)
    large = {"hidden": 64, "learning_rate": 0.1, "batch_size": 32, "epochs": 10}
    yield _against_scikit_learn(
        "QBM fit, 74 + 64 units, 560 updates of 32 rows",
        *(part[:1792] for part in load_digits(return_X_y=True)),
        note="one Gibbs sweep an update, like the peer",
        backend={"name": "native", "sweeps": 1},
        **large,
    )
    yield _against_bare_neal(X, y)
