"""Remote backends, on local fake devices behind a mock of the service. Nothing is contacted."""

from types import SimpleNamespace

import numpy as np
import pennylane as qml
import pytest
from qiskit.primitives import BackendSamplerV2
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit_ibm_runtime import SamplerV2
from qiskit_ibm_runtime.accounts import AccountNotFoundError
from qiskit_ibm_runtime.exceptions import RuntimeJobFailureError, RuntimeJobNotFound

from qbench.backends.aer.backend import Aer
from qbench.backends.common.circuits import backwards
from qbench.backends.ibm import session
from qbench.backends.ibm.backend import IBM, MOST_EXECUTIONS
from qbench.backends.native.backend import Native
from qbench.backends.pennylane import backend as pennylane
from qbench.circuits.ansatz import layered
from qbench.circuits.pauli import zz
from qbench.errors import UserError
from qbench.resources import approve_remote

ENCODING = zz(3, reps=1)
CIRCUIT, ANGLES = (
    ENCODING.circuit,
    ENCODING.angles(np.random.default_rng(0).uniform(0, 0.6, (5, 3))),
)
pytestmark = pytest.mark.filterwarnings("ignore:.*has no QubitProperties")
SHOTS = 1000
SHOT_NOISE = 4 * 0.5 / np.sqrt(SHOTS)


class MockService:
    """Stands for the service and its sampler. `mishaps[k]` befalls the kth wait for a result."""

    def __init__(self):
        line = [[4, 2], [2, 0], [0, 3], [3, 1]]
        self.device = GenericBackendV2(5, coupling_map=line, noise_info=False, seed=0)
        self.sent, self.sizes, self.mishaps, self.waits = [], [], {}, 0

    def backend(self, name):
        return self.device

    def job(self, job_id):
        if int(job_id) >= len(self.sent):
            raise RuntimeJobNotFound(job_id)
        return self.sent[int(job_id)]

    def jobs(self, job_tags, limit):
        return [job for job in self.sent if set(job_tags) <= set(job.tags)][:limit]

    def sampler(self, mode, options):
        # IBM's own sampler checks the options, on the local device.
        self.tags = SamplerV2(mode=mode, options=options).options.environment.job_tags
        return self

    def run(self, pubs, shots):
        number, state = len(self.sent), SimpleNamespace(status="DONE")
        sampler = BackendSamplerV2(backend=self.device, options={"seed_simulator": number})

        def result():
            self.waits += 1
            if mishap := self.mishaps.get(self.waits):
                state.status, error = mishap
                raise error
            return sampler.run(pubs, shots=shots).result()

        self.sizes.append(len(pubs[0][1]))
        self.sent.append(
            SimpleNamespace(
                job_id=lambda: str(number),
                status=lambda: state.status,
                result=result,
                tags=self.tags,
            )
        )
        return self.sent[-1]


FAILS = "ERROR", RuntimeJobFailureError("the fridge warmed up")
INTERRUPTED = "RUNNING", KeyboardInterrupt()
DISCONNECTED = "RUNNING", ConnectionError()


@pytest.fixture(autouse=True)
def no_real_service(monkeypatch):
    def refuse(name):
        raise AccountNotFoundError("token=hunter2")

    monkeypatch.setattr(session, "QiskitRuntimeService", refuse)
    monkeypatch.setattr(session, "_FIRST_PAUSE_SECONDS", 0)
    session.session.cache_clear()


@pytest.fixture
def service(monkeypatch):
    mock = MockService()
    monkeypatch.setattr(session, "QiskitRuntimeService", lambda name: mock)
    monkeypatch.setattr(session, "SamplerV2", mock.sampler)
    return mock


@pytest.fixture
def plugin(monkeypatch):
    """A PennyLane device with a remote name, which counts the circuits that it is given."""
    device = qml.device("default.qubit", wires=3, seed=0)
    monkeypatch.setattr(pennylane, "_installed", lambda: {"mock.cloud"})
    monkeypatch.setattr(pennylane, "_device", lambda *_: device)
    with qml.Tracker(device) as tracker:
        yield tracker


def kernel(folder=None, **keys):
    with approve_remote(folder):
        backend = IBM(device="ibm_mock", circuits_per_job=6, **keys)
        return backend.sampled_fidelities(CIRCUIT, ANGLES, None, SHOTS, 0)


def assert_within_shot_noise(sampled, exact, factor=1):
    np.testing.assert_allclose(sampled, exact, rtol=0, atol=factor * SHOT_NOISE)


@pytest.mark.parametrize("name", ["ibm", "pennylane"])
def test_samples_agree_with_native_wherever_the_qubits_moved(name, service, plugin):
    backend = (
        IBM(device="ibm_mock", shots=SHOTS)
        if name == "ibm"
        else pennylane.PennyLane(device="mock.cloud", shots=SHOTS)
    )
    ansatz, weights = layered("real_amplitudes", 3, 1, "full"), np.linspace(0.2, 2, 6)
    with approve_remote():
        assert_within_shot_noise(*(b.fidelities(CIRCUIT, ANGLES) for b in (backend, Native())))
        vectors = (b.bloch_vectors(CIRCUIT, ANGLES[:2]) for b in (backend, Aer()))
        assert_within_shot_noise(*vectors, factor=2)
        networks = [b.network(CIRCUIT, ANGLES, ansatz, np.arange(8)) for b in (backend, Native())]
        assert_within_shot_noise(*(network.probabilities(weights) for network in networks))
    routed = session.session("ibm_mock", None).transpiled(CIRCUIT, ansatz)
    assert routed.layout.final_index_layout() != routed.layout.initial_index_layout(True)


def test_the_stated_cost_is_what_is_sent(service):
    backend, ansatz = IBM(device="ibm_mock", shots=5), layered("real_amplitudes", 3, 0, "full")
    network = backend.network(CIRCUIT, ANGLES, ansatz, np.arange(8) % 2)
    for cost, call in [
        (backend.fidelities_cost(CIRCUIT, 5), lambda: backend.fidelities(CIRCUIT, ANGLES)),
        (backend.bloch_vectors_cost(CIRCUIT, 5), lambda: backend.bloch_vectors(CIRCUIT, ANGLES)),
        (
            backend.pair_fidelities_cost(CIRCUIT, 1),
            lambda: backend.pair_fidelities(CIRCUIT)(ANGLES[:2]),
        ),
        (
            backend.network_cost(CIRCUIT, ansatz, 5, gradient=True),
            lambda: network.differentiate(np.ones(3)),
        ),
    ]:
        with approve_remote():
            call()
        assert (cost.jobs, cost.shots) == (service.sizes[-1], 5 * service.sizes[-1])


def test_nothing_connects_without_approval(plugin):
    for backend in (IBM(device="ibm_mock"), pennylane.PennyLane(device="mock.cloud", shots=10)):
        with pytest.raises(UserError, match="nothing was sent"):
            backend.fidelities(CIRCUIT, ANGLES)
    assert not plugin.totals


def test_a_missing_account_is_explained_without_quoting_the_store():
    with pytest.raises(UserError, match="save_account") as caught:
        kernel()
    assert "hunter2" not in str(caught.value)


def test_a_job_that_fails_once_is_the_only_one_sent_again(service, tmp_path):
    service.mishaps = {2: FAILS}
    assert_within_shot_noise(kernel(tmp_path), Native().fidelities(CIRCUIT, ANGLES))
    assert service.sizes == [6, 6, 6, 3]


def test_a_lost_connection_sends_nothing_again(service):
    service.mishaps = {2: DISCONNECTED, 3: DISCONNECTED}
    kernel()
    assert service.sizes == [6, 6, 3]


def test_an_interrupted_run_picks_up_the_job_that_it_was_waiting_for(service, tmp_path):
    service.mishaps = {2: INTERRUPTED}
    with pytest.raises(KeyboardInterrupt):
        kernel(tmp_path)
    session.session.cache_clear()
    resumed = kernel(tmp_path)
    assert (service.sizes, service.waits) == ([6, 6, 3], 4)
    np.testing.assert_array_equal(kernel(tmp_path), resumed)
    assert (service.sizes, service.waits) == ([6, 6, 3], 4)


@pytest.mark.parametrize("arrived", [True, False])
def test_a_run_killed_while_sending_pays_for_that_job_once(arrived, service, tmp_path):
    def killed(pubs, shots):
        if arrived:
            MockService.run(service, pubs, shots)
        raise KeyboardInterrupt

    service.run = killed
    with pytest.raises(KeyboardInterrupt):
        kernel(tmp_path)
    del service.run
    assert_within_shot_noise(kernel(tmp_path), Native().fidelities(CIRCUIT, ANGLES))
    assert service.sizes == [6, 6, 3]


def test_a_job_that_has_gone_is_sent_again_only_when_asked(service, tmp_path):
    service.mishaps = {1: INTERRUPTED}
    with pytest.raises(KeyboardInterrupt):
        kernel(tmp_path)
    service.sent.clear()
    with pytest.raises(RuntimeError, match=r"not in this account.*delete .*\.id"):
        kernel(tmp_path)
    next(tmp_path.glob("*.id")).unlink()
    kernel(tmp_path)
    assert service.sizes == [6, 6, 6, 3]


def test_when_retries_run_out_finished_jobs_are_kept(service, tmp_path):
    service.mishaps = {2: FAILS, 3: FAILS}
    with pytest.raises(RuntimeError, match=r"fridge warmed up.*finished jobs are kept"):
        kernel(tmp_path, retries=1)
    kernel(tmp_path)
    assert service.sizes == [6, 6, 6, 6, 3]


def test_a_job_that_its_owner_cancels_is_not_sent_again(service):
    service.mishaps = {1: ("CANCELLED", FAILS[1])}
    with pytest.raises(RuntimeError):
        kernel()
    assert service.sizes == [6]


def test_pennylane_keeps_finished_chunks(plugin, tmp_path):
    backend = pennylane.PennyLane(device="mock.cloud", circuits_per_job=6)
    with approve_remote(tmp_path):
        first, again = (backend.sampled_fidelities(CIRCUIT, ANGLES, None, 50, 0) for _ in range(2))
    np.testing.assert_array_equal(first, again)
    assert (plugin.totals["executions"], plugin.totals["batches"]) == (15, 3)


def test_jobs_stay_within_the_services_limits():
    for shots in (1, 1024, 100_000):
        runs = IBM().runs_per_job(CIRCUIT, backwards(CIRCUIT), shots)
        assert 1 <= runs * shots <= MOST_EXECUTIONS
        assert runs * 2 * CIRCUIT.n_angles * 8 < 50e6
    with pytest.raises(UserError, match="not 20,000,000"):
        IBM().fidelities_cost(CIRCUIT, 5, shots=20_000_000)


def test_a_fake_device_is_repeatable_and_as_noisy_as_its_calibration():
    with approve_remote():
        first, again = (IBM(shots=SHOTS).fidelities(CIRCUIT, ANGLES[:3]) for _ in range(2))
    np.testing.assert_array_equal(first, again)
    assert_within_shot_noise(first, Aer(device="manila").fidelities(CIRCUIT, ANGLES[:3]))


def test_a_run_on_a_fake_device_asks_and_resumes(cli, config, cohort, workdir, monkeypatch):
    cohort(counts=(4, 4), features=2)
    path = config("""
        dataset: {path: cohort.csv, label: y}
        evaluation: {holdout: 0.25}
        backend: {name: ibm, device: fake_manila, circuits_per_job: 8}
        classifier: {name: qsvc, reps: 1, shots: 50, grid: {}}
    """)
    send, sizes, interrupt_after = session.Session._send, [], [2]

    def counting(self, circuit, job):
        if len(sizes) in interrupt_after:
            raise KeyboardInterrupt
        sizes.append(len(job.angles))
        return send(self, circuit, job)

    monkeypatch.setattr(session.Session, "_send", counting)
    refused = cli("run", path, "--out", "out")
    assert (refused.exit_code, sizes) == (2, [])
    assert "33" in refused.stderr and "1,650" in refused.stderr
    assert cli("run", path, "--out", "out", "--yes").exit_code != 0
    interrupt_after.clear()
    finished = cli("run", path, "--out", "out", "--yes")
    assert (finished.exit_code, sizes) == (0, [8, 8, 5, 8, 4])
    assert "simulated device" in (workdir / "out" / "metrics.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"device": "null.qubit"}, "cannot give the results"),
        ({"device": "default.qbit"}, "Did you mean 'default.qubit'"),
        ({"device": "ionq.qpu", "options": {"api_key": "x"}}, "copied into the results"),
        ({"options": {"account": {"token": "x"}}}, "copied into the results"),
        ({"options": {"sed": 1}}, "default.qubit cannot start.*sed"),
        ({"shots": 100}, "set the classifier's `shots`"),
    ],
)
def test_pennylane_refuses(keys, complaint):
    with pytest.raises(UserError, match=complaint):
        pennylane.PennyLane(**keys).fidelities_cost(CIRCUIT, 5)


def test_a_remote_pennylane_device_needs_shots(plugin):
    with pytest.raises(UserError, match="needs `shots`"):
        pennylane.PennyLane(device="mock.cloud").fidelities_cost(CIRCUIT, 5)
