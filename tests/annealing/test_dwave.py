"""The D-Wave backend, with a mock in place of the class that connects."""

from types import SimpleNamespace

import minorminer
import numpy as np
import pytest
from dwave.samplers import SimulatedAnnealingSampler
from dwave.system.testing import MockDWaveSampler

from qbench import QBM
from qbench.backends.annealers import dwave
from qbench.backends.annealers.dwave import DWave
from qbench.backends.annealers.neal import thermal_settings
from qbench.errors import UserError
from qbench.forecast import Shape
from qbench.resources import approve_remote
from qbench.stages.reducers.qubo import QUBO

RNG = np.random.default_rng(0)
Y = np.arange(40) % 2
X = RNG.normal(size=(40, 3)) + 2 * Y[:, None]


@pytest.fixture(autouse=True)
def service(monkeypatch):
    """Counts connections and keeps every job, in this process."""
    state = SimpleNamespace(connections=0, jobs=[], beta=2.0, properties={}, fail_at=None)

    class Device(MockDWaveSampler):
        def __init__(self, **config):
            state.connections += 1
            thermal = {
                "substitute_sampler": SimulatedAnnealingSampler(),
                "substitute_kwargs": thermal_settings(30, state.beta or 1),
            }
            options = thermal if state.beta else {}
            super().__init__(parameter_warnings=False, properties=state.properties, **options)

        def sample(self, bqm, **settings):
            if len(state.jobs) == state.fail_at:
                raise ConnectionError("the line dropped")
            state.jobs.append((bqm, settings))
            self.substitute_kwargs["seed"] = len(state.jobs)
            return super().sample(bqm, **settings)

    monkeypatch.setattr(dwave, "DWaveSampler", Device)
    # A worker process would import the real class.
    monkeypatch.setattr("qbench.runner.execute.in_workers", None)
    return state


def machine(**settings):
    return QBM(**{"hidden": 2, "epochs": 1, "backend": "dwave", "random_state": 0} | settings)


def test_nothing_connects_without_approval(service):
    for stage in machine(), QUBO(1, backend="dwave"):
        with pytest.raises(UserError, match="nothing was sent"):
            stage.fit(X, Y)
    assert service.connections == 0


def test_approval_ends_with_its_block(service):
    annealer = DWave(beta=2)
    with approve_remote():
        annealer.sample(np.zeros((3, 3)), 5, RNG)
    with pytest.raises(UserError, match="nothing was sent"):
        annealer.sample(np.zeros((3, 3)), 5, RNG)
    assert len(service.jobs) == 1


def test_a_fit_embeds_once_and_sends_what_was_forecast(service, monkeypatch):
    searches, search = [], minorminer.find_embedding
    monkeypatch.setattr(
        minorminer, "find_embedding", lambda *a, **k: searches.append(a) or search(*a, **k)
    )
    _, cost = machine().forecast(Shape(class_counts=(20, 20), features=3, test_rows=0))
    assert service.connections == 0
    with approve_remote():
        fitted = machine().fit(X, Y)
    fitted.predict(X)
    assert (len(searches), service.connections) == (1, 1)
    assert len(service.jobs) == cost.jobs == 12
    assert sum(settings["num_reads"] for _, settings in service.jobs) == cost.shots
    assert not any(settings["auto_scale"] for _, settings in service.jobs)


@pytest.mark.parametrize("beta", [1.5, 4])
def test_the_effective_temperature_is_measured(service, beta):
    service.beta, annealer = beta, DWave()
    with approve_remote():
        annealer.sample(np.zeros((4, 3)), 1, np.random.default_rng(0))
    assert annealer.effective_beta == pytest.approx(beta, rel=0.1)


def test_a_device_that_only_descends_is_refused(service):
    service.beta = None
    with approve_remote(), pytest.raises(UserError, match="no steady temperature"):
        machine().fit(X, Y)


def test_weights_are_kept_within_the_devices_range(service):
    service.properties = {"j_range": [-0.01, 0.01]}
    with approve_remote():
        fitted = machine(backend={"name": "dwave", "beta": 2}, epochs=3).fit(X, Y)
    assert np.abs(fitted.history_[:, 1:, 1:]).max() == pytest.approx(4 * 0.01 * 2)
    assert "weights were clipped to the range of the device" in fitted.notes_


@pytest.mark.parametrize(
    ("name", "limits"),
    [
        ("h_range", [-0.01, 0.01]),
        ("extended_j_range", [-0.01, 0.01]),
        ("per_qubit_coupling_range", [-0.01, 0.01]),
        ("num_reads_range", [1, 4]),
        ("annealing_time_range", [1, 10]),
    ],
)
def test_a_job_out_of_range_is_not_sent(service, name, limits):
    service.properties = {name: limits}
    with approve_remote(), pytest.raises(UserError, match=f"device's {name}"):
        DWave(beta=2, annealing_time=20).sample(np.ones((3, 3)), 5, RNG)
    assert service.jobs == []


def test_what_no_device_takes_is_refused_before_connecting(service):
    with pytest.raises(UserError, match="at most 10,000"):
        machine(reads=20_000).fit(X, Y)
    with pytest.raises(UserError, match="couplings"):
        machine(hidden=10_000).fit(X, Y)
    assert service.connections == 0


def test_a_problem_that_does_not_embed_is_named(service):
    service.properties = {"topology": {"type": "chimera", "shape": [1, 1, 4]}}
    with approve_remote(), pytest.raises(UserError, match="do not fit the processor"):
        machine(hidden=6).fit(X, Y)


def test_broken_chains_are_noted_and_favour_neither_value():
    annealer = DWave(solver="mock", beta=3, chain_strength=0.01)
    visible, hidden = annealer.sample(np.zeros((13, 9)), 2000, np.random.default_rng(0))
    assert annealer.notes == ["over 5% of the chains broke in a job"]
    np.testing.assert_allclose(np.hstack([visible[:, 1:], hidden[:, 1:]]).mean(0), 0.5, atol=0.05)


def test_jobs_that_were_paid_for_are_not_sent_again(service, tmp_path):
    service.fail_at = 7
    with approve_remote(tmp_path):
        with pytest.raises(ConnectionError):
            machine().fit(X, Y)
        service.fail_at = None
        resumed = machine().fit(X, Y)
        np.testing.assert_array_equal(machine().fit(X, Y).machine_, resumed.machine_)
    assert len(service.jobs) == 12


def test_a_run_states_its_cost_and_waits_for_approval(service, cli, config, cohort):
    cohort()
    path = config("""
        dataset: {path: cohort.csv, label: y}
        classifier: {name: qbm, hidden: 2, epochs: 1, grid: {}}
        backend: dwave
        evaluation: {folds: 2}
    """)
    refused = cli("run", path)
    assert refused.exit_code == 2
    assert "24" in refused.stderr and "6,000" in refused.stderr
    assert service.connections == 0
    assert cli("run", path, "--yes").exit_code == 0
    assert len(service.jobs) == 24
