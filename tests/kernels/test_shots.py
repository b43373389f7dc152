import numpy as np
import pytest
from qiskit.circuit.library import zz_feature_map
from qiskit.primitives import StatevectorSampler
from qiskit_machine_learning.kernels import FidelityQuantumKernel
from qiskit_machine_learning.state_fidelities import ComputeUncompute
from sklearn.pipeline import make_pipeline

from qbench import QSVC, QuantumKernel
from qbench.backends.native.backend import Native
from qbench.errors import UserError
from qbench.forecast import Shape
from qbench.stages.reducers.pca import PCA

X = np.random.default_rng(0).uniform(0, 0.4, (200, 3))
y = X[:, 0] > 0.2


def test_noise_has_the_mean_and_variance_of_qiskits():
    shots, repeats, pair = 50, 300, (np.array([[0.1, 0.7]]), np.array([[0.3, 0.8]]))
    sampler = StatevectorSampler(default_shots=shots, seed=np.random.default_rng(0))
    kernel = FidelityQuantumKernel(
        feature_map=zz_feature_map(2), fidelity=ComputeUncompute(sampler)
    )
    theirs = kernel.evaluate(pair[0], pair[1].repeat(repeats, axis=0))[0]
    ours = QuantumKernel(shots=shots, random_state=0)(pair[0], pair[1].repeat(20_000, axis=0))[0]
    assert 0.1 < ours.mean() < 0.9
    # Three standard errors of Qiskit's smaller sample.
    assert ours.mean() == pytest.approx(theirs.mean(), abs=3 * theirs.std() / repeats**0.5)
    assert ours.var() == pytest.approx(theirs.var(), rel=3 * (2 / repeats) ** 0.5)


@pytest.mark.parametrize("right", [None, X[:150]], ids=["gram", "cross"])
def test_entries_are_independent_binomial_draws(right):
    encoding = QuantumKernel().encoding(3)
    work = encoding.circuit, encoding.angles(X), None if right is None else encoding.angles(right)
    exact, sampled = Native().fidelities(*work), Native().sampled_fidelities(*work, 100, 0)
    np.testing.assert_allclose(sampled * 100, (sampled * 100).round())
    z = (sampled - exact) / np.sqrt(np.clip(exact * (1 - exact), 1e-9, 1) / 100)
    middling = (exact > 0.05) & (exact < 0.95)
    assert z[middling].mean() == pytest.approx(0, abs=0.03)
    assert z[middling].var() == pytest.approx(1, abs=0.05)
    assert np.mean(z[1:] * z[:-1]) == pytest.approx(0, abs=0.03)


@pytest.mark.parametrize("kind", ["fidelity", "projected"])
def test_a_sampled_gram_matrix_is_symmetric_semi_definite_and_seeded(kind):
    first, again, other = (
        QuantumKernel(kernel=kind, shots=100, random_state=s)(X) for s in (1, 1, 2)
    )
    np.testing.assert_array_equal(first, first.T)
    np.testing.assert_array_equal(first, again)
    assert np.linalg.eigvalsh(first).min() > -1e-10
    assert 0.005 < np.abs(first - other).mean() < 0.1
    many = QuantumKernel(kernel=kind, shots=10**8, random_state=0)(X)
    np.testing.assert_allclose(many, QuantumKernel(kernel=kind)(X), atol=1e-3)


def test_the_repair_sets_negative_eigenvalues_to_zero():
    encoding = QuantumKernel().encoding(3)
    raw = Native().sampled_fidelities(encoding.circuit, encoding.angles(X), None, 100, 0)
    values, vectors = np.linalg.eigh(raw)
    assert values.min() < -0.1
    repaired = QuantumKernel(shots=100, random_state=0)(X)
    np.testing.assert_allclose(repaired, vectors * values.clip(0) @ vectors.T, atol=1e-10)


@pytest.mark.parametrize("kind", ["fidelity", "projected"])
@pytest.mark.parametrize("seed", [None, 3])
def test_a_rows_score_does_not_depend_on_its_companions(kind, seed):
    model = make_pipeline(PCA(3), QSVC(kernel=kind, shots=30, random_state=seed)).fit(
        X[:20], y[:20]
    )
    new = X[20:40]
    together = model.decision_function(new)
    np.testing.assert_allclose(model.decision_function(new[::-2]), together[::-2], atol=1e-12)
    alone = [model.decision_function([row])[0] for row in new]
    np.testing.assert_allclose(alone, together, atol=1e-12)


class Logging(Native):
    def __init__(self):
        super().__init__()
        self.calls = []

    def fidelities(self, circuit, left, right=None):
        self.calls.append((len(left), None if right is None else len(right)))
        return super().fidelities(circuit, left, right)


def test_training_and_new_rows_go_to_their_own_backends_once_each():
    training, scoring = Logging(), Logging()
    QSVC(shots=100, train_backend=training, backend=scoring).fit(X[:50], y[:50]).predict(X[:7])
    assert (training.calls, scoring.calls) == ([(50, None)], [(7, 50)])


def test_a_sampled_kernel_is_not_labelled_exact():
    backend = Native()
    assert (
        QSVC(shots=1024, backend=backend).devices()[0].label == "native (simulation, 1,024 shots)"
    )
    assert QSVC(backend=backend).devices()[0].label == "native (exact simulation)"


def test_a_noisy_backend_is_repaired_without_being_asked_for_shots():
    class Noisy(Native):
        exact = False

        def fidelities(self, circuit, left, right=None):
            return super().fidelities(circuit, left, right).round(1)

    assert np.linalg.eigvalsh(QuantumKernel(backend=Noisy())(X)).min() > -1e-10


def test_a_repair_that_cannot_fit_is_refused_beforehand():
    shape = Shape(class_counts=(10**6, 10**6), features=3, test_rows=10)
    with pytest.raises(UserError, match="fewer rows"):
        QSVC(shots=10).split()[0].forecast(shape)


@pytest.mark.parametrize("shots", [0, -5, 2.5, True, 10**30])
def test_bad_shots_are_refused(shots):
    with pytest.raises(UserError, match="shots should be"):
        QuantumKernel(shots=shots)


def test_shots_are_named_beside_any_noise():
    (device,) = QSVC(shots=10, backend={"name": "aer", "readout": 0.1}).devices()
    assert device.label == "aer (simulated noise, readout 0.1, 10 shots)"


def test_denoising_brings_both_matrices_nearer_to_the_exact_ones():
    def matrices(**options):
        stage = QSVC(random_state=0, **options).split()[0]
        return stage.fit_transform(X[:150]), stage.transform(X[150:])

    exact, clipped = matrices(), matrices(shots=100)
    denoised = matrices(shots=100, repair="denoise")
    for truth, plain, ours in zip(exact, clipped, denoised, strict=True):
        assert np.linalg.norm(ours - truth) < 0.8 * np.linalg.norm(plain - truth)
    assert np.linalg.eigvalsh(denoised[0]).min() > -1e-10
    np.testing.assert_array_equal(matrices(repair="denoise")[0], exact[0])
