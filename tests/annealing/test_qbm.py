import subprocess
import sys
from itertools import product

import dimod
import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.datasets import load_wine
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split

from qbench import QBM, run
from qbench.backends.annealers.native import Native
from qbench.backends.annealers.neal import Neal
from qbench.errors import UserError
from qbench.stages.base import Rows
from qbench.stages.reducers.qubo import QUBO

MOCK = {"name": "dwave", "solver": "mock"}
Y = np.repeat([0, 1], [45, 15])
X = (np.random.default_rng(0).normal(0.3, 0.12, (60, 3)) + 0.4 * Y[:, None]).clip(0, 1)


def quick(**settings):
    return QBM(**{"hidden": 2, "epochs": 3, "scale": "none", "random_state": 0} | settings)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"hidden": 16},
        {"backend": "neal", "reads": 30},
        {"backend": "path_integral", "reads": 10},
        pytest.param({"backend": MOCK}, marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_learns_three_classes(settings):
    features, labels = load_wine(return_X_y=True)
    names = np.array(["barolo", "grignolino", "barbera"])[labels]
    train, test, known, truth = train_test_split(features, names, random_state=0)
    assert QBM(random_state=0, **settings).fit(train, known).score(test, truth) > 0.8


def test_the_free_energy_rule_is_the_exact_conditional():
    fitted = quick(hidden=3).fit(X, np.arange(60) % 3)
    bqm, rows = fitted.binary_quadratic_model(), list(product([0, 1], repeat=3))

    def weight(row, clamp):
        states = np.array([(*row, *clamp, *hidden) for hidden in product([0, 1], repeat=3)])
        return np.exp(-bqm.energies((states.astype(int), range(9)))).sum()

    joint = np.array([[weight(row, clamp) for clamp in np.eye(3)] for row in rows])
    np.testing.assert_allclose(fitted.predict_proba(rows), joint / joint.sum(1, keepdims=True))


def test_the_clamp_rule_passes_up_and_down_from_all_ones():
    fitted = quick(rule="clamp", normalise=False, epochs=30).fit(X, Y)
    W, a, b = fitted.machine_[1:, 1:], fitted.machine_[1:, 0], fitted.machine_[0, 1:]
    clamps = expit(expit(np.column_stack([X, np.ones((60, 2))]) @ W + b) @ W.T + a)[:, -2:]
    np.testing.assert_allclose(fitted.predict_proba(X), clamps)
    np.testing.assert_array_equal(fitted.predict(X), clamps.argmax(axis=1))
    assert fitted.score(X, Y) > 0.9
    normalised = fitted.set_params(normalise=True).predict_proba(X)
    np.testing.assert_allclose(normalised, softmax(np.log(clamps), axis=1))


@pytest.fixture
def batches(monkeypatch):
    """Every batch that a fit takes a gradient of."""
    seen = []

    def keep(machine, batch, samples, field, rate):
        seen.append(batch[:, 1:])
        machine += rate

    monkeypatch.setattr("qbench.stages.classifiers.qbm.ascend", keep)
    return seen


def test_a_patient_is_one_batch_of_shuffled_bits(batches):
    quick(bits=1000, batch_size=1, class_weight=None, epochs=1).fit(X, Y)
    assert all(batch.shape == (1000, 5) and set(batch.ravel()) == {0, 1} for batch in batches)
    expected = np.round(1000 * np.column_stack([X, np.eye(2)[Y]]))
    assert sorted(batch.sum(axis=0).tolist() for batch in batches) == sorted(expected.tolist())
    correlations = np.corrcoef(batches[0][:, :3].T)[np.triu_indices(3, 1)]
    assert np.abs(correlations).max() < 0.12


def test_batches_hold_the_classes_equally_and_reach_every_row(batches):
    quick(epochs=1).fit(X, Y)
    assert [batch[:, -2:].sum(axis=0).tolist() for batch in batches] == [[16, 16]] * 10
    assert len(np.unique(np.vstack(batches), axis=0)) == 60


@pytest.mark.parametrize(("schedule", "total"), [("constant", 5), ("linear", 2.75)])
def test_the_rate_follows_its_schedule(batches, schedule, total):
    fitted = quick(epochs=1, learning_rate=0.5, schedule=schedule).fit(X, Y)
    assert fitted.machine_[1, 0] == pytest.approx(total)


@pytest.mark.parametrize("rule", ["free_energy", "clamp"])
@pytest.mark.parametrize("bits", [None, 1000])
def test_a_score_does_not_depend_on_its_companions(rule, bits):
    fitted = quick(rule=rule, bits=bits, epochs=1).fit(X, Y)
    alone = [fitted.decision_function(row[None])[0] for row in X]
    np.testing.assert_allclose(fitted.decision_function(X), alone, atol=1e-12)


def test_the_units_of_the_features_do_not_matter():
    scores = [quick(scale="minmax").fit(k * X, Y).decision_function(k * X) for k in (1, 1000)]
    np.testing.assert_allclose(*scores, atol=1e-9)


def test_the_loss_curve_falls_to_the_training_log_loss():
    fitted = quick(epochs=20, class_weight=None).fit(X, Y)
    rows = Rows(X, Y, np.arange(60), np.arange(60))
    curve = fitted.record(rows, rows, detailed=True)["loss_curve"]
    assert len(curve) == 20
    assert curve[-1] == pytest.approx(log_loss(Y, fitted.predict_proba(X)))
    assert curve[-1] < curve[0]


def test_what_cannot_work_is_refused():
    with pytest.raises(UserError, match=r"needs values in \[0, 1\]"):
        quick().fit(X - 1, Y)
    for name in "hidden", "reads", "bits", "epochs":
        with pytest.raises(UserError, match="of memory"):
            quick(**{name: 10**12}).fit(X, Y)


class Minimising(Neal):
    def thermal(self, *job):
        return self.annealed(*job)


@pytest.mark.parametrize(
    ("backend", "strays"),
    [
        ("neal", False),
        (Minimising(minimising_sweeps=20), True),
        ({"name": "neal", "sweeps": 1}, True),
        pytest.param(MOCK | {"chain_strength": 2}, True, marks=pytest.mark.slow),
    ],
    ids=["thermal", "minimising", "unmixed", "frozen chains"],
)
def test_samples_that_are_not_thermal_are_noted(backend, strays):
    fitted = QBM(backend=backend, epochs=15, random_state=0).fit(*load_wine(return_X_y=True))
    assert any("strayed" in note for note in fitted.notes_) == strays


class Scrambled(Neal):
    """Returns the same reads, merged, with rows and columns in another order."""

    def thermal(self, *job):
        return self._scrambled(super().thermal(*job))

    def annealed(self, *job):
        return self._scrambled(super().annealed(*job))

    def _scrambled(self, samples):
        merged = samples.aggregate()
        record, order = merged.record[::-1], np.random.default_rng(0).permutation(merged.variables)
        return dimod.SampleSet.from_samples(
            (record.sample[:, [merged.variables.index(v) for v in order]], order.tolist()),
            "BINARY",
            record.energy,
            num_occurrences=record.num_occurrences,
            sort_labels=False,
        )


def test_a_sampler_that_shuffles_columns_and_merges_reads_changes_nothing():
    wide = np.random.default_rng(0).random((60, 12))
    for features in X, wide:
        plain, scrambled = (quick(backend=b).fit(features, Y) for b in ("neal", Scrambled()))
        np.testing.assert_array_equal(plain.machine_, scrambled.machine_)
    kept = [QUBO(4, backend=b, random_state=0).fit(wide, Y) for b in ("neal", Scrambled())]
    np.testing.assert_array_equal(kept[0].support_, kept[1].support_)


def test_a_ready_annealer_carries_nothing_from_one_fit_to_the_next():
    wide, annealer = np.random.default_rng(0).random((60, 12)), Native()
    first, second = (quick(hidden=12, backend=annealer).fit(wide, Y).machine_ for _ in range(2))
    np.testing.assert_array_equal(first, second)


REPEATED = """
import numpy as np
from qbench import QBM
from qbench.stages.reducers.qubo import QUBO
X, y = np.random.default_rng(0).random((40, 14)), np.arange(40) % 2
for backend in "native", "neal", "path_integral", {"name": "dwave", "solver": "mock"}:
    kept = QUBO(3, reads=2, backend=backend, random_state=1).fit_transform(X, y)
    machine = QBM(hidden=2, epochs=1, reads=10, backend=backend, random_state=1).fit(kept, y)
    print(machine.decision_function(kept).tolist())
"""


def test_a_seed_gives_the_same_predictions_in_another_process(capsys, monkeypatch):
    exec(REPEATED)
    monkeypatch.setenv("PYTHONHASHSEED", "123")
    other = subprocess.run([sys.executable, "-c", REPEATED], capture_output=True, check=True)
    assert other.stdout.decode().split() == capsys.readouterr().out.split()


@pytest.mark.slow
def test_the_annealed_machine_tells_the_lung_subtypes_apart(real_data, workdir):
    path = workdir / "lung.yaml"
    path.write_text("""
        dataset: lung
        preprocess: [log, standard]
        reducer: fisher
        classifier: {name: qbm, grid: {}}
        backend: neal
    """)
    [row] = run(path).metrics.to_dict("records")
    assert row["mcc"] > 0.6
    assert row["backend"] == "neal (simulated annealing)"
