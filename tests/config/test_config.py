from pathlib import Path

import pytest

from qbench import registry
from qbench.config.load import load_experiment
from qbench.errors import UserError

BASE = "dataset: breast_cancer\n"
MODELS = (
    BASE + "reducer: {name: pca, n_components: 3}\nclassifier: qsvc\n"
    "models:\n  SVC: {classifier: svc}\n  QSVC: {}\n  NQE v1.5: {embedding: nqe, reducer: none}\n"
)


@pytest.fixture
def load(config):
    return lambda text, *overrides: load_experiment(config(text), overrides).points


def stage(model, name):
    return next(each for each in model.stages if each.name == name)


def test_scalars_mean_what_people_expect(load):
    [point] = load(
        "seed: 010\ndataset: {path: a.csv, label: 2020, positive: no}\nbalancer: None\n"
        "reducer: {name: PCA}\nembedding: {name: nqe, learning_rate: 1e-3, steps: 1e3}\n"
        "classifier: {name: qsvc, entanglement: Linear, class_weight: None, grid: {C: [1e-1, 2]}}\n"
        "evaluation: {refine: yes, select_by: AUC}"
    )
    [model] = point.models
    assert (point.seed, point.dataset.label, point.dataset.positive) == (10, "2020", "no")
    assert [each.name for each in model.stages] == ["impute", "standard", "pca", "nqe", "qsvc"]
    assert stage(model, "nqe").parameters == {"learning_rate": 0.001, "steps": 1000}
    assert stage(model, "qsvc").parameters == {"entanglement": "linear", "class_weight": None}
    assert stage(model, "qsvc").grid == {"C": (0.1, 2)}
    assert (point.protocol.refine, model.select_by, model.name) == (True, "auc", "NQE+QSVC")


def test_a_label_keeps_its_leading_zero_in_set_and_sweep(load):
    points = load(BASE + "classifier: svc\nsweep: {dataset.positive: [01, 1.0]}")
    assert [point.dataset.positive for point in points] == ["01", "1.0"]
    assert load(BASE + "classifier: svc", "dataset.positive=01")[0].dataset.positive == "01"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_config_saved_on_windows(workdir, encoding):
    path = Path("windows.yaml")
    path.write_text(
        "dataset: {path: a.csv, label: µg}\nclassifier: svc\n", encoding, newline="\r\n"
    )
    assert load_experiment(path).points[0].dataset.label == "µg"


def test_the_default_grid_leaves_out_what_is_fixed(load):
    def grid(classifier):
        return set(load(BASE + f"classifier: {classifier}")[0].models[0].stages[-1].grid)

    assert grid("qsvc") == {"kernel_median", "C"}
    assert grid("{name: qsvc, C: 1}") == {"kernel_median"}
    assert grid("{name: qsvc, bandwidth: 1}") == {"C"}
    assert grid("{name: qsvc, grid: {}}") == set()
    assert grid("{name: svc, grid: {gamma: [1, 2]}}") == {"gamma"}


def test_a_stage_key_reaches_every_model_that_takes_it(load):
    svc, qsvc, nqe = load(MODELS, "classifier.reps=3", "classifier.C=1e-3")[0].models
    assert stage(svc, "svc").parameters == {"C": 0.001}
    assert (
        stage(qsvc, "qsvc").parameters == stage(nqe, "qsvc").parameters == {"reps": 3, "C": 0.001}
    )


def test_a_key_can_pick_one_model_or_one_link(load):
    _, qsvc, nqe = load(MODELS, "models.NQE v1.5.classifier.reps=1", "reducer.pca.n_components=2")[
        0
    ].models
    assert stage(qsvc, "qsvc").parameters == {}
    assert stage(nqe, "qsvc").parameters == {"reps": 1}
    assert stage(qsvc, "pca").parameters == {"n_components": 2}


def test_setting_a_value_takes_it_out_of_the_grid_and_the_sweep(load):
    text = BASE + "classifier: {name: svc, gamma: 2, grid: {C: [1, 2]}}\nsweep: {seed: [1, 2]}"
    [point] = load(text, "classifier.C=5", "classifier.grid.gamma=[1, 3]", "seed=7")
    svc = point.models[0].stages[-1]
    assert (point.seed, svc.parameters, svc.grid) == (7, {"C": 5}, {"gamma": (1, 3)})


def test_a_sweep_gives_every_combination(load):
    points = load(MODELS + "sweep: {balancer: [none, smote], reducer.n_components: [2, 4]}")
    assert [tuple(point.swept.values()) for point in points] == [
        ("none", "2"), ("none", "4"), ("smote", "2"), ("smote", "4")
    ]  # fmt: skip
    assert [each.name for each in points[3].models[0].stages[2:]] == ["pca", "smote", "svc"]


def test_anchors_and_merges(load):
    text = (
        BASE + "models:\n  A: {classifier: &a {name: svc, C: 1}}\n  B: {classifier: {<<: *a, C: 2}}"
    )
    assert [model.stages[-1].parameters["C"] for model in load(text)[0].models] == [1, 2]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("clasifier: svc", 2, "Did you mean 'classifier'"),
        ("classifier: qsvm", 2, "Did you mean 'qsvc'"),
        ("classifier:\n  name: qsvc\n  rep: 2", 4, "Did you mean 'reps'"),
        ("classifier:\n  name: qsvc\n  entanglement: liner", 4, "Did you mean 'linear'"),
        ("classifier:\n  name: qsvc\n  feature_map: zzz", 4, "Did you mean 'zz'"),
        ("classifier:\n  name: svc\n  grid:\n    gama: [1]", 5, "Did you mean 'gamma'"),
        ("classifier:\n  name: svc\n  grid:\n    C:\n    - 1\n    - -1", 7, "greater than 0"),
        ("classifier: {name: svc, C: true}", 2, "should be a number"),
        ("classifier: {name: svc, C: 1, grid: {C: [1, 2]}}", 2, "both fixed and in the grid"),
        ("classifier: {name: svc, grid: {C: {times: [1]}}}", 2, "not found from the data"),
        ("classifier: {name: svc, grid: {C: []}}", 2, "no values"),
        ("classifier: {svc: {C: 1}}", 2, "{name: svc"),
        ("classifier: [svc, qsvc]", 2, "`models`"),
        ("classifier: svc\nclassifier: qsvc", 3, "given twice"),
        ("classifier: svc\nreducer: smote", 3, "belongs under `balancer`"),
        ("classifier: svc\nbackend: nativ", 3, "Did you mean 'native'"),
        ("classifier: qsvc\nbackend: neal", 3, "no stage can use"),
        ("classifier: svc\nevaluation:\n  fold: 3", 4, "Did you mean 'folds'"),
        ("classifier: svc\nevaluation:\n  folds: 1", 4, "greater than or equal to 2"),
        ("classifier: svc\nevaluation: {select_by: accuracy}", 3, "acc, f1, mcc"),
        ("classifier: svc\nevaluation: {select_by: log_loss}", 2, "needs probabilities"),
        ("classifier: svc\nevaluation: {baselines: [SVM]}", 3, "Did you mean 'SVC'"),
        ("classifier: svc\nbalancer: {name: smote, fit_on: each_side}", 3, "need no labels"),
        ("classifier: svc\nsweep:\n  classifier.reps: [1, 2]", 4, "unknown classifier parameter"),
        (
            "classifier: svc\nsweep:\n  reducer.n_components: [1, 2]",
            4,
            "no model here has a reducer",
        ),
        ("classifier: svc\nsweep:\n  sead: [1, 2]", 4, "Did you mean 'seed'"),
        ("classifier: {name: qsvc, feature_map: trained}", 2, "needs an embedding"),
        ("classifier: svc\nseed: -1", 3, "whole number"),
        ("classifier:\n\tname: svc", 3, "not tabs"),
        ("classifier: !!python/object/apply:os.getcwd []", 2, "plain data"),
    ],
)
def test_a_mistake_is_named_with_its_line(load, text, line, words):
    with pytest.raises(UserError) as caught:
        load(BASE + text)
    assert f"line {line}: " in str(caught.value)
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("override", "words"),
    [
        ("seed", "key=value"),
        ("classifier.repz=2", "--set classifier.repz=2: .*Did you mean 'reps'"),
        ("models.QSCV.classifier.reps=2", "Did you mean 'QSVC'"),
        ("models.SVC.classifier.reps=2", "unknown classifier parameter 'reps'"),
        ("evaluation.repeat=2", "Did you mean 'repeats'"),
    ],
)
def test_a_mistake_in_set_is_named(load, override, words):
    with pytest.raises(UserError, match=words):
        load(MODELS, override)


def test_set_refines_a_swept_section(load):
    text = BASE + "classifier: svc\nsweep: {evaluation: [{folds: 3}, {folds: 4}]}"
    protocols = [point.protocol for point in load(text, "evaluation.repeats=2")]
    assert [(each.folds, each.repeats) for each in protocols] == [(3, 2), (4, 2)]


def test_published_figures_find_their_point_by_value(load):
    text = "classifier: svc\nsweep: {classifier.C: [1, 2]}\n"
    text += "published: {SVC: {classifier.C: 2.0, acc: 1}}"
    assert [point.published for point in load(BASE + text)] == [{}, {"SVC": {"acc": 1}}]
    assert [point.published for point in load(BASE + text, "classifier.C=3")] == [{}]


@pytest.mark.parametrize(
    ("text", "override", "words"),
    [
        ("", "evaluation.folds=", "there is no value"),
        ("preprocess:", "seed=1", "preprocess is blank"),
        ("reducer: {name: pca, grid: }", "seed=1", "grid is blank"),
        ("description: [draft]", "seed=1", "Put it in quotes"),
        ("evaluation: {permutations: true}", "seed=1", "should be a number"),
        ("published: {SVC: {acc: 86}}", "seed=1", "such as 0.86"),
        ("published: {SVC: {classifier.c: 1, acc: 1}}", "sweep.classifier.C=1", "'classifier.C'"),
        ("sweep: {sweep.seed: [1, 2]}", "seed=1", "cannot be swept"),
        ("sweep: {classifier.C: [1, 2]}", "classifier.svc.C=3", "overrides classifier.C"),
        ("sweep: {evaluation: [{folds: 3}]}", "evaluation.folds=4", "overrides evaluation"),
    ],
)
def test_what_would_be_dropped_or_misread_is_refused(load, text, override, words):
    with pytest.raises(UserError, match=words):
        load(f"{BASE}classifier: svc\n{text}", override)


def test_a_config_pasted_from_a_web_page(load):
    [point] = load(BASE + "seed:\xa0'7'\nclassifier:\n\xa0\xa0name: svc\n")
    assert point.seed == 7 and point.models[0].name == "SVC"


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("classifier: {name: svc, C: [1, 10]}", "line 2: .* write `grid: {C: "),
        ("classifier: svc\nfolds: 3", "line 3: the key 'folds' belongs under `evaluation`"),
        ("classifier: qsvc\nreps: 3", "line 3: .* as in classifier.reps"),
        ("classifier:svc\nseed: 1", "needs a space after it"),
        ('description: "C:\\data"', "single quotes"),
        ("description: *A", "needs quotes"),
    ],
)
def test_common_slips_get_their_remedy(load, text, remedy):
    with pytest.raises(UserError, match=remedy):
        load(BASE + text)


@pytest.mark.parametrize(
    ("choice", "message"),
    [(None, "unknown annealer 'none'"), ({"name": "neal", "sweps": 9}, "Did you mean 'sweeps'")],
)
def test_a_component_made_in_python_is_checked_like_a_configs(choice, message):
    with pytest.raises(UserError, match=message):
        registry.create("annealer", choice)
