import numpy as np
import pandas as pd
import pytest
from qiskit import qasm3

from qbench.stages.base import Stage
from qbench.stages.reducers.pca import PCA

DATA = "dataset: {path: cohort.csv, label: y}\n"


def test_every_models_circuits_are_written_and_counted(cli, config, cohort, workdir):
    cohort(features=6)
    models = """
reducer: {name: pca, n_components: 4}
sweep: {seed: [0, 1]}
models:
  SVC: {classifier: svc}
  ../[red]Q: {embedding: nqe, classifier: {name: qsvc, grid: {reps: [1, 2], C: [1, 10]}}}
  QCNN: {classifier: {name: qcnn, grid: {}}}
"""
    result = cli("circuits", config(DATA + models))
    files = {path.name: path for path in (workdir / "results/experiment/circuits").iterdir()}
    assert sorted(files) == [
        "QCNN.qcnn.ansatz.qasm",
        "QCNN.qcnn.feature_map.qasm",
        "_red_Q.nqe.feature_map.qasm",
        "_red_Q.qsvc.feature_map.2.qasm",
        "_red_Q.qsvc.feature_map.qasm",
    ]
    printed = {words[0]: words[2:] for words in map(str.split, result.stdout.splitlines())}
    for name, path in files.items():
        circuit = qasm3.load(path)
        counts = circuit.num_qubits, circuit.depth(), circuit.size(), circuit.count_ops()["cx"]
        assert printed[name] == [str(count) for count in counts]
    assert "classifier.reps = 2" in result.stdout and "classifier.C" not in result.stdout


def test_an_exported_file_serves_as_a_feature_map(cli, config, cohort, workdir):
    cohort()
    built_in = "{name: qsvc, data_map: gaussian, gamma: 2, grid: {}}"
    cli("circuits", config(f"{DATA}classifier: {built_in}"), "--out", "maps")
    both = f"""
evaluation: {{holdout: 0.3}}
models:
  built_in: {{classifier: {built_in}}}
  own: {{classifier: {{name: qsvc, feature_map: maps/QSVC.qsvc.feature_map.qasm, grid: {{}}}}}}
"""
    assert cli("run", config(DATA + both), "--jobs", 1, "--out", "out").exit_code == 0
    scores = pd.read_csv(workdir / "out/predictions.csv").groupby("model").score
    np.testing.assert_allclose(scores.get_group("own"), scores.get_group("built_in"), atol=1e-6)


@pytest.mark.parametrize("keys", ["data_map: gaussian", "feature_map: amplitude"])
def test_angles_that_are_no_known_formula_become_the_inputs(keys, cli, config, cohort):
    cohort(features=4)
    result = cli("circuits", config(f"{DATA}classifier: {{name: qsvc, {keys}}}"))
    assert result.exit_code == 0 and "angles" in result.stdout


def test_a_width_that_only_a_fit_tells_must_be_given(cli, config, cohort, monkeypatch):
    cohort(features=6)
    monkeypatch.setattr(PCA, "forecast", Stage.forecast)  # as a plugin that has none
    path = config(f"{DATA}reducer: {{name: pca, n_components: 2}}\nclassifier: qsvc")
    refused = cli("circuits", path)
    assert refused.exit_code == 2 and "--features" in refused.stderr
    assert cli("circuits", path, "--features", 5).stdout.splitlines()[-1].split()[2] == "5"


def test_a_bad_file_is_refused_before_the_run(cli, config, cohort, workdir):
    cohort()
    (workdir / "mine.qasm").write_text("input float a;\nqubit q;\nrq(a) q;")
    result = cli("run", config(f"{DATA}classifier: {{name: qsvc, feature_map: mine.qasm}}"))
    assert result.exit_code == 2 and "line 3: unknown gate 'rq'" in result.stderr
