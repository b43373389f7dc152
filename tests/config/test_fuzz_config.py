"""Any config or `--set` is read as it was meant, or refused in words that say where."""

import json
from pathlib import Path

import pytest
from fuzzing import ODD_TOKENS, capped, fuzz, mutated
from hypothesis import strategies as st

from qbench import registry
from qbench.config.load import TOP_KEYS, load_experiment
from qbench.config.nodes import parse
from qbench.data.spec import DatasetSpec
from qbench.errors import UserError
from qbench.parameters import parameters_of
from qbench.runner.plan import plan_experiment

DATASET = "dataset: {path: cohort.csv, label: y}\n"
COHORT = DatasetSpec(path=["cohort.csv"], label="y")
MODELS = """\
reducer: {name: pca, n_components: 3}
classifier: qsvc
models:
  SVC: {classifier: svc}
  QSVC: {}
  NQE v1.5: {embedding: nqe, reducer: none}
"""
RICH = """\
description: "A sample"
seed: 3
preprocess: [impute, minmax]
reducer:
  - {name: anova, n_features: 3, fit_on: train}
  - &pca {name: pca, grid: {n_components: [1, 2]}}
balancer: smote
backend: [native, neal]
evaluation: {holdout: 0.3, inner_folds: 2, restarts: 2, baselines: [A], select_by: auc}
models:
  A: &a
    classifier: {name: svc, grid: {gamma: {times: [0.1, 1], plus: [5]}, C: [1e-3, 10]}}
  B: {<<: *a, reducer: *pca, features: [f0, f1]}
  C: {classifier: {name: qsvc, feature_map: {name: pauli}, paulis: [Z, YY], shots: 100}}
  D: {classifier: qbm}
sweep:
  classifier.reps: [1, 2]
published:
  C: [{classifier.reps: 1, acc: 0.86}]
"""
NAMES = (
    "name", "grid", "fit_on", "svc", "qsvc", "pca", "nqe", "smote", "C", "gamma", "times", "reps",
    "feature_map", "paulis", "backend", "native", "none", "all", "models", "SVC", "sweep", "seed",
    "dataset", "path", "test", "group", "classifier", "reducer", "preprocess", "evaluation",
    "folds", "holdout", "published", "features", "select_by", "baselines", "mcc", "description",
)  # fmt: skip
SYNTAX = ("&a ", "*a", "<<: ", "!!str ", "---\n", "? ", "- ", ": ", '"\\ud800"', "no", "[]", "{}")
WORDS = st.sampled_from(NAMES)
KEYS = st.lists(WORDS, min_size=1, max_size=4).map(".".join)
VALUES = st.recursive(
    WORDS | st.sampled_from([*ODD_TOKENS, "1", "2", "3", "~", "''"]),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.dictionaries(WORDS | KEYS, inner, max_size=3).map(
            lambda pairs: "{" + ", ".join(f"{k}: {v}" for k, v in pairs.items()) + "}"
        )
    ),
    max_leaves=6,
)
HEADS = st.sampled_from([*TOP_KEYS, "models.SVC"])
PARAMETERS = [
    (kind, name, parameter)
    for kind in registry.STAGE_KINDS
    for name in registry.BUILT_IN[kind]
    for parameter in parameters_of(registry.load(kind, name))
]
NUMBERS = st.sampled_from(
    ["0", "1", "2", "3", "-1", "0.5", "1e-300", "1e300", "100", "1000000", "1e18", "true", "none"]
)


@pytest.fixture
def check(config, cohort):
    """What `qbench check` does with a config. None if it is refused."""
    cohort((20, 20), features=4)

    def check(text, *overrides):
        try:
            experiment = load_experiment(config(text), overrides)
            if all(point.dataset == COHORT for point in experiment.points):  # no other is opened
                plan_experiment(experiment)
        except UserError as error:
            assert "experiment.yaml" in str(error) or "--set" in str(error)
            return None
        return experiment

    return check


def test_the_samples_are_valid(check):
    assert check(DATASET + MODELS).points[0].dataset == COHORT
    assert check(DATASET + RICH)


@fuzz(text=mutated(DATASET + MODELS, DATASET + RICH, tokens=NAMES + SYNTAX), examples=200)
def test_a_mistyped_config(check, text):
    check(text)


@fuzz(head=HEADS, rest=st.lists(WORDS, max_size=3), value=VALUES, examples=250)
def test_any_setting(check, head, rest, value):
    check(DATASET + MODELS, f"{'.'.join([head, *rest])}={value}")


@fuzz(target=st.sampled_from(PARAMETERS), value=NUMBERS | NUMBERS.map("[{}]".format) | VALUES)
def test_any_value_of_any_parameter(check, target, value):
    kind, name, parameter = target
    check(DATASET + "classifier: svc", f"{kind}={name}", f"{kind}.{parameter}={value}")


@fuzz(
    value=st.recursive(
        st.none()
        | st.booleans()
        | st.integers(-(10**20), 10**20)
        | st.floats(allow_nan=False, allow_infinity=False)
        | st.text(st.characters(min_codepoint=1, max_codepoint=0xD7FF), max_size=6),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    )
)
def test_json_is_read_as_json_reads_it(value):
    assert repr(parse(json.dumps(value), "").plain()) == repr(value)


# Ways to set the folds or the SVC's C, as keys and patterns of their values.
WAYS = {
    "folds": [("evaluation.folds", "{}"), ("evaluation", "{{folds: {}}}")],
    "repeats": [("evaluation.repeats", "{}"), ("evaluation", "{{repeats: {}}}")],
    "C": [
        ("classifier.C", "{}"),
        ("classifier.svc.C", "{}"),
        ("classifier.grid.C", "{}"),
        ("models.A.classifier.C", "{}"),
        ("models.A.classifier", "{{name: svc, C: {}}}"),
        ("models.A", "{{classifier: {{name: svc, C: {}}}}}"),
        ("classifier", "{{name: svc, C: {}}}"),
    ],
}
CHOICES = [(what, *way) for what, ways in WAYS.items() for way in ways]


@fuzz(choices=st.lists(st.sampled_from(CHOICES), min_size=2, max_size=2), both_swept=st.booleans())
def test_a_swept_value_in_the_table_is_the_one_that_runs(check, choices, both_swept):
    (what, key, pattern), (_, other_key, other_pattern) = choices
    other = other_pattern.format(9)
    overrides = [f"sweep.{other_key}=[{other}]" if both_swept else f"{other_key}={other}"]
    sweep = f"sweep: {{{key}: [{pattern.format(2)}, {pattern.format(3)}]}}"
    found = check(DATASET + "classifier: svc\nmodels: {A: {}}\n" + sweep, *overrides)
    for point, value in (
        zip(found.points, (2, 3), strict=True) if found and key != other_key else ()
    ):
        svc = point.models[0].stages[-1]
        ran = point.protocol.model_dump() | svc.parameters | {k: v[0] for k, v in svc.grid.items()}
        assert ran[what] == value


def numbers(count):
    return ", ".join(map(str, range(1, count + 1)))


ALIASES = "".join(f"x{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
GRID = "classifier: {{name: svc, grid: {{C: &a [{}], gamma: {}}}}}\n"
VAST = [
    (f"x0: &a0 x\n{ALIASES}", "200,000 values"),
    ("a: &a [*a]", "30 deep"),
    ("a: " + "[" * 2000, "30 deep"),
    (f"description: &a {'a' * 20_000}\nseed: [{'*a,' * 1000}]", "10,000,000 characters"),
    (f"sweep: {{? {'dataset.' * 3000}a: [1]}}", "30 deep"),
    (GRID.format(numbers(1000), "*a"), "1,000,000 candidates"),
    (GRID.format(numbers(1000), 1) + "sweep: {seed: *a, classifier.coef0: *a}", "1,000,000 points"),
    (GRID.format(numbers(3000), 1) + "sweep: {seed: *a}", "limit is 5,000,000"),
    (f"models: {{{numbers(500)}}}\nsweep: {{seed: [{numbers(500)}]}}", "limit is 5,000,000"),
    (f"classifier: svc\npreprocess: [{'log, ' * 500}]", "20 steps"),
]


@pytest.mark.parametrize(("text", "words"), VAST, ids=[words for _, words in VAST])
def test_a_vast_config_is_refused_at_once(workdir, text, words):
    Path("vast.yaml").write_text(DATASET + text)
    with capped(seconds=5), pytest.raises(UserError, match=words):
        load_experiment(Path("vast.yaml"))
