import io
import json
import subprocess
import sys
import zipfile
from importlib.metadata import EntryPoint
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from qbench import fit, load_model, registry, run
from qbench.digest import digest
from qbench.errors import UserError

DATASET = "dataset: {path: cohort.csv, label: y}\n"
FIXTURE = Path(__file__).parent / "format_1"
QUICK = {
    "autoencoder": {"n_components": 2},
    "bhho": {"iterations": 3},
    "nqe": {"steps": 20},
    "pca": {"n_components": 3},
}
SCORE_ALL = """
import json, sys, pathlib, qbench
files = pathlib.Path().glob("*.qbench")
scores = {f.stem: qbench.load_model(f).predict("shuffled.csv").score.tolist() for f in files}
print(json.dumps(scores))
"""


def test_every_built_in_stage_scores_the_same_in_a_new_process(cohort, config):
    table = cohort((24, 16), features=4)
    table = table.assign(**{name: table[name] + 6 for name in table if name != "y"})
    table.to_csv("cohort.csv", index=False)
    table[["f2", "f0", "f3", "f1"]].to_csv("shuffled.csv", index=False)
    expected = {}
    for kind in registry.STAGE_KINDS:
        for name in registry.BUILT_IN[kind]:
            stage = {"name": name, "grid": {}} | QUICK.get(name, {})
            if kind == "reducer" and name not in QUICK:
                stage["n_features"] = 2
            stages = {"classifier": {"name": "svc", "grid": {}}, kind: stage}
            text = DATASET + "".join(f"{key}: {json.dumps(v)}\n" for key, v in stages.items())
            model = fit(config(text))
            model.save(f"{kind} {name}.qbench")
            features = table.drop(columns="y").to_numpy()
            expected[f"{kind} {name}"] = model.predict_features(features).score
    found = json.loads(subprocess.check_output([sys.executable, "-c", SCORE_ALL]))
    assert found.keys() == expected.keys()
    for name, scores in expected.items():
        np.testing.assert_allclose(found[name], scores, atol=1e-9, err_msg=name)


@pytest.mark.parametrize("counts", [(30, 20), (15, 15, 15)])
def test_the_saved_model_is_the_one_that_was_validated(cohort, config, cli, counts):
    cohort(counts, shift=0.8)
    cohort(counts, shift=0.8, seed=1, name="other.csv")
    path = config(
        "dataset: {path: cohort.csv, label: y, test: {path: other.csv}}\n"
        "balancer: smote\nembedding: {name: nqe, steps: 30}\nclassifier: qsvc"
    )
    validated = run(path, jobs=1, report=False).predictions.query("cohort == 'external'")
    assert cli("fit", path, "--out", "models/a.qbench").exit_code == 0
    assert cli("predict", "models/a.qbench", "other.csv", "--out", "out.csv").exit_code == 0
    predicted = pd.read_csv("out.csv", dtype={"predicted": str})
    np.testing.assert_allclose(predicted.score, validated.score, atol=1e-8)
    assert list(predicted.predicted) == list(validated.predicted)


@pytest.fixture
def saved(cohort, config):
    cohort()
    fit(config(DATASET + "classifier: svc")).save("a.qbench")
    return Path("a.qbench")


def test_a_missing_column_is_named(saved, cli):
    pd.read_csv("cohort.csv").drop(columns="f1").to_csv("short.csv", index=False)
    result = cli("predict", saved, "short.csv")
    assert result.exit_code == 2
    assert "f1" in result.stderr


def test_a_cohort_on_another_scale_is_named(saved, cli):
    (pd.read_csv("cohort.csv") * 1000 + 5000).to_csv("scaled.csv", index=False)
    assert "warning" in cli("predict", saved, "scaled.csv").stderr
    clean = cli("predict", saved, "cohort.csv")
    assert "warning" not in clean.stderr
    assert len(pd.read_csv(io.StringIO(clean.stdout))) == 60


def test_neither_command_overwrites_a_file_of_another_kind(saved, cli):
    before = Path("cohort.csv").read_bytes()
    assert cli("predict", saved, "cohort.csv", "--out", "cohort.csv").exit_code == 2
    assert cli("predict", saved, "cohort.csv", "--out", ".").exit_code == 2
    assert cli("fit", "experiment.yaml", "--out", "cohort.csv").exit_code == 2
    assert Path("cohort.csv").read_bytes() == before


def rewritten(path, change):
    """As someone would who knows the format, with a checksum that fits."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    index = json.loads(members["model.json"])
    change(index, members)
    del index["checksum"]
    arrays = (io.BytesIO(members[f"{n}.npy"]) for n in range(index["arrays"]))
    index["checksum"] = digest(index, [np.load(array, allow_pickle=True) for array in arrays])
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"model.json": json.dumps(index)}).items():
            archive.writestr(name, content)
    return path


def test_a_newer_format_is_refused_by_name(saved):
    with pytest.raises(UserError, match="format 99"):
        load_model(rewritten(saved, lambda index, _: index.update(format=99)))


def test_loading_builds_only_stages(saved):
    other = {"class": "pathlib.Path", "parameters": {}, "state": {}}
    with pytest.raises(UserError, match="not a qbench model"):
        load_model(rewritten(saved, lambda index, _: index.update(steps=[other])))


def test_loading_unpickles_nothing(saved):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}], dtype=object))
    with pytest.raises(UserError, match="allow_pickle"):
        load_model(
            rewritten(saved, lambda _, members: members.update({"0.npy": pickled.getvalue()}))
        )


def test_a_truncated_model(saved, cli):
    saved.write_bytes(saved.read_bytes()[:500])
    result = cli("predict", saved, "cohort.csv")
    assert result.exit_code == 2
    assert "damaged" in result.stderr


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("models: {A: {classifier: svc}, B: {classifier: qsvc}}", "--model: A, B"),
        ("classifier: svc\nsweep: {seed: [1, 2]}", "--set 'seed=1'"),
        ("classifier: svc\nbalancer: {name: smote, fit_on: all}", "leak"),
        ("classifier: tree", "DecisionTreeClassifier cannot be saved"),
    ],
)
def test_what_cannot_be_saved_is_refused(cohort, config, cli, monkeypatch, text, words):
    entry = EntryPoint("tree", "sklearn.tree:DecisionTreeClassifier", "")
    monkeypatch.setitem(registry.entries("classifier"), "tree", entry)
    cohort()
    result = cli("fit", config(DATASET + text), "--out", "a.qbench")
    assert (result.exit_code, Path("a.qbench").exists()) == (2, False)
    assert words in result.stderr


def test_models_of_format_1_still_give_their_scores():
    from sklearn.datasets import load_breast_cancer

    expected = pd.read_csv(FIXTURE / "scores.csv")
    assert len(expected.columns) > 10
    for name, scores in expected.items():
        model = load_model(FIXTURE / f"{name}.qbench")
        X = load_breast_cancer(as_frame=True).data[model.recipe["features"]][::30].to_numpy()
        np.testing.assert_allclose(model.predict_features(X).score, scores, atol=1e-6, err_msg=name)


def test_a_dataframe_is_predicted_like_its_file(saved):
    model, frame = load_model(saved), pd.read_csv("cohort.csv")
    predicted = model.predict(frame.iloc[:, ::-1].rename(index="S{}".format))
    np.testing.assert_allclose(predicted.score, model.predict("cohort.csv").score)
    assert predicted["sample"][1] == "S1"


def test_scores_that_rest_on_imputed_values_are_named(saved, cli):
    frame = pd.read_csv("cohort.csv")
    frame.assign(f1=np.nan).to_csv("column.csv", index=False)
    assert "every sample, and imputed: 'f1'" in cli("predict", saved, "column.csv").stderr
    frame.loc[4, ["f0", "f1", "f2"]] = np.nan
    with pytest.warns(UserWarning, match="1 sample, whose scores say little: 5"):
        load_model(saved).predict(frame)
