"""Every registered stage, a plugin's too, through scikit-learn's or imbalanced-learn's checks."""

import inspect
import traceback
from unittest import SkipTest

import numpy as np
import pytest
from imblearn.utils import estimator_checks as sampler_checks
from sklearn.utils import estimator_checks

from qbench import registry
from qbench.reference import describe
from qbench.stages.base import Stage

STAGES = [(kind, name) for kind in registry.STAGE_KINDS for name in registry.entries(kind)]

# The checks fit each stage some hundred times, so long searches are cut short.
QUICK = {
    ("reducer", "bhho"): {"n_hawks": 3, "iterations": 3},
    ("embedding", "nqe"): {"steps": 10},
    ("classifier", "nn"): {"epochs": 20},
    ("classifier", "random_forest"): {"n_estimators": 5},
    ("classifier", "xgboost"): {"n_estimators": 10},
}

# A stage's checks that must fail, each with the reason.
EXCEPTIONS = {}
WITH_CLASS_WEIGHT = {
    "check_class_weight_classifiers": "class_weight takes no mapping: in a run, stages see class"
    " numbers, so weights given by the user's labels could land on the wrong class",
}

every_stage = pytest.mark.parametrize(("kind", "name"), STAGES)


def build(kind, name):
    stage = registry.load(kind, name)(**QUICK.get((kind, name), {}))
    if "random_state" in stage.get_params():  # imbalanced-learn compares fits, and seeds none
        stage.set_params(random_state=0)
    # The checks' data have as few as two features, and a reducer refuses to keep more than it gets.
    widths = {"n_features", "n_components"} & set(stage.get_params()) if kind == "reducer" else ()
    return stage.set_params(**dict.fromkeys(widths, 1))


@every_stage
@pytest.mark.filterwarnings("ignore")
def test_passes_its_librarys_checks(kind, name):
    stage, excepted = build(kind, name), EXCEPTIONS.get((kind, name), {})
    if "class_weight" in stage.get_params():
        excepted = excepted | WITH_CLASS_WEIGHT
    library = sampler_checks if kind == "balancer" else estimator_checks
    failures = {}
    for estimator, check in library.estimator_checks_generator(stage):
        try:
            check(estimator)
        except SkipTest:
            continue
        except Exception:
            failures[getattr(check, "func", check).__name__] = traceback.format_exc(
                limit=-1, chain=False
            )
    unexpected = [f"{check}: {why}" for check, why in failures.items() if check not in excepted]
    assert not unexpected, "\n".join(unexpected)
    assert set(excepted) <= set(failures), "an exception is no longer needed"


def is_data(value):
    if isinstance(value, Stage):
        return all(is_data(item) for key, item in vars(value).items() if key.endswith("_"))
    if isinstance(value, dict):
        return all(isinstance(key, str) and is_data(item) for key, item in value.items())
    if isinstance(value, list | tuple):
        return all(map(is_data, value))
    if isinstance(value, np.ndarray):
        return value.dtype != object
    return value is None or isinstance(value, int | float | str | np.generic)


@every_stage
def test_fitted_state_is_data(kind, name):
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1], [25, 15])
    X = rng.uniform(1, 3, (40, 10)) + y[:, None] / 2
    stage = build(kind, name)
    (stage.fit_resample if kind == "balancer" else stage.fit)(X, y)
    state = {key: value for key, value in vars(stage).items() if key.endswith("_")}
    assert state
    assert [key for key, value in state.items() if not is_data(value)] == []


@every_stage
def test_every_parameter_is_explained(kind, name):
    factory = registry.load(kind, name)
    docstring = inspect.getdoc(factory)
    described = describe(kind, name)
    assert described.summary
    names = {parameter.name for parameter in described.parameters} - {"backend"}
    assert [name for name in names if f"\n{name} : " not in docstring] == []
