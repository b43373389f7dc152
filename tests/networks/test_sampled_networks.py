from functools import partial

import numpy as np
import pytest

from qbench import NQE, QCNN, QNN
from qbench.backends.common.sampled_network import sampled_network
from qbench.errors import UserError

X = np.random.default_rng(0).uniform(0, 1, (60, 3))
y = X[:, 0] > 0.5


@pytest.mark.parametrize("kind", [QNN, QCNN])
def test_outputs_and_gradients_tend_to_the_exact_ones(kind):
    model = kind(steps=2, random_state=0).fit(X, y)
    exact = partial(model.network, model.inputs(X), "native")
    sampled = sampled_network(exact, model.ansatz_circuit(3), 10**12, np.random.default_rng(0))
    slopes = np.random.default_rng(1).normal(size=(60, 2))
    (ours, our_pullback), (truth, pullback) = (
        network.differentiate(model.weights_) for network in (sampled, exact())
    )
    np.testing.assert_allclose(ours, truth, atol=1e-5)
    np.testing.assert_allclose(our_pullback(slopes), pullback(slopes), atol=1e-4)


def test_scored_rows_have_binomial_noise():
    rows = np.random.default_rng(1).uniform(0, 1, (4000, 3))
    model = QNN(shots=50, steps=2, trained_readout=False, random_state=0).fit(X, y)
    sampled = model.predict_proba(rows)[:, 1]
    exact = model.set_params(shots=None).predict_proba(rows)[:, 1]
    np.testing.assert_allclose(sampled * 50, (sampled * 50).round(), atol=1e-8)
    z = (sampled - exact) / np.sqrt(exact * (1 - exact) / 50)
    assert (z.mean(), z.var()) == pytest.approx((0, 1), abs=0.08)


@pytest.mark.parametrize("seed", [None, 0])
def test_a_rows_score_does_not_depend_on_its_companions(seed):
    model = QNN(shots=20, steps=2, random_state=seed).fit(X, y)
    alone = [model.decision_function(X[[row]])[0] for row in range(8)]
    np.testing.assert_allclose(alone, model.decision_function(X)[:8])


def test_training_is_sampled_seeded_and_learns():
    first, again, exact = (
        QNN(shots=shots, optimizer="adam", steps=150, random_state=0).fit(X, y)
        for shots in (500, 500, None)
    )
    np.testing.assert_array_equal(first.weights_, again.weights_)
    assert not np.allclose(first.weights_, exact.weights_, atol=1e-3)
    assert first.score(X, y) > 0.8
    assert first.devices()[0].label == "native (simulation, 500 shots)"


def test_nqes_loss_and_gradient_tend_to_the_exact_ones():
    model, batch = NQE(steps=2, random_state=0).fit(X, y), (X[:10], np.array([1.0, 0, 0, 1, 0]))
    exact = np.append(*model.objective()(model.weights_, *batch))
    errors = []
    for shots in 10**4, 10**12:
        objective = model.set_params(shots=shots).objective(np.random.default_rng(0))
        errors.append(np.abs(np.append(*objective(model.weights_, *batch)) - exact).max())
    assert errors[1] < 1e-4 < errors[0]


def test_nqe_is_sampled_seeded_and_learns():
    first, again, exact = (
        NQE(shots=shots, reps=1, steps=100, random_state=0).fit(X, y) for shots in (500, 500, None)
    )
    np.testing.assert_array_equal(first.weights_, again.weights_)
    assert not np.allclose(first.weights_, exact.weights_, atol=1e-3)
    assert np.mean(first.loss_curve_[-20:]) < 0.7 * np.mean(first.loss_curve_[:20])
    assert first.devices()[0].label == "native (simulation, 500 shots)"


@pytest.mark.parametrize("kind", [QNN, NQE])
def test_a_remote_device_is_not_sampled_twice(kind):
    with pytest.raises(UserError, match="for simulators"):
        kind(shots=100, backend={"name": "ibm", "device": "fake_manila"}).fit(X, y)
