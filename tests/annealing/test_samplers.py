"""Every sampler against enumeration, or against exact diagonalisation."""

from functools import reduce
from itertools import product

import dimod
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from neal import Neal as NealSampler
from scipy.linalg import expm
from scipy.special import expit, logsumexp, softmax

from qbench import registry
from qbench.backends.annealers.base import states_of
from qbench.backends.annealers.machine import as_bqm, ascend, free_energy, hidden_means

MOCK = {"name": "dwave", "solver": "mock"}
CLASSICAL_PATHS = {"name": "path_integral", "transverse_field": 0}
THERMAL = pytest.mark.parametrize("backend", ["native", "neal", CLASSICAL_PATHS, MOCK], ids=str)


def random_machine(visible, hidden, seed=0, spread=1.5):
    machine = np.random.default_rng(seed).normal(0, spread, (visible + 1, hidden + 1))
    machine[0, 0] = 0
    return machine


def layer_states(units):
    return np.array([(1, *bits) for bits in product([0, 1], repeat=units)], float)


def energies(machine):
    """Of every state: a row for each visible one."""
    return -layer_states(len(machine) - 1) @ machine @ layer_states(machine.shape[1] - 1).T


def hamiltonian(machine, field, fixed=0):
    """E − Γ Σ σˣ, with no field on the first `fixed` units."""
    units = sum(machine.shape) - 2
    flips = (
        reduce(np.kron, [1 - np.eye(2) if k == unit else np.eye(2) for k in range(units)])
        for unit in range(fixed, units)
    )
    return np.diag(energies(machine).ravel()) - field * sum(flips)


def frequencies(bits):
    codes = bits.astype(int) @ (1 << np.arange(bits.shape[1]))[::-1]
    return np.bincount(codes, minlength=1 << bits.shape[1]) / len(bits)


def draw(backend, machine, reads=10_000, seed=0):
    return registry.create("annealer", backend).sample(machine, reads, np.random.default_rng(seed))


def distance(samples, chances):
    bits = np.hstack([layer[:, 1:] for layer in samples])
    return np.abs(frequencies(bits) - chances).sum() / 2


@THERMAL
@pytest.mark.parametrize(("visible", "hidden", "seed"), [(3, 2, 0), (2, 3, 1), (4, 2, 2)])
def test_samples_follow_the_boltzmann_distribution(backend, visible, hidden, seed):
    machine = random_machine(visible, hidden, seed)
    assert distance(draw(backend, machine), softmax(-energies(machine).ravel())) < 0.05


def test_neals_own_defaults_do_not():
    machine = random_machine(3, 2)
    bits = states_of(NealSampler().sample(as_bqm(machine), num_reads=300, seed=0))
    assert np.abs(frequencies(bits) - softmax(-energies(machine).ravel())).sum() / 2 > 0.5


@given(st.integers(1, 4), st.integers(1, 4), st.floats(0, 40), st.integers(0, 1000))
def test_native_is_exact_for_any_small_machine(visible, hidden, spread, seed):
    machine = random_machine(visible, hidden, seed, spread)
    samples = draw("native", machine, 50_000, seed)
    assert distance(samples, softmax(-energies(machine).ravel())) < 0.04


@pytest.mark.parametrize(
    ("visible", "hidden", "spread"), [(3000, 3, 0.02), (400, 2, 3), (11, 11, 0.7), (30, 12, 0.5)]
)
def test_native_has_the_right_moments_on_wide_and_on_large_machines(visible, hidden, spread):
    machine, states = random_machine(visible, hidden, spread=spread), layer_states(hidden)
    fields = states @ machine.T
    chances = softmax(fields[:, 0] + np.logaddexp(0, fields[:, 1:]).sum(axis=1))
    expected = (1 / (1 + np.exp(-fields[:, 1:]))).T @ (chances[:, None] * states)
    found_visible, found_hidden = draw("native", machine, 3000)
    np.testing.assert_allclose(found_visible[:, 1:].T @ found_hidden / 3000, expected, atol=0.045)


@pytest.mark.parametrize("field", [0.5, 1.5])
def test_path_integral_agrees_with_exact_diagonalisation(field):
    machine = random_machine(2, 2, spread=2.5)
    thermal = expm(-hamiltonian(machine, field)).diagonal()
    samples = draw({"name": "path_integral", "transverse_field": field}, machine)
    assert distance(samples, thermal / thermal.sum()) < 0.025
    if field > 1:
        assert distance(samples, softmax(-energies(machine).ravel())) > 0.1


@pytest.mark.parametrize("field", [0, 0.8])
def test_free_energy_is_the_trace_over_the_hidden_units(field):
    machine = random_machine(2, 3)
    traces = expm(-hamiltonian(machine, field, fixed=2)).diagonal().reshape(4, 8).sum(axis=1)
    np.testing.assert_allclose(free_energy(machine, layer_states(2), field), -np.log(traces))


def test_extreme_fields_stay_finite():
    machine, visible = random_machine(2, 3, spread=1e4), layer_states(2)
    np.testing.assert_allclose(free_energy(machine, visible), -logsumexp(-energies(machine), 1))


def test_hidden_means_are_sigmoids():
    fields = np.append(np.linspace(-60, 60, 10_001), [-1e300, 1e300])
    means = hidden_means(np.append(0, fields)[None], np.ones((1, 1)), 0.0)
    np.testing.assert_allclose(means[0, 1:], expit(fields), rtol=1e-13, atol=1e-17)


@pytest.mark.parametrize(
    ("backend", "field"),
    [("native", 0), ("neal", 0), (MOCK, 0), ({"name": "path_integral", "transverse_field": 1}, 1)],
    ids=str,
)
def test_the_estimated_gradient_is_that_of_the_likelihood(backend, field):
    machine, rows = random_machine(3, 2), [0, 3, 3, 5, 6]

    def likelihood(matrix):  # with a field, its lower bound
        clamped = expm(-hamiltonian(matrix, field, fixed=3)).diagonal().reshape(8, 4).sum(axis=1)
        return np.log(clamped[rows] / expm(-hamiltonian(matrix, field)).trace()).mean()

    nudges = 1e-5 * np.eye(machine.size).reshape(-1, *machine.shape)
    exact = [(likelihood(machine + nudge) - likelihood(machine - nudge)) / 2e-5 for nudge in nudges]
    moved = machine.copy()
    ascend(moved, layer_states(3)[rows], draw(backend, machine), float(field), 1.0)
    np.testing.assert_allclose((moved - machine).ravel(), exact, atol=0.025)


def test_the_binary_quadratic_model_has_the_machines_energies():
    machine = random_machine(3, 2)
    states = np.array(list(product([0, 1], repeat=5)))
    bqm = as_bqm(machine)
    assert bqm.vartype is dimod.BINARY
    np.testing.assert_allclose(bqm.energies((states, range(5))), energies(machine).ravel())


@pytest.mark.parametrize("backend", ["native", "neal", "path_integral"])
@pytest.mark.parametrize("variables", [1, 16])
def test_minimising_finds_the_enumerated_optimum(backend, variables):
    rng = np.random.default_rng(0)
    qubo = rng.normal(size=(variables, variables))
    states = layer_states(variables)[:, 1:]
    found = registry.create("annealer", backend).minimise(qubo, 20, rng)
    assert found.tolist() == states[((states @ qubo) * states).sum(axis=1).argmin()].tolist()


@pytest.mark.parametrize("backend", ["neal", "path_integral", MOCK], ids=str)
def test_a_simulation_says_that_it_is_one(backend):
    annealer = registry.create("annealer", backend)
    assert "simulated" in annealer.label
    assert annealer.quantum
    assert not annealer.remote


def test_native_is_on_the_classical_side():
    assert not registry.create("annealer", "native").quantum
